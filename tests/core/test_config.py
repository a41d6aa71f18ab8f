import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsfilterd.api import ConfigError, NewsfilterdError
from newsfilterd.config import load_config, parse_config
from newsfilterd.files import read_item
from newsfilterd.runtime import Runtime

FEED = '[sources.a]\nurl = "https://a.example/feed"\n'
ACCOUNT = '[accounts.home]\naddress = "me@example.org"\nimap = "imaps://mail.example.org"\n'
MAIL = f'{ACCOUNT}password = "x"\n[sources.m]\ntype = "imap"\naccount = "home"\nfolder = "L"\n'


def parse(text, directory=Path("/nowhere")):
    config = parse_config(text, directory / "config.toml")
    with Runtime(config) as runtime:
        assert runtime.links
    return config


def test_one_line_is_a_whole_config(monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", "/data")
    config = parse('feeds = ["https://a.example/feed"]')
    assert config.database == Path("/data/newsfilterd/newsfilterd.db")
    assert config.profiles["news"].sources == {"https://a.example/feed"}
    assert config.profiles["news"].classifier.name == "logistic"
    assert config.sinks["news"].options.maildir == Path("/data/newsfilterd/Maildir")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("feed = []", "feed: unknown key; did you mean feeds?"),
        ("Feeds = []", "did you mean feeds?"),
        ('feeds = "https://a.example"', "feeds: write a list"),
        ("feeds = [", "not valid TOML"),
        ("[daemon]\nfeeds = []", "daemon.feeds: move it to the top"),
        ("feeds = [“https://a.example”]", "use straight quotes"),
        ("feeds =\xa0[]", "an unusual space"),
        (r'never = ["/\d+ deals/"]', "in 'single quotes'"),
        ("at = 07:00", "times in quotes"),
        ("feeds = [https://a.example]", "times in quotes"),
        ("a = 1\na = 2\n", "mend that line"),
        (FEED + 'intervall = "1h"', "sources.a.intervall: unknown key; did you mean interval?"),
        (FEED + "interval = 30", 'sources.a.interval: expected text in quotes, such as "30m"'),
        (FEED + 'interval = "soon"', "sources.a.interval: not a length of time"),
        (FEED + 'interval = "0m"', "interval must be at least"),
        (FEED + 'type = "fed"', 'sources.a.type: "fed" is not known; did you mean feed?'),
        ('[sources.a]\ntype = "feed"', "sources.a.url: missing"),
        ('[[sources]]\nurl = "x"', "sources: write it as [sources.NAME]"),
        ('[daemon]\ntimezone = "Europe/Berlim"', "did you mean Europe/Berlin?"),
        ('[daemon]\nbacklog = "some"', '"all" or "none"'),
        ("[profiles.More]", "profiles.More: its folder would be More"),
        ("[profiles.a]\n[profiles.A]", "profiles.A: its folder"),
        ("[profiles.a]\nper_day = 0", "profiles.a.per_day: expected a whole number >= 1"),
        ('[profiles.a]\nalways = "x"', "profiles.a.always: expected a list in [brackets]"),
        ('[profiles.a]\nnever = ["/[abc/"]', "not a regular expression"),
        ('[profiles.a]\nnever = [""]', "an empty rule"),
        ('[profiles.a]\nnever = ["author:bob"]', "did you mean from:"),
        ('[profiles.a]\nsinks = ["new"]', 'there is no sink "new"; did you mean news?'),
        (FEED + '[profiles.a]\nsources = ["tag:x"]', 'no source matches "tag:x"'),
        ('[profiles.a]\nclassifier = "alphabeta"', "did you mean alpha-beta?"),
        ('[profiles.a]\nclassifier = {type = "knn", k = 0}', "profiles.a.classifier.k"),
        ('[profiles.a]\nexamples = ["liked/*"]', "matches no"),
        ('[profiles.a]\nrenamed_from = "b"\n[profiles.b]', "in use by another profile"),
        (ACCOUNT, "accounts.home: add password_command"),
        (ACCOUNT + 'password = "x"\npassword_env = "X"', "keep only one of"),
        (ACCOUNT.replace("imaps://", "") + 'password = "x"', 'write "imaps://HOST"'),
        (MAIL.replace('"home"', '"hom"'), "there is no [accounts.hom]; did you mean home?"),
        (
            '[sinks.a]\ntype = "folder"\nmaildir = "m"\n'
            '[sinks.b]\ntype = "folder"\nmaildir = "m"\nfolder = "News/b"',
            "overlapping folders",
        ),
    ],
)
def test_a_mistake_is_named_with_its_key_and_a_remedy(text, message):
    with pytest.raises(ConfigError) as caught:
        parse(text)
    assert message in str(caught.value)


def test_all_mistakes_are_reported_at_once_with_status_2(home):
    home.configure(FEED + 'tag = []\n[profiles.a]\nexplore = -1\nabuot = "x"')
    assert len(home.run("check", status=2).stderr.splitlines()) == 3
    assert not home.data.exists()


def test_a_missing_config_points_to_init(home):
    assert "newsfilterd init" in home.run("run", "--once", status=2).stderr


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(FEED + '\ninterval = "2 Hours"\nbacklog = "ALL"\n', "utf-8-sig", newline="\r\n")
    source = load_config(path).sources["a"]
    assert (source.interval, source.backlog) == (7200, math.inf)
    path.write_text(FEED, "utf-16")
    with pytest.raises(ConfigError, match="not UTF-8"):
        load_config(path)


@pytest.mark.parametrize(
    ("selectors", "sources"),
    [
        (None, {"a", "b"}),
        (["tag:TECH", "m"], {"a", "m"}),
        (["feeds", "-tag:tech"], {"b"}),
        (["-b"], {"a"}),
    ],
)
def test_a_profile_reads_the_sources_that_it_names(selectors, sources):
    text = f'{MAIL}{FEED}tags = ["Tech"]\n[sources.b]\nurl = "b.xml"\n[profiles.p]\n'
    config = parse(text + (f"sources = {selectors}" if selectors else ""))
    assert config.profiles["p"].sources == sources


def test_types_and_choices_may_be_in_any_letter_case():
    hook = '[sinks.a]\ntype = "Webhook"\nurl = "https://a.example/"\nformat = "Slack"\n'
    config = parse(hook + '[profiles.a]\nclassifier = "KNN"')
    assert config.sinks["a"].options.format == "slack"
    assert config.profiles["a"].classifier.name == "knn"


def test_a_table_does_not_push_out_a_listed_feed_of_the_same_name():
    text = 'feeds = ["https://a.example/"]\n[sources."https://a.example/"]\nurl = "./other.xml"'
    assert len(parse(text).sources) == 2


def test_an_example_reads_the_same_however_it_was_saved(tmp_path):
    (tmp_path / "clean.md").write_text("# Über\nCafé", "utf-8")
    (tmp_path / "saved.md").write_bytes("\ufeff# U\u0308ber  \r\nCafe\u0301\r\n".encode())
    for item in map(read_item, tmp_path.glob("*.md")):
        assert (item.title, item.text) == ("Über", "Café")
        assert item.keys == read_item(tmp_path / "clean.md").keys


def test_a_feeds_login_and_token_stay_out_of_its_name():
    urls = [f"https://me:hunter2@a.example/f?page=1&api_key=s3cret{n}" for n in (1, 2)]
    names = list(parse(f"feeds = {urls}").sources)
    assert len(names) == 2
    assert names[0] == "https://a.example/f?page=1&api_key=***"
    assert "hunter2" not in names[1] and "s3cret" not in names[1]


@pytest.mark.parametrize(
    "setting",
    [
        'password = "pä ss"',
        'password_file = "p"',
        'password_env = "P"',
        'password_command = "cat q"',
    ],
)
def test_a_password_comes_in_four_forms(setting, tmp_path, monkeypatch):
    (tmp_path / "p").write_text("pä ss\r\n", "utf-8-sig")
    (tmp_path / "q").write_text("pä ss\nlogin: me\n")
    monkeypatch.setenv("P", "pä ss")
    assert parse(ACCOUNT + setting, tmp_path).accounts["home"].password.reveal() == "pä ss"


def test_a_failing_password_command_is_not_quoted(tmp_path):
    config = parse(
        ACCOUNT + 'password_command = "echo hunter2; echo hunter2 >&2; exit 3"', tmp_path
    )
    with pytest.raises(NewsfilterdError, match="password_command ended with status 3") as caught:
        config.accounts["home"].password.reveal()
    assert "hunter2" not in str(caught.value)


VALID = {
    "daemon": {},
    "accounts.home": {"address": '"a@b"', "password": '"x"', "imap": '"imaps://h"'},
    "sources.a": {"url": '"https://a.example/"'},
    "sources.m": {"type": '"imap"', "account": '"home"', "folder": '"L"'},
    "profiles.p": {},
    "profiles.p.topics.t": {},
    "sinks.f": {"type": '"folder"', "maildir": '"m"'},
    "sinks.d": {"type": '"digest"', "directory": '"d"'},
    "sinks.w": {"type": '"webhook"', "url": '"https://a.example/"'},
}
KEYS = """type url interval tags title backlog headers proxy timeout account folder maildir path
    directory at days to format secret_file about examples sources sinks classifier always per_day
    explore topics renamed_from address imap smtp ca_file data_dir timezone keep_text
    move_rejected_to""".split()  # noqa: SIM905
TEXTS = st.text("ab/.:*[]~@%-09 \0é\n", max_size=8) | st.sampled_from(
    ["", "http://[", "imaps://h:99999", "~nobody-here/x", "../x", "home", "all", "9" * 400 + "d"]
)
SCALARS = TEXTS.map(lambda text: '"' + "".join(f"\\u{ord(c):04x}" for c in text) + '"') | (
    st.sampled_from(["0", "-1", "1e400", "nan", "true", "07:00:00", "2020-01-01", "9" * 30])
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda values: f"[{', '.join(values)}]")
        | st.tuples(st.sampled_from(KEYS), inner).map(lambda pair: "{{{} = {}}}".format(*pair))
    ),
    max_leaves=3,
)


@given(st.sampled_from(sorted(VALID)), st.lists(st.sampled_from(KEYS), min_size=5), VALUES)
def test_any_value_under_any_key_is_taken_or_refused_in_words(table, keys, value):
    for key in keys:
        tables = VALID | {table: VALID[table] | {key: value}}
        lines = [
            f"[{t}]\n" + "".join(f"{k} = {v}\n" for k, v in s.items()) for t, s in tables.items()
        ]
        try:
            assert parse("".join(lines)).profiles
        except ConfigError as error:
            assert "config.toml" in str(error)
