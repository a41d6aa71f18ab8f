"""Checks a document against the limits, and hands it to the parser that suits it."""

import re
from contextlib import suppress

from lxml import etree

from newsfilterd_plugins.sources.feed import jsonfeed, quick
from newsfilterd_plugins.sources.feed.entries import ROOT, Feed, NoFeed, Unreadable

MAX_ENTRIES = 25_000
MAX_MARKUP = 1_000_000
"""Tags and attributes, or JSON values: each costs far more memory than its few bytes."""

_FORBIDDEN = bytes(set(range(32)) - set(b"\t\n\r"))
# A declaration that can be read as ASCII is not in UTF-16, whatever it says.
_OTHER_ENCODING = re.compile(rb"""(?i)<\?xml[^>]*encoding\s*=\s*["'](?!utf-?(?:8|16|32))""")
_DECLARATION_END = re.compile(rb"\?(\0{0,3})>\1")
_PROLOG = re.compile(
    rb"(?s)(?:[^<]++|<\?.*?(?:>|\Z)|<!--.*?(?:-->|\Z)"
    rb"|<!DOCTYPE[^\[<>]*+\[.*?(?:\]\s*+>|\Z)|<(?!\w))*+"
)
_FEED_TAG = re.compile(rb"(?i)<(?:\w{1,20}:)?(?:rss|feed|rdf|channel)[\s/>]")


def read(body: bytes, base: str, charset: str = "") -> Feed:
    """`base` is what relative links are relative to, and `charset` what the server declared."""
    document = prepare(body, charset)
    is_json = document.startswith(b"{")
    if not is_json and not _FEED_TAG.search(document):
        raise NoFeed("it is not RSS, Atom or JSON Feed" if body.strip() else "it is empty")
    marks = (b"{", b"[", b",") if is_json else (b"<", b"=")
    if len(document) > MAX_MARKUP and sum(map(document.count, marks)) > MAX_MARKUP:
        raise Unreadable(f"it has more than {MAX_MARKUP:,} tags and attributes, the limit")
    if len(document) > MAX_ENTRIES * len(b"<item>"):
        _check_count(len(re.findall(rb"<(?:item|entry)[\s/>]", document)))
    feed = jsonfeed.read(document, base) if is_json else _read_xml(document, base)
    _check_count(len(feed.entries))
    return feed


def prepare(body: bytes, charset: str = "") -> bytes:
    """Return UTF-8 from the first element on. With the DTD go all entities, so no parser can
    expand one or open what it names."""
    body = body.lstrip().removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith(b"{"):
        return body
    if charset not in ("", "utf-8") or _OTHER_ENCODING.match(body) or not _is_utf8(body):
        body = _recode(body, charset)
    body = body.translate(None, _FORBIDDEN)
    prolog = _PROLOG.match(body)
    return body[prolog.end() if prolog else 0 :]


def _recode(body: bytes, charset: str) -> bytes:
    from feedparser.encodings import convert_to_utf8

    # It searches the first line in worse than linear time, so end that line early.
    head, ended = _DECLARATION_END.subn(rb"\g<0>\n\1", body[:1000], 1)
    if ended or b"<?" not in head.replace(b"\0", b""):
        with suppress(ValueError):
            headers = {"content-type": f"application/xml; charset={charset}"}
            return bytes(convert_to_utf8(headers, head + body[1000:], {}))
    raise NoFeed("its encoding cannot be made out")


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return b"\0" not in body[:4]  # as UTF-16 has


def _read_xml(document: bytes, base: str) -> Feed:
    unfinished = False
    try:
        return quick.read(document, base)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):
            raise Unreadable("it is nested more than 256 deep, the limit") from None
        root = ROOT.match(document)
        unfinished = root is not None and b"</" + root[1] not in document
    except quick.Unsure:
        pass
    from newsfilterd_plugins.sources.feed import lenient

    feed = lenient.read(document, base)
    feed.unfinished = unfinished
    return feed


def _check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise Unreadable(f"it has more than {MAX_ENTRIES:,} entries, the limit")
