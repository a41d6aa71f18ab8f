"""Makes what a plugin calls an item fit to be stored and shown."""

import math

from msgspec import msgpack
from msgspec.structs import replace

from newsfilterd.api import Item
from newsfilterd.api.markup import clean_text, html_to_text, one_line, web_url

_LONGEST_LINE = 500
_LONGEST_TEXT = 500_000
_UNTITLED_LENGTH = 80
_LAST_DATE = 4102444800  # the year 2100
_decode = msgpack.Decoder(Item).decode


def tidy(item: Item, id: str, now: float, publisher: str) -> Item:
    """Raises if a field has the wrong type."""
    text = (clean_text(item.text) if item.text else html_to_text(item.html))[:_LONGEST_TEXT]
    published = item.published
    if published is not None and not (math.isfinite(published) and 0 <= published < _LAST_DATE):
        published = None
    tidied = replace(
        item,
        id=id,
        seen=now,
        title=_line(item.title) or _opening(text) or "(no title)",
        text=text,
        url=item.url and web_url(item.url),
        comments_url=item.comments_url and web_url(item.comments_url),
        published=published,
        author=_line(item.author),
        publisher=_line(item.publisher) or publisher,
        categories=tuple(map(_line, item.categories)),
    )
    return _decode(msgpack.encode(tidied))


def _line(text: str) -> str:
    return one_line(text)[:_LONGEST_LINE] if text else ""


def _opening(text: str) -> str:
    line = one_line(text[:_LONGEST_LINE])
    if len(line) <= _UNTITLED_LENGTH:
        return line
    return line[:_UNTITLED_LENGTH].rsplit(" ", 1)[0] + "…"
