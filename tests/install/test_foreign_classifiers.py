"""Classifiers from another package, which cannot all be built as readily as the bundled ones."""

import os

import pytest

MODULE = """
from newsfilterd.api import ConfigError, Options, Plugin, hookimpl

class Needs(Options, frozen=True, kw_only=True):
    words: str

def picky(options):
    raise ConfigError("words must name a word list")

@hookimpl
def newsfilterd_classifiers():
    return [Plugin("picky", picky, Needs), Plugin("lost", "no_such_module:Lost")]
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    info = tmp_path / "site" / "foreign-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: foreign\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[newsfilterd]\nforeign = foreign\n")
    (info.parent / "foreign.py").write_text(MODULE)
    monkeypatch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)


def test_check_reports_the_mistake_that_a_factory_finds(home):
    home.configure('[profiles.news]\nclassifier = { type = "picky", words = "" }')
    assert "profiles.news.classifier: words must name" in home.run("check", status=2).stderr


def test_check_reports_a_factory_that_cannot_be_imported(home):
    home.configure('[profiles.news]\nclassifier = "lost"')
    assert "FAILED  profile news: ModuleNotFoundError" in home.run("check", status=1).stdout


def test_the_comparison_goes_on_without_them(home):
    home.configure("")
    warnings = home.run("evaluate", "--history").stderr
    assert "picky is left out: classifier.words: missing" in warnings
    assert "lost is left out: ModuleNotFoundError" in warnings
