PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark

# FEEDS reaches the shell as a variable, so that an & or ? in a URL is not read as shell syntax.
demo: .venv/installed-full-text
	@set -f; $(BIN)/newsfilterd demo $$FEEDS

test: .venv/installed-test
	$(BIN)/pytest -q -n auto

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: .venv/installed-test .venv/installed-benchmark
	$(BIN)/python -m benchmarks.peers $(DATA)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "newsfilterd needs Python 3.11 or later; try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@$(BIN)/python -m compileall -q newsfilterd plugins
	@touch $@
