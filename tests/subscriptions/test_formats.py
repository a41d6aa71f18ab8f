"""Reading OPML, newsboat's urls and rss2email's config."""

import codecs
import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsfilterd.api import ConfigError
from newsfilterd.subscriptions import editing, opml, reading
from newsfilterd.subscriptions.feeds import Feed, label
from tests.support.data import corpus

A, B = "https://a.example/feed", "https://b.example/feed"
NESTED = f"""<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title>Mine</title></head><body>
  <outline text="Tech">
    <outline text="Linux"><outline text="Café" xmlUrl="{A}" htmlUrl="https://a.example/"/></outline>
    <outline text="B" xmlUrl="{B}" category="/Boston/Weather, rain"></outline>
  </outline>
  <outline text="Empty"/>
  <!-- <outline text="Old" xmlUrl="https://old.example/"/> -->
  <outline title="Daily"><outline text="Again" xmlUrl="HTTPS://A.example:443/feed#top"/></outline>
</body></opml>
"""
NESTED_FEEDS = [
    (A, "Café", ["Tech", "Linux", "Daily"]),
    (B, "B", ["Tech", "Boston", "Weather", "rain"]),
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        file = tmp_path / "list"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reading.read_list(file)

    return read


def summary(found):
    return [(feed.url, feed.title, list(feed.tags.values())) for feed in found.merged()]


def body(outlines):
    return f"<opml><body>{outlines}</body></opml>"


@pytest.mark.parametrize(
    "saved",
    [
        NESTED,
        NESTED.replace("\n", "\r\n"),
        NESTED.replace('"', "'"),
        NESTED.replace("xmlUrl=", "XMLURL = "),
        NESTED.replace("></outline>\n  </outline>", ">\n  </outline>"),
        "\n\n" + NESTED,
        codecs.BOM_UTF8 + NESTED.encode(),
        NESTED.replace("UTF-8", "UTF-16").encode("utf-16"),
        NESTED.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        NESTED.encode("cp1252"),
    ],
    ids=range(10),
)
def test_folders_and_categories_become_tags_however_the_file_was_saved(read, saved):
    found = read(saved)
    assert summary(found) == NESTED_FEEDS
    assert found.remarks == []


@pytest.mark.parametrize(
    ("attributes", "title"),
    [
        ('text="Tom & Jerry"', "Tom & Jerry"),
        ('text="The "Daily" News"', 'The "Daily" News'),
        ('text="Say "hi""', 'Say "hi"'),
        ('text="a &> b <i>c</i>"', "a &> b <i>c</i>"),
        ('text="&amp;lt; &eacute; &#233; &#xE9; &nosuch;"', "&lt; é é é &nosuch;"),
        ('text="T" description="By <a href="https://x.example" rel="me">X</a><br/>."', "T"),
        ('text="T" description="By <a href="https://x.example" title="Link">X</a>."', "T"),
        ("text=Bare", "Bare"),
        ('text="two\nlines\x1b&#0;"', "two lines\ufffd"),
    ],
)
def test_ill_formed_outlines_keep_their_title_and_address(read, attributes, title):
    url = f"{A}?x=1&copy=2&region=eu"
    outlines = f'<outline {attributes} xmlUrl="{url}"/><outline text="B" xmlUrl="{B}"/>'
    assert summary(read(body(outlines))) == [(url, title, []), (B, "B", [])]


def test_only_web_addresses_are_imported_and_the_rest_are_named(read):
    others = ["/home/me/feed.xml", "file:///home/me/feed.xml", "feed.xml", "gopher://a.example/"]
    urls = [*others, "feed://a.example/rss", f"feed:{B}"]
    found = read(body("".join(f'<outline xmlUrl="{url}"/>' for url in urls)))
    assert [feed.url for feed in found.feeds] == ["http://a.example/rss", B]
    assert [remark.split(": ")[0] for remark in found.remarks] == [f"skipped {u}" for u in others]


def test_a_homepage_is_one_line_and_a_web_address(read):
    pages = ["https://a.example/\x1b", "mailto:me@a.example"]
    found = read(body("".join(f'<outline xmlUrl="{A}" htmlUrl="{page}"/>' for page in pages)))
    assert [feed.homepage for feed in found.feeds] == ["https://a.example/", ""]


def test_entities_are_not_expanded(read, tmp_path):
    (tmp_path / "note").write_text("private")
    doctype = f'<!DOCTYPE opml [<!ENTITY a "aaaa"><!ENTITY f SYSTEM "file://{tmp_path}/note">]>'
    found = read(doctype + body(f'<outline text="&a;&f;" xmlUrl="{A}"/>'))
    assert summary(found) == [(A, "&a;&f;", [])]


def test_a_file_cut_short_gives_its_whole_addresses_and_says_so(read):
    for length in range(NESTED.index("<body>"), NESTED.index("<!--")):
        found = read(NESTED[:length].replace(f'"{B}"', B))
        assert {feed.url for feed in found.feeds} <= {A, B}
        assert "stops half way" in found.remarks[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "lists no http"),
        ("dear diary\n", "lists no http"),
        ('<rss version="2.0"><channel/></rss>', "use `add`"),
        (b"PK\x03\x04\xff\x90", "unpack it"),
        (body('<outline text="a">' * 60), "nested more than 50"),
        ('<?xml version="1.0" encoding="utf\0"?><opml>', "no usable encoding"),
        (body("<!-- never closed"), "without a -->"),
        ("[DEFAULT]\nsmtp-password hunter2\n", "line 2 is no"),
    ],
)
def test_a_file_that_is_no_list_is_refused_with_the_cause(read, content, message):
    with pytest.raises(ConfigError, match=message) as refusal:
        read(content)
    assert "hunter2" not in str(refusal.value)


def test_a_file_over_the_limit_is_refused(read):
    with pytest.raises(ConfigError, match="limit of 32 MB"):
        read(b" " * (reading.MAX_SIZE + 1))


def test_newsboat_gives_titles_and_tags_and_names_what_it_cannot_bring(read):
    found = read(
        f'\ufeff# mine\r\n\r\n{A} tech "two words" "~A \\"quoted\\" title" ! # a comment\r\n'
        f'"query:Unread:unread = \\"yes\\""\nexec:~/bin/scrape\n  "{B}?q=it\'s#x"\tC#\n'
    )
    assert summary(found) == [
        (A, 'A "quoted" title', ["tech", "two words"]),
        (f"{B}?q=it's#x", "", ["C#"]),
    ]
    assert [remark[:14] for remark in found.remarks] == ["skipped query:", "skipped exec:~"]
    assert {feed.backlog for feed in found.feeds} == {"none"}


def test_rss2email_gives_names_and_proxies_and_leaves_paused_feeds(read):
    found = read(
        "[DEFAULT]\nproxy = localhost:3128\nactive = True\ncss = h1 {\n\t  color: red;\n\t}\n\n"
        f"[feed.a.b]\nurl = {A}?q=a%20b\n\n[feed.off]\nurl = {B}\nactive = False\n"
    )
    assert [(f.name, f.url, f.proxy, f.backlog) for f in found.feeds] == [
        ("a.b", f"{A}?q=a%20b", "http://localhost:3128", "none")
    ]
    assert found.remarks[0].startswith(f"skipped {B}: it is paused")


@pytest.mark.parametrize(
    ("title", "backlog"),
    [("rss2email OPML export", "none"), ("Newsboat - Exported Feeds", "none"), ("Mine", "")],
)
def test_opml_from_rss2email_or_newsboat_counts_as_read(read, title, backlog):
    assert {feed.backlog for feed in read(NESTED.replace("Mine", title)).feeds} == {backlog}


def test_names_are_readable_distinct_and_hold_no_secret(read, tmp_path):
    found = read(f"""
        https://www.example.org/r/rust/.rss
        https://me:sesame@example.org/private/9f8a7c6b/feed.xml?key=sesame
        {A} "~Tom's Blog: Notes"
        {B} "~Tom's Blog: Notes"
        {A}?2 ~Feeds
        {A}?3 ~https://me:sesame@a.example/
    """)
    assert list(editing.extend("", tmp_path / "config.toml", found).config.sources) == [
        "example-org-r-rust",
        "example-org-private",
        "toms-blog-notes",
        "toms-blog-notes-2",
        "feeds-2",
        "a-example",
    ]


def test_real_exports_give_every_address_and_survive_a_round_trip():
    files = sorted(corpus("opml").iterdir())
    assert files
    for file in files:
        found = reading.read_list(file)
        written = re.findall(r'xmlUrl="([^"]*)"', file.read_text())
        expected = [re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), u) for u in written]
        assert [feed.url for feed in found.feeds] == expected
        assert all(feed.title for feed in found.feeds)
        assert found.remarks == []
        feeds = found.merged()
        assert by_url(opml.read(opml.write(feeds)).merged()) == by_url(feeds)


def by_url(feeds):
    return {feed.url: (feed.title, feed.homepage, feed.tags, feed.name) for feed in feeds}


@given(st.lists(st.tuples(st.text(), st.lists(st.text(), max_size=4)), max_size=5))
def test_any_title_and_tags_survive_an_export(described):
    feeds = []
    for number, (title, tags) in enumerate(described):
        feeds.append(Feed(f"{A}?n={number}&copy=1", title, B, name=f"n{number}"))
        feeds[-1].add_tags(tags)
    assert by_url(opml.read(opml.write(feeds)).merged()) == by_url(feeds)


def test_more_tags_than_folders_may_nest_survive_an_export():
    feed = Feed(A)
    feed.add_tags(map(str, range(3 * opml.MAX_DEPTH)))
    assert by_url(opml.read(opml.write([feed])).merged()) == by_url([feed])


PIECES = st.sampled_from(
    [
        *("<outline ", "</outline>", "/>", ">", '"', "'", " ", "\n", "<!--", "-->", "</opml>"),
        *(' text="', ' nf:name="', ' htmlUrl="http://', ' xmlUrl="http://', ' category="'),
        *(f'<outline xmlUrl="{A}/', "&#xD800;", "&#x7f;", "&#99999999;", "&#x85;", "\\", "[", "@"),
        *("[feed.", "]\nurl = ", A, "~", "#", "\x00", "\u2028", "\ufffe", "{secret}", "-", "tag:"),
    ]
)


@given(st.sampled_from(["<opml>", ""]), st.lists(PIECES | st.text(max_size=3), max_size=40))
def test_any_file_is_refused_or_gives_a_valid_config_once(tmp_path_factory, start, pieces):
    file = tmp_path_factory.getbasetemp() / "fuzzed"
    file.write_bytes((start + "".join(pieces)).encode())
    try:
        found = reading.read_list(file)
    except ConfigError:
        return
    outcome = editing.extend("", file, found)
    assert list(outcome.config.sources) == [label(feed.name) for feed in outcome.added]
    assert editing.extend(outcome.text, file, reading.read_list(file)).text == outcome.text
    assert by_url(opml.read(opml.write(outcome.added)).merged()) == by_url(outcome.added)
