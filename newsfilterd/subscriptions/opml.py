"""Reads and writes OPML.

Many real exports are not XML: titles hold bare ampersands, quotes and even tags. A recovering XML
parser drops feeds and parts of URLs from those, so outlines are found by pattern. That also means
no entity is ever expanded and no other file opened.
"""

import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from typing import Any, NamedTuple

from newsfilterd.subscriptions.feeds import Feed, FeedList, is_web, label

MAX_DEPTH = 50
_NAMESPACE = "urn:newsfilterd:opml"

_ROOT = re.compile(r"(?i)<(?:\w+:)?(?:opml|outline)[\s>]")
_END = re.compile(r"(?i)</(?:\w+:)?(?:opml|body)")
_READER = re.compile(r"(?i)<title>\s*(?:rss2email|newsboat|newsbeuter)\b")
_BOUNDARY = re.compile(r"(?i)<(/?)(?:\w++:)?outline(?=[\s/>])|<!--|<!\[CDATA\[")
_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>"}
_TIDY_TAG = re.compile(r"""(?:\s*+[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+\s*+/?>""")
_STRAY_TAG = re.compile(rf"<\w++{_TIDY_TAG.pattern}")
# A quote ends a value only if another attribute or the end of the tag follows it.
_ATTRIBUTE = re.compile(
    r"""(?sx) (?<![\w:.-]) ([\w:.-]++) \s*+ = \s*+
    (?: (["']) (.*?) (?: \2 (?= \s*+ (?: [\w:.-]++ \s*+ = | /?> | \Z )) | (\Z) )
      | ([^\s>]+?) (?= \s | /?> | \Z ) )"""
)
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|(\w{1,32}));")


class NotOpml(ValueError):
    pass


class _Outline(NamedTuple):
    attributes: dict[str, str]
    is_open: bool

    @property
    def url(self) -> str:
        is_feed = self.attributes.get("type", "").lower() in ("rss", "atom", "include")
        return self.attributes.get("xmlurl") or (self.attributes.get("url", "") if is_feed else "")


def read(data: bytes) -> FeedList:
    """Raises `ValueError`, or its subclass `NotOpml`."""
    from feedparser.encodings import convert_to_utf8

    try:
        text = convert_to_utf8({}, data, {}).decode()
    except ValueError:
        raise ValueError("its first line names no usable encoding; remove that line") from None
    if not _ROOT.search(text):
        raise NotOpml("it is not OPML")
    outlines = list(_outlines(text))
    # Some writers never close a feed's outline, and then every end tag is a folder's.
    folders_opened = sum(bool(o and o.is_open and not o.url) for o in outlines)
    feeds_nest = outlines.count(None) > folders_opened

    found = FeedList()
    folders: list[str] = []
    for outline in outlines:
        if outline is None:
            del folders[-1:]
            continue
        attributes = outline.attributes
        title = attributes.get("title") or attributes.get("text", "")
        if attributes.get("type", "").lower() == "include":
            found.skip(outline.url, "it is another OPML file; download and import it")
        elif outline.url:
            found.feeds.append(_feed(outline, title, folders))
        elif not outline.is_open and (page := attributes.get("htmlurl") or attributes.get("url")):
            found.skip(page, "the file gives no feed for it; `newsfilterd add` looks for one")
        if outline.is_open and (feeds_nest or not outline.url):
            folders.append("" if outline.url else label(title))
            if len(folders) > MAX_DEPTH:
                raise ValueError(f"its folders are nested more than {MAX_DEPTH} deep; flatten them")
    if not _END.search(text):
        found.remarks.append("the file stops half way, so feeds may be missing; export it again")
    if _READER.search(text):
        found.mark_as_read()
    return found


def _feed(outline: _Outline, title: str, folders: list[str]) -> Feed:
    attributes = outline.attributes
    name, homepage = attributes.get("nf:name", ""), attributes.get("htmlurl", "")
    if name:  # our own export, where `text` may only stand in for a title
        title = attributes.get("title", "")
    title = "" if title == outline.url else title
    feed = Feed(outline.url, title, homepage if is_web(homepage) else "", name=name)
    feed.add_tags([*folders, *re.split("[,/]", attributes.get("category", ""))])
    return feed


def _outlines(text: str) -> Iterator[_Outline | None]:
    """None stands for an end tag."""
    boundary = _BOUNDARY.search(text)
    while boundary:
        start = boundary.end()
        if closer := _CLOSERS.get(boundary[0].upper()):
            end = text.find(closer, start)
            if end < 0:
                raise ValueError(f"it has a {boundary[0]} without a {closer}; remove that")
            boundary = _BOUNDARY.search(text, end)
            continue
        is_end, boundary = boundary[1], _BOUNDARY.search(text, start)
        yield None if is_end else _outline(text[start : boundary.start() if boundary else None])


def _outline(rest: str) -> _Outline:
    """`rest` is all that lies between `<outline` and the next outline."""
    tidy = _TIDY_TAG.match(rest)
    tag = tidy[0] if tidy else _END.split(rest, 1)[0].rstrip()
    attributes: dict[str, str] = {}
    # HTML in a description has attributes of its own, which must not pass for the outline's.
    for match in _ATTRIBUTE.finditer(_STRAY_TAG.sub(lambda stray: html.escape(stray[0]), tag)):
        if match[4] is None:  # else the value is cut off
            value = _REFERENCE.sub(_character, match[3] or match[5] or "")
            attributes.setdefault(match[1].lower(), value.strip())
    return _Outline(attributes, not tag.endswith("/>"))


def _character(reference: re.Match[str]) -> str:
    """`html.unescape` alone would find a © in `?a=1&copy=2`."""
    if reference[1]:
        return html5.get(f"{reference[1]};", reference[0])
    return html.unescape(reference[0])


def write(feeds: Iterable[Feed]) -> bytes:
    """A feed's tags become folders, one inside the other, so that it is listed only once."""
    from lxml import etree

    root = etree.Element("opml", version="2.0", nsmap={"nf": _NAMESPACE})
    etree.SubElement(etree.SubElement(root, "head"), "title").text = "newsfilterd subscriptions"
    folders: dict[tuple[str, ...], Any] = {(): etree.SubElement(root, "body")}

    def folder(path: tuple[str, ...]) -> Any:
        if path not in folders:
            parent = folder(path[:-1])
            folders[path] = etree.SubElement(parent, "outline", text=path[-1], title=path[-1])
        return folders[path]

    for feed in feeds:
        attributes = {
            "type": "rss",
            "text": feed.title or feed.name or feed.url,
            "title": feed.title,
            "xmlUrl": feed.url,
            "htmlUrl": feed.homepage,
            f"{{{_NAMESPACE}}}name": feed.name,
        }
        given = {key: value for key, value in attributes.items() if value}
        tags = tuple(feed.tags.values())
        for start in range(0, len(tags) or 1, MAX_DEPTH):
            etree.SubElement(folder(tags[start : start + MAX_DEPTH]), "outline", given)
    document: bytes = etree.tostring(
        root, encoding="UTF-8", xml_declaration=True, pretty_print=True
    )
    return document
