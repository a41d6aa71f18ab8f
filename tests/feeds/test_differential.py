"""The quick parser must make of a feed what feedparser makes of it."""

import calendar
import csv
from contextlib import suppress

from feedparser.datetimes import _parse_date
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from newsfilterd.api.markup import html_to_readable, html_to_text
from newsfilterd_plugins.sources.feed import dates, document, items, lenient, quick
from tests.feeds.documents import BASE, NOW, atom
from tests.support.data import corpus


def meaning(feed):
    """Each parser spells XHTML its own way, so HTML is compared by its text, layout and links."""
    return [
        (replace(item, html=""), html_to_text(item.html), html_to_readable(item.html, BASE))
        for item in items.harvest(feed, BASE, NOW, {}).items
    ]


def test_both_parsers_agree_on_real_feeds():
    paths = sorted(corpus("feeds").iterdir())
    compared = 0
    for path in paths:
        body = document.prepare(path.read_bytes())
        with suppress(quick.Unsure, etree.XMLSyntaxError):
            assert meaning(quick.read(body, BASE)) == meaning(lenient.parse(body, BASE)), path.name
            compared += 1
    assert compared > 0.9 * len(paths)


def test_every_real_entry_becomes_an_item_or_a_warning():
    rows = corpus("feeds.entries.tsv").read_text().splitlines()
    for row in csv.DictReader(rows, delimiter="\t"):
        feed = document.read((corpus("feeds") / row["file"]).read_bytes(), BASE)
        found, _, warnings = items.harvest(feed, BASE, NOW, {})
        passed_over = sum(int(warning.split()[2]) for warning in warnings)
        assert len(found) + passed_over == int(row["entries"]), row["file"]


NAMESPACES = """xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:x="urn:x"
    xmlns:c="http://purl.org/rss/1.0/modules/content/" xmlns:media="http://search.yahoo.com/mrss/"
    xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" """
WORDS = st.sampled_from(
    ["", " A\n b ", "Vec&lt;T&gt;", "<![CDATA[<p>x &amp; y</p>]]>", "GrÃ¼ÃŸe", "Ã©", "it&#146;s"]
)
URLS = st.sampled_from(["", "a", "../b?c=1&amp;d=2", "http://example.org/e", "//h.example/", "x:y"])
DATES = st.sampled_from(["", "2025-05-01T10:00:00Z", "Fri, 02 May 2025 10:00:00 PST", "never"])
TYPES = st.sampled_from(["", ' type="html"', ' type="text"', ' type="html" xml:base="in/"'])


def element(names, values, attributes=st.just("")):  # noqa: B008
    return st.builds("<{0}{1}>{2}</{0}>".format, st.sampled_from(names.split()), attributes, values)


ELEMENTS = st.one_of(
    element("title dc:title media:title", WORDS, TYPES),
    element("description summary content c:encoded itunes:summary", WORDS, TYPES),
    element("media:group x:wrap", element("media:title media:description title x:y", WORDS)),
    element("content", st.just("<div><p>a<br/>b &amp; c</p></div>"), st.just(' type="xhtml"')),
    element("link guid id comments", URLS),
    element("pubDate published updated dc:date", DATES),
    element("category dc:subject", WORDS),
    element("author", element("name", WORDS)),
    element("source", element("title id", WORDS)),
    st.builds(
        '<link rel="{}" href="{}"/>'.format,
        st.sampled_from(["alternate", "enclosure", "replies", "self"]),
        URLS,
    ),
    st.builds('<enclosure url="{}" length="3"/>'.format, URLS),
)
ENTRIES = st.lists(st.lists(ELEMENTS, max_size=6).map("".join), min_size=1, max_size=3)


@settings(max_examples=150)
@given(ENTRIES, st.booleans())
def test_both_parsers_agree_on_generated_feeds(entries, is_atom):
    if is_atom:
        text = atom("".join(f"<entry>{entry}</entry>" for entry in entries), NAMESPACES)
    else:
        inside = "".join(f"<item>{entry}</item>" for entry in entries)
        text = f'<rss version="2.0" {NAMESPACES}><channel>{inside}</channel></rss>'
    assert meaning(quick.read(text.encode(), BASE)) == meaning(lenient.parse(text.encode(), BASE))


@given(
    st.datetimes().filter(lambda time: 1000 < time.year < 9000),
    st.sampled_from(["%a, %d %b %Y %H:%M:%S ", "%d %B %y %H:%M ", "%Y-%m-%dT%H:%M:%S.%f"]),
    st.sampled_from(["Z", "+05:30", "-00:30", "-08:00"]),
)
def test_usual_dates_mean_what_they_mean_to_feedparser(time, form, zone):
    date = time.strftime(form) + zone
    parts = _parse_date(date)
    assert dates.instant(date) == (parts and calendar.timegm(parts))
