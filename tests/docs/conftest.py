import os
import sys

import pytest

from tests.docs.pages import PLUGIN_GUIDE, blocks
from tests.install.tools import uv


@pytest.fixture(scope="session")
def guide_project(tmp_path_factory):
    """A folder with the files of the plugin guide, and nothing else."""
    project = tmp_path_factory.mktemp("guide")
    for block in blocks(PLUGIN_GUIDE):
        if block.file:
            (project / block.file).parent.mkdir(exist_ok=True)
            (project / block.file).write_text(block.text, "utf-8")
    return project


@pytest.fixture(scope="session")
def guide_site(guide_project, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    options = ["--no-deps", "--no-build-isolation", "--no-cache", "--python", sys.executable]
    uv("pip", "install", *options, "--target", site, guide_project)
    return site


@pytest.fixture
def guide_installed(guide_site, monkeypatch):
    """Put the guide's package within reach of this process and of those that it starts."""
    monkeypatch.syspath_prepend(guide_site)
    monkeypatch.setenv("PYTHONPATH", str(guide_site), prepend=os.pathsep)
