"""What each of the three parsers makes of a document, before it is tidied into items."""

import re
from contextlib import suppress

from msgspec import Struct

from newsfilterd.api import NewsfilterdError

ROOT = re.compile(rb"<(rss|feed|rdf:RDF)[\s>]")
_WINDOWS_ONLY = re.compile("[\x80-\x9f]")


class Unreadable(NewsfilterdError):
    """The document is no feed, or is past a limit."""


class NoFeed(Unreadable):
    pass


class Text(Struct, frozen=True):
    value: str = ""
    media_type: str = "text/plain"
    base: str = ""


class Link(Struct, frozen=True):
    relation: str
    url: str
    media_type: str = ""
    size: str = ""


class Entry(Struct, kw_only=True):
    id: str = ""
    link: str = ""
    original_link: str = ""
    """Where a redirecting service's `link` leads."""
    comments: str = ""
    published: str = ""
    updated: str = ""
    title: Text = Text()
    summary: Text | None = None
    contents: list[Text] = []
    links: list[Link] = []
    authors: list[str] = []
    categories: list[str] = []


class Feed(Struct, kw_only=True):
    typed: bool
    """The format says which texts are HTML. In RSS that has to be guessed."""
    title: Text = Text()
    link: str = ""
    language: str = ""
    ttl: str = ""
    authors: list[str] = []
    entries: list[Entry] = []
    unfinished: bool = False
    """The document stops before its closing tag."""


def mend(text: str) -> str:
    """Undo the two slips of publishers that feedparser undoes: UTF-8 encoded twice, and
    Windows-1252 punctuation passed off as Latin-1."""
    if text.isascii():
        return text
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return _WINDOWS_ONLY.sub(
        lambda c: c[0].encode("latin-1").decode("cp1252", "ignore") or c[0], text
    )
