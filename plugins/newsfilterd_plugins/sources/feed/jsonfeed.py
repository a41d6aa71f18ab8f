"""Reads JSON Feed 1 and 1.1, passing over fields of the wrong type."""

import json
from typing import Any

import msgspec

from newsfilterd.api.markup import clean_text
from newsfilterd_plugins.sources.feed.entries import Entry, Feed, Link, NoFeed, Text, Unreadable

_LONGEST_STRING = 8_000_000  # far more than is shown, to leave room for embedded pictures


def read(document: bytes, base: str) -> Feed:
    try:
        feed = _load(document)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except ValueError:
        raise NoFeed("it is not valid JSON") from None
    if not isinstance(feed.get("items"), list) or not feed.keys() & {"version", "title"}:
        raise NoFeed("it is JSON, but no JSON Feed")
    return Feed(
        typed=True,
        title=Text(_string(feed, "title")),
        link=_string(feed, "home_page_url"),
        language=_string(feed, "language"),
        authors=_authors(feed),
        entries=[_entry(item, base) for item in feed["items"]],
    )


def _load(document: bytes) -> Any:
    try:
        return msgspec.json.decode(document)
    except ValueError:
        # Takes raw line breaks and lone surrogates too, but up to twice the memory.
        return json.loads(document, strict=False)


def _entry(item: Any, base: str) -> Entry:
    html, text = _string(item, "content_html"), _string(item, "content_text")
    return Entry(
        id=_string(item, "id"),
        link=_string(item, "url") or _string(item, "external_url"),
        published=_string(item, "date_published"),
        updated=_string(item, "date_modified"),
        title=Text(_string(item, "title")),
        contents=[
            Text(html, "text/html", base) if html else Text(text or _string(item, "summary"))
        ],
        links=[
            Link("enclosure", *(_string(one, key) for key in ("url", "mime_type", "size_in_bytes")))
            for one in _list(item, "attachments")
        ],
        authors=_authors(item),
        categories=[tag for tag in _list(item, "tags") if isinstance(tag, str)],
    )


def _authors(record: Any) -> list[str]:
    authors = _list(record, "authors") or [_get(record, "author")]
    return [one if isinstance(one, str) else _string(one, "name") for one in authors]


def _get(record: Any, key: str) -> Any:
    return record.get(key) if isinstance(record, dict) else None


def _string(record: Any, key: str) -> str:
    value = _get(record, key)
    return clean_text(str(value)[:_LONGEST_STRING]) if type(value) in (str, int, float) else ""


def _list(record: Any, key: str) -> list[Any]:
    value = _get(record, key)
    return value if isinstance(value, list) else []
