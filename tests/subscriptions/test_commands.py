"""`add`, `import` and `export`, through the real program."""

import codecs
import shutil
import subprocess
import sys
import tomllib
from email.utils import formatdate
from importlib.util import find_spec

import pytest

from newsfilterd import locks
from tests.support.cli import Home

A, B = "https://a.example/feed", "https://b.example/feed"


def rss(*titles):
    items = "".join(
        f"<item><title>{t}</title><guid>{t}</guid><pubDate>{formatdate()}</pubDate></item>"
        for t in titles
    )
    return f'<rss version="2.0"><channel><title>Kernel News</title>{items}</channel></rss>'


def sources(home):
    return tomllib.loads(home.config.read_text("utf-8-sig")).get("sources", {})


def listing(home, *lines):
    (home.path / "urls").write_text("\n".join(lines))
    return home.path / "urls"


@pytest.fixture(autouse=True)
def _own_data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))


def test_add_finds_the_feed_of_a_page_once_and_creates_the_config(home, web):
    feed = web.serve("/rss", rss("one"))
    page = web.serve("/", '<html><link rel="alternate" type="application/rss+xml" href="/rss">')
    assert "as kernel-news" in home.run("add", page, "--tag", "tech").stdout
    assert sources(home) == {
        "kernel-news": {"type": "feed", "url": feed, "title": "Kernel News", "tags": ["tech"]}
    }
    assert home.config.stat().st_mode & 0o777 == 0o600
    before = home.config.read_bytes()
    assert "Already subscribed" in home.run("add", page, "--name", "kernel-news").stdout
    assert home.config.read_bytes() == before


def test_add_takes_a_file_relative_to_where_it_is_run(home):
    (home.path / "elsewhere").mkdir()
    (home.path / "elsewhere" / "news.xml").write_text(rss("one"))
    home.configure('[profiles.all]\nclassifier = "all"')
    home.run("add", "news.xml", "--name", "my news", cwd=home.path / "elsewhere")
    home.cycle()
    assert [(d["source"], d["title"]) for d in home.decisions()] == [("my news", "one")]


def test_an_add_that_fails_changes_nothing(home, web):
    home.configure(f'[sources.taken]\nurl = "{web.url("/taken")}"')
    before, feed = home.config.read_bytes(), web.serve("/unlinked", rss())
    page = web.serve("/page", "<html><p>No feed here")
    for arguments, status, message in [
        ([page], 1, "found no feed"),
        ([web.url("/missing")], 1, "404"),
        (["missing.xml"], 2, "neither a file nor an address"),
        ([feed, "--name", "taken"], 2, "choose another"),
        ([feed, "--backlog", "soon"], 2, "backlog: not a length of time"),
    ]:
        assert message in home.run("add", *arguments, status=status).stderr
    assert home.config.read_bytes() == before


def test_an_edit_keeps_the_bytes_mode_and_link_of_the_config(home, web):
    real = home.path / "dotfiles.toml"
    before = codecs.BOM_UTF8 + f'# mine\r\nfeeds = [\r\n  "{A}",  # old\r\n]\r\n# last'.encode()
    real.write_bytes(before)
    real.chmod(0o640)
    home.config.symlink_to(real)
    file = listing(home, A, web.url("/rss"))
    assert "Added 1 feed; already subscribed to 1" in home.run("import", file).stdout
    after = real.read_bytes()
    assert after.startswith(before)
    assert after.count(b"\n") == after.count(b"\r\n")
    assert home.config.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert "Added 0 feeds" in home.run("import", file).stdout
    assert real.read_bytes() == after
    assert web.requests == []


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (f'sources = {{ a = {{ url = "{A}" }} }}', "nothing was changed"),
        ("feeds = [", "not valid TOML"),
        ("feeds = 3", "write a list"),
        ("[deamon]", "did you mean daemon"),
    ],
)
def test_an_import_that_would_leave_the_config_invalid_changes_nothing(home, config, message):
    home.config.write_text(config)
    assert message in home.run("import", listing(home, B), status=2).stderr
    assert home.config.read_text() == config


def test_an_import_may_bring_the_tag_that_a_profile_waits_for(home):
    home.configure('[profiles.tech]\nsources = ["tag:tech"]')
    result = home.run("import", listing(home, f"{A} Tech", B, "https://me:hunter2@[bad/"))
    assert list(sources(home)) == ["a-example", "b-example"]
    assert "no profile reads b-example" in result.stderr
    assert "skipped https://[bad/" in result.stderr
    assert "hunter2" not in result.stderr


def test_feeds_that_are_there_get_the_tags_that_they_lack(home):
    home.configure(f"""
        feeds = [
          "{A}",  # was "{A}"
          '{B}', "https://me:hunter2@c.example/"
        ]
        [sources."has.some"]  # mine
        url = "{A}/some"
        tags = ["Old"]  # kept
        [sources."has.some".headers]
        Accept = "*/*"
        [sources.none]
        url = "{A}/none"
        [profiles.one]
        sources = ["{A}"]
    """)
    lines = [f"{A} x", B, "https://c.example/ y", f"{A}/some old new", f"{A}/none x y"]
    assert "5, of which 4 got new tags" in home.run("import", listing(home, *lines)).stdout
    assert {name: (s["url"], s["tags"]) for name, s in sources(home).items()} == {
        A: (A, ["x"]),
        "c-example": ("https://me:hunter2@c.example/", ["y"]),
        "has.some": (f"{A}/some", ["new", "Old"]),
        "none": (f"{A}/none", ["x", "y"]),
    }
    text = home.config.read_text()
    assert tomllib.loads(text)["feeds"] == [B]
    assert all(comment in text for comment in (f'# was "{A}"', "# mine", "# kept"))
    assert "new tags" not in home.run("import", listing(home, *lines)).stdout
    assert home.config.read_text() == text
    assert "added the tags" in home.run("add", B, "--tag", "z").stdout
    assert sources(home)[B]["tags"] == ["z"]


def test_a_feed_whose_table_cannot_be_edited_is_named(home):
    home.configure(f'[sources]\ninline = {{ url = "{A}" }}')
    assert "no tags were added to inline" in home.run("import", listing(home, f"{A} x", B)).stderr
    assert [source.get("tags") for source in sources(home).values()] == [None, None]


def test_a_feed_that_moves_to_a_table_repeats_nothing(home, web):
    url = web.serve("/rss", rss("one"))
    home.configure(f'feeds = ["{url}"]')
    home.cycle()
    before = home.decisions()
    home.run("add", url, "--tag", "x")
    home.cycle()
    assert home.decisions() == before != []


def test_imports_at_the_same_time_all_land(home):
    home.configure("")
    programs = [
        subprocess.Popen(home.command("add", "--offline", f"{A}/{n}"), stdout=subprocess.DEVNULL)
        for n in range(4)
    ]
    assert [program.wait() for program in programs] == [0] * 4
    assert {source["url"] for source in sources(home).values()} == {f"{A}/{n}" for n in range(4)}


def test_a_running_daemon_is_mentioned(home):
    home.configure("")
    with locks.sole_runner(home.data):
        assert "needs a reload" in home.run("add", "--offline", A).stdout
    assert "reload" not in home.run("add", "--offline", B).stdout


@pytest.mark.skipif(not find_spec("rss2email"), reason="needs rss2email")
def test_leaving_rss2email_sends_only_what_is_new(home, web):
    url, file = web.serve("/rss", rss("old")), home.path / "rss2email.cfg"
    r2e = [sys.executable, "-c", "from rss2email.main import run; run()", "-c", file]
    for arguments in (["new", "me@example.org"], ["add", "kernel", url]):
        subprocess.run([*r2e, "-d", home.path / "r2e.json", *arguments], check=True)
    home.configure('[profiles.all]\nclassifier = "all"')
    home.run("import", file)
    home.cycle()
    web.serve("/rss", rss("new", "old"))
    home.cycle()
    assert [(d["source"], d["title"]) for d in home.decisions("--accepted")] == [("kernel", "new")]


@pytest.mark.skipif(not shutil.which("newsboat"), reason="needs newsboat")
def test_newsboat_reads_the_export(home):
    home.run("import", listing(home, f"{A} tech", B))
    home.run("export", home.path / "out.opml")
    urls = home.path / "newsboat-urls"
    urls.touch()
    command = ["newsboat", "-u", urls, "-c", home.path / "cache", "-i", home.path / "out.opml"]
    subprocess.run(command, check=True, env={"HOME": str(home.path), "PATH": "/usr/bin:/bin"})
    assert urls.read_text().split() == [A, '"tech"', B]


def test_export_then_import_loses_nothing(home, tmp_path_factory):
    home.configure(f"""
        [sources."a & b"]
        type = "feed"
        url = "{A}?x=1&y=2"
        title = '<"Tom" & Jerry>'
        homepage = "https://a.example/"
        tags = ["b/c", "a, z"]
        [sources.untitled]
        type = "feed"
        url = "{B}"
        [sources.mail]
        type = "maildir"
        path = "."
    """)
    other = Home(tmp_path_factory.mktemp("other"))
    other.run("import", "/dev/stdin", input=home.run("export").stdout)
    assert sources(other) == {k: v for k, v in sources(home).items() if k != "mail"}
    assert "in use" in home.run("export", home.config, status=2).stderr


def test_a_login_is_exported_only_on_request(home):
    url = "https://me:hunter2@a.example/feed"
    home.configure(f'feeds = ["{url}"]')
    result = home.run("export")
    assert "hunter2" not in result.stdout + result.stderr
    assert "--with-logins" in result.stderr
    assert "Added 0 feeds" in home.run("import", "/dev/stdin", input=result.stdout).stdout
    file = home.path / "out.opml"
    home.run("export", file, "--with-logins")
    assert f'xmlUrl="{url}"' in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600
