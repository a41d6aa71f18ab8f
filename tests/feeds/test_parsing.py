import json
import subprocess
import sys
from datetime import datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfilterd.api import Enclosure, NewsfilterdError
from newsfilterd.api.markup import html_to_text, web_url
from newsfilterd_plugins.sources.feed import document, lenient
from tests.feeds.documents import BASE, atom, entry, parsed, rss, story

ILL_FORMED = "<generator>a & b</generator>"


@pytest.fixture(params=["", ILL_FORMED], ids=["well-formed", "ill-formed"])
def flaw(request):
    """Sends a document to either parser."""
    return request.param


@pytest.mark.parametrize(
    ("declared", "actual", "served"),
    [
        ("UTF-8", "utf-8", ""),
        (None, "utf-8-sig", ""),
        ("utf-8", "utf-8", "iso-8859-1"),
        ("utf-16", "utf-8", ""),
        ("utf-16", "utf-16", ""),
        ("utf-16", "utf-16-be", ""),
        ("ISO-8859-1", "cp1252", ""),
        (None, "cp1252", ""),
        ("utf-8", "mac-roman", "macintosh"),
        ("no-such", "utf-8", "nor-this"),
    ],
)
def test_text_is_not_garbled(declared, actual, served, flaw):
    start = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    (item,) = parsed((start + rss(entry("Grüße “so”"), head=flaw)).encode(actual), served)
    assert item.title == "Grüße “so”"


@pytest.mark.parametrize("bad", ["\x0b", "\0", "&#1;", "&#xD800;", "&#99999999999;"])
@pytest.mark.parametrize("start", ["\r\n\n", "\n\ufeff", "<b>Warning</b>: deprecated\n"])
def test_junk_costs_no_entry(start, bad):
    text = f'{start}<?xml version="1.0"?>' + rss(story(1).replace("y 1", f"y{bad} 1"), story(2))
    assert [item.title for item in parsed(text)] == ["Story 1", "Story 2"]


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("Sat, 07 Sep 02 00:00:01 GMT", "2002-09-07T00:00:01Z"),
        ("7 September 98 10:00 EDT", "1998-09-07T14:00Z"),
        ("Mon, 05 May 2025 10:00:00 CEST", "2025-05-05T08:00Z"),
        ("mer, 16 nov 2022 10:00:00 -0030", "2022-11-16T10:30Z"),
        ("2025-05-05T10:00:00.5+02:00", "2025-05-05T08:00Z"),
        ("2025/5/05 10:00:00", "2025-05-05T10:00Z"),
        ("Mon May  5 10:00:00 2025", "2025-05-05T10:00Z"),
        ("0001-01-01T00:00:00+01:00", None),
        ("Fri, 31 Dec 9999 23:59:59 -1200", None),
        ("Thu, 01 Jan 1970 00:00:00 GMT", None),
        ("soon", None),
        (None, None),
    ],
)
def test_a_date_is_right_or_unknown(date, expected):
    (item,) = parsed(rss(entry("A", pubDate=date)))
    assert item.published == (expected and datetime.fromisoformat(expected).timestamp())


def test_relative_links_resolve_and_ids_survive_a_move(flaw):
    text = atom(
        f"""{flaw}<entry xml:base="2025/"><id>1</id><title>A</title><link href="a"/>
        <content type="html">&lt;img src="p.png"&gt;</content></entry>
        <entry><id>2</id><title>B</title><link href="b"/></entry>""",
        'xml:base="../posts/"',
    )
    first, second = parsed(text)
    assert (first.url, first.base_url, second.url) == (
        "https://example.org/posts/2025/a",
        "https://example.org/posts/2025/",
        "https://example.org/posts/b",
    )
    assert parsed(text, base="https://new.example/feed")[0].keys[0] == first.keys[0]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Vec<T> and\n<div>", "Vec<T> and <div>"),
        ("<i>Nature</i> &amp; more", "Nature & more"),
        ("It&#8217;s R&D&copy", "It’s R&D&copy"),
    ],
)
def test_an_rss_title_loses_only_real_markup(title, expected, flaw):
    assert parsed(rss(entry(title), head=flaw))[0].title == expected


def test_an_item_has_all_that_its_entry_has(flaw):
    (item,) = parsed(f"""<rss xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel>{flaw}
        <title>Gazette</title><language>de-DE</language>
        <item><title>A</title><link>javascript:x</link><guid>https://example.org/a</guid>
        <description>Teaser</description><c:encoded><![CDATA[<p>All of it</p>]]></c:encoded>
        <author>ann@example.museum (Ann)</author><category>x</category><category>x</category>
        <comments>/talk</comments><enclosure url="a.mp3" type="audio/mpeg" length="12"/>
        </item></channel></rss>""")
    assert (item.url, item.html, item.text) == ("https://example.org/a", "<p>All of it</p>", "")
    assert (item.author, item.publisher, item.language) == ("Ann", "Gazette", "de-de")
    assert (item.categories, item.comments_url) == (("x",), "https://example.org/talk")
    assert item.enclosures == (Enclosure("https://example.org/blog/a.mp3", "audio/mpeg", 12),)


def test_json_feed_passes_over_what_has_the_wrong_type():
    entries = [
        {"id": 1, "title": "a <b>\ud800", "content_text": "1 < 2", "url": "/a", "tags": [1, "t"]},
        {"id": {}, "title": [], "content_html": "<p>x", "authors": [{"name": "Bo"}]},
        None,
    ]
    feed = {"version": "1.1", "title": "J", "author": {"name": "Ann"}, "items": entries}
    first, second = parsed("\ufeff" + json.dumps(feed))
    assert (first.title, first.text, first.url) == ("a <b>", "1 < 2", "https://example.org/a")
    assert (first.author, first.categories) == ("Ann", ("t",))
    assert (second.html, second.author) == ("<p>x", "Bo")


@pytest.mark.parametrize("before", ["", "junk\n", "<!-- <a> -->\n"])
def test_entities_are_neither_expanded_nor_fetched(tmp_path, web, before):
    (tmp_path / "diary").write_text("private")
    text = f"""{before}<!DOCTYPE rss SYSTEM "{web.url("/dtd")}" [
        <!ENTITY file SYSTEM "{(tmp_path / "diary").as_uri()}">
        <!ENTITY % far SYSTEM "{web.url("/far")}"> %far;
        <!ENTITY big "expanded">
        ]>{rss("<item><title>A &file; &big; &eacute;</title></item>")}"""
    assert [item.title for item in parsed(text)] == ["A &file; &big; é"]
    assert web.requests == []


def test_a_body_that_spells_a_path_opens_nothing(tmp_path):
    (tmp_path / "feed.xml").write_text(rss(story(1)))
    assert lenient.parse(bytes(tmp_path / "feed.xml"), BASE) is None


PAST_LIMITS = {
    "25,000 entries": lambda: rss(entry("A") * (document.MAX_ENTRIES + 1)),
    "1,000,000 tags": lambda: rss("<a/>" * document.MAX_MARKUP),
    "256 deep": lambda: rss("<item>" + "<a>" * 5000 + "</a>" * 5000 + "</item>"),
    "nested too deeply": lambda: '{"items":' + "[" * 100_000,
    "empty": lambda: " \n",
    "no JSON Feed": lambda: '{"error": 1}',
}


@pytest.mark.parametrize("cause", PAST_LIMITS)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(NewsfilterdError, match=cause):
        parsed(PAST_LIMITS[cause]())


def test_a_large_ill_formed_feed_is_read_within_a_time_limit(monkeypatch):
    stories = [story(n, pubDate=None) for n in range(400)]
    assert parsed(rss(*stories, head=ILL_FORMED)) == parsed(rss(*stories, head=""))
    monkeypatch.setattr(lenient, "TIME_LIMIT", 1)
    with pytest.raises(NewsfilterdError, match="took over 1 s"):
        parsed(rss(entry("A", author="a" * 1_000_000), head=ILL_FORMED))


def test_a_usual_feed_does_not_load_feedparser():
    code = f"""import sys; from tests.feeds.documents import parsed
assert parsed({rss(story(1))!r}) and "feedparser" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


SEEDS = [
    '<?xml version="1.0" encoding="utf-8"?>'
    + rss(
        story(1, author="a@b.c (A)", category="c"), '<item><enclosure url="a" length="1"/></item>'
    ),
    atom(
        '<entry xml:base="a/"><id>1</id><link href="b"/><updated>2025-01-01T00:00:00Z</updated>'
        '<author><name>A</name></author><content type="xhtml"><div><p>x</p></div></content></entry>'
    ),
    '{"version":"1","items":[{"id":"1","url":"a","content_html":"<p>x","date_published":"2025"}]}',
]
SPLINTERS = [
    *rb'< > " & &# ; &#xD800; \ud800 <![CDATA[ ]]> <!-- </item> <item> <title> <br/>'.split(),
    *(b"\0", b"\xff", b"\xc2\x9d", b"http://[", b' type="x/y"', b"9" * 5000, "²".encode(), b""),
]


@st.composite
def damaged(draw):
    body = draw(st.sampled_from(SEEDS)).encode()
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(body)))
        body = body[:at] + draw(st.sampled_from(SPLINTERS)) + body[at + draw(st.integers(0, 3)) :]
    return body


def check_sound(body):
    try:
        items = parsed(body)
    except NewsfilterdError:
        return
    for item in items:
        assert item.keys and item.url == (item.url and web_url(item.url))
        assert not set(item.title + item.author) & set("\0\n\x9d")
        assert "\0" not in html_to_text(item.html) + item.text
        msgspec.msgpack.encode(item)


@settings(max_examples=400)
@given(damaged() | st.binary())
def test_any_damage_gives_sound_items_or_a_clear_error(body):
    check_sound(body)
