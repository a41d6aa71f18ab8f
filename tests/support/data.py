"""Optional corpora of real feeds, mail and labelled streams. See docs/benchmarks.md."""

import os
from pathlib import Path

import pytest


def corpus(name):
    """Return a path under $NEWSFILTERD_DATA, or skip the test."""
    root = os.environ.get("NEWSFILTERD_DATA")
    if not root or not Path(root, name).exists():
        pytest.skip(f"needs {name} under $NEWSFILTERD_DATA")
    return Path(root, name)
