"""Install as a user does, into a fresh environment, and work far from the checkout.

The dependencies come from the index that pip is set to use, or from uv's cache.
"""

import os
import shutil
import sys
import tarfile
import zipfile
from email import message_from_bytes, policy
from pathlib import Path

import pytest

from newsfilterd import __version__
from tests.install.tools import run, uv

ROOT = Path(__file__).parents[2]
NAME = f"newsfilterd-{__version__}"
PACKAGES = {
    "newsfilterd": ROOT / "newsfilterd",
    "newsfilterd/units": ROOT / "systemd",
    "newsfilterd_plugins": ROOT / "plugins" / "newsfilterd_plugins",
}
FEED = """<rss version="2.0"><channel><title>The Paper</title>
<item><title>A faster kernel scheduler</title><link>https://example.org/1</link></item>
<item><title>Football results</title><link>https://example.org/2</link></item>
</channel></rss>"""
CONFIG = """
feeds = ["{url}"]
[profiles.linux]
about = "kernel scheduler"
explore = 0
[sinks.news]
type = "folder"
maildir = "Maildir"
[sinks.daily]
type = "digest"
directory = "digests"
"""


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The sdist of the files as they are now, committed or not, and the wheel built from that."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--no-build-isolation", "--python", sys.executable, "--out-dir", folder, ROOT)
    return folder


@pytest.fixture
def wheel(dist):
    return dist / f"{NAME}-py3-none-any.whl"


@pytest.fixture
def source(dist, tmp_path):
    with tarfile.open(dist / f"{NAME}.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        archive.extractall(tmp_path)
    return tmp_path / NAME


@pytest.fixture
def git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    # Neither the user's settings nor, under a hook, the checkout's own repository may take part.
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in ["init"], ["add", "."], ["commit", "-m", "Snapshot"]:
        run(*git, *arguments, env=env)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_an_installation_does_the_main_job(origin, request, tmp_path, web):
    venv, home = tmp_path / "venv", tmp_path / "home"
    uv("venv", "--no-project", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, request.getfixturevalue(origin))
    settings = home / ".config" / "newsfilterd"
    settings.mkdir(parents=True)
    (settings / "config.toml").write_text(CONFIG.format(url=web.serve("/feed", FEED)))

    def newsfilterd(*arguments):
        env = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.defpath}
        return run(venv / "bin" / "newsfilterd", *arguments, cwd=home, env=env)

    assert newsfilterd("--version") == f"newsfilterd, version {__version__}\n"
    assert "votes learned" in newsfilterd("demo")
    assert f"ExecStart={venv}/bin/python" in newsfilterd("systemd")

    newsfilterd("run", "--once")
    newsfilterd("digest")
    [mail] = (settings / "Maildir" / ".News.linux" / "new").iterdir()
    assert "A faster kernel scheduler" in mail.read_text()
    [digest] = (settings / "digests").glob("*.eml")
    message = message_from_bytes(digest.read_bytes(), policy=policy.default)
    for kind in "plain", "html":
        body = message.get_body([kind]).get_content()
        assert "A faster kernel scheduler" in body and "Football" not in body

    newsfilterd("report", "report.html")
    assert "<svg" in (home / "report.html").read_text()


def test_the_wheel_holds_the_packages_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if not name.startswith(f"{NAME}.dist-info/")}
    assert packed == {
        f"{package}/{path.relative_to(folder)}"
        for package, folder in PACKAGES.items()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_a_private_file_in_the_checkout_stays_out_of_the_sdist(source, tmp_path):
    (source / "config.toml").write_text('password = "sesame"')
    options = ["--sdist", "--no-build-isolation", "--python", sys.executable]
    uv("build", *options, "--out-dir", tmp_path / "again", source)
    with tarfile.open(tmp_path / "again" / f"{NAME}.tar.gz") as archive:
        packed = {name.split("/")[1] for name in archive.getnames()}
    assert "config.toml" not in packed
    assert {"LICENSE", "README.md", "docs", "tests"} <= packed
