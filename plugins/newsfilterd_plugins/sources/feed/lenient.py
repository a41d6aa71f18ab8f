"""Reads any feed with feedparser, which defines what a feed means, well-formed or not."""

import io
import re
import subprocess
import sys
from typing import Any

import feedparser
import msgspec

from newsfilterd_plugins.sources.feed.entries import (
    ROOT,
    Entry,
    Feed,
    Link,
    NoFeed,
    Text,
    Unreadable,
    mend,
)

TIME_LIMIT = 15
_SMALL = 32_000  # bytes that feedparser gets through in seconds, whatever they hold

_ID_TAG = re.compile(
    rb"(?is)(<!\[CDATA\[.*?(?:\]\]>|\Z))|<((?:\w+:)?(?:guid|id))(?:\s[^<>]*?)?(/?)>"
)
_SOURCE = re.compile(
    rb"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|<source\b[^<>]*(?<!/)>(?:(?!</?(?:item|entry)).)*?</source>"
)
_FIRST_ITEM = re.compile(rb"(?=<item[\s>])")
_FILLER = "newsfilterd-filler"
_CHARACTER = re.compile(rb"&#(?:[xX]([0-9a-fA-F]+)|([0-9]+));?")


def read(document: bytes, base: str) -> Feed:
    """Parse a larger document in a process of its own: some input takes feedparser hours, in
    patterns that no thread can interrupt."""
    feed = parse(document, base) if len(document) <= _SMALL else _parse_apart(document, base)
    if feed is None:
        raise NoFeed("it is not RSS, Atom or JSON Feed")
    return feed


def parse(document: bytes, base: str) -> Feed | None:
    is_page = document[:5].lower() == b"<html"
    if root := ROOT.search(document):  # a page around the feed would lend it its title
        document = document[root.start() :]
    document = _SOURCE.sub(rb"\1", document)  # after it, feedparser takes any title for the entry's
    document = _CHARACTER.sub(_if_character, _ID_TAG.sub(_opaque_id, document))
    # An entry of our own clears what feedparser would carry from the channel into the first one.
    document = _FIRST_ITEM.sub(b"<item><guid>%s</guid></item>" % _FILLER.encode(), document, 1)
    try:
        result = feedparser.parse(
            io.BytesIO(document),  # anything but a stream may be opened as a file or URL
            response_headers={"content-type": "application/xml", "content-location": base},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception:  # it raises all sorts on broken input
        return None
    version, channel = result.get("version") or "", result.feed
    entries = [entry for entry in result.entries if not _string(entry, "id").endswith(_FILLER)]
    if not entries and (not version or is_page):
        return None
    return Feed(
        typed=version.startswith("atom"),
        title=_field(channel, "title", "text/plain"),
        link=_string(channel, "link"),
        language=_string(channel, "language"),
        ttl=_string(channel, "ttl"),
        authors=_authors(channel),
        entries=[_entry(entry) for entry in entries],
    )


def _parse_apart(document: bytes, base: str) -> Feed | None:
    try:
        answer = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=msgspec.msgpack.encode((document, base)),
            capture_output=True,
            timeout=TIME_LIMIT,
            check=True,
        )
    except (subprocess.SubprocessError, OSError):
        raise Unreadable(
            f"it is ill-formed, and reading it failed or took over {TIME_LIMIT} s, the limit"
        ) from None
    feed: Feed | None = msgspec.msgpack.decode(answer.stdout, type=Feed | None)
    return feed


def _opaque_id(tag: re.Match[bytes]) -> bytes:
    """feedparser would resolve ids like links, and they would change when the feed moves."""
    return tag[1] or b'<%s isPermaLink="false"%s>' % (tag[2], tag[3])


def _if_character(reference: re.Match[bytes]) -> bytes:
    """One reference to something that is no character would cost the whole feed."""
    digits = (reference[1] or reference[2]).lstrip(b"0")[:9]
    code = int(digits or b"0", 16 if reference[1] else 10)
    valid = code in (9, 10, 13) or 0x20 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF
    return reference[0] if valid and len(reference[0]) < 20 else b""


def _entry(entry: Any) -> Entry:
    return Entry(
        id=_string(entry, "id"),
        link=_string(entry, "link"),
        original_link=_string(entry, "feedburner_origlink"),
        comments=_string(entry, "comments"),
        published=_string(entry, "published"),
        updated=_string(entry, "updated"),
        title=_field(entry, "title", "text/plain"),
        summary=_field(entry, "summary", "text/html"),
        contents=[_text(content) for content in _records(entry, "content")],
        links=[
            Link(*(_string(link, key) for key in ("rel", "href", "type", "length")))
            for link in _records(entry, "links")
        ],
        authors=_authors(entry),
        categories=[_string(t, "term") or _string(t, "label") for t in _records(entry, "tags")],
    )


# An element that feedparser does not know can land under any key, so no type is certain.
def _string(record: Any, key: str) -> str:
    value = dict.get(record, key)
    return value if isinstance(value, str) else ""


def _records(record: Any, key: str) -> list[Any]:
    value = dict.get(record, key)
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _authors(record: Any) -> list[str]:
    names = [_string(one, "name") or _string(one, "email") for one in _records(record, "authors")]
    if len(names) == 1 and "@" in _string(record, "author"):
        names = [_string(record, "author")]  # feedparser cuts longer domains in two
    return [mend(name) for name in names]


def _field(record: Any, key: str, usual_type: str) -> Text:
    detail = record.get(f"{key}_detail")
    if not isinstance(detail, dict):
        return Text()
    if detail.get("value") == record.get(key):
        return _text(detail)
    # The detail is that of a namesake further in, such as a picture's title.
    return Text(_string(record, key), usual_type, _string(detail, "base"))


def _text(detail: Any) -> Text:
    value, media_type = _string(detail, "value"), _string(detail, "type")
    if media_type == "application/xhtml+xml":
        value = value.replace("</br>", "")  # to an HTML parser, a second break
    return Text(value, media_type, _string(detail, "base"))


if __name__ == "__main__":
    import signal

    signal.alarm(2 * TIME_LIMIT)  # in case the parent is killed meanwhile
    parsed = parse(*msgspec.msgpack.decode(sys.stdin.buffer.read()))
    sys.stdout.buffer.write(msgspec.msgpack.encode(parsed))
