"""Reads well-formed RSS and Atom with lxml, to the same effect as feedparser but much sooner.

The rules of precedence here are feedparser's, and a differential test holds the two together.
"""

import re
from html import escape
from typing import Any, TypeAlias
from urllib.parse import urljoin

from lxml import etree

from newsfilterd.api.markup import MAX_URL
from newsfilterd_plugins.sources.feed.entries import Entry, Feed, Link, Text, mend

Element: TypeAlias = Any

_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_PREFIXES = {
    "http://backend.userland.com/rss": "",
    "http://backend.userland.com/rss2": "",
    "http://blogs.law.harvard.edu/tech/rss": "",
    "http://my.netscape.com/rdf/simple/0.9/": "",
    "http://purl.org/rss/1.0/": "",
    "http://purl.org/atom/ns#": "",
    "http://www.w3.org/2005/atom": "",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://purl.org/dc/terms/": "dcterms",
    "http://purl.org/rss/1.0/modules/content/": "content",
    "http://rssnamespace.org/feedburner/ext/1.0": "feedburner",
    "http://search.yahoo.com/mrss": "media",
    "http://search.yahoo.com/mrss/": "media",
    "http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://www.w3.org/1999/xhtml": "xhtml",
}
_SPELLINGS = {
    "entry": "item entry",
    "channel": "channel",
    "id": "guid id",
    "title": "title dc:title",
    "media title": "media:title",
    "link": "link",
    "enclosure": "enclosure",
    "comments": "comments",
    "original_link": "feedburner:origlink",
    "published": "pubdate published issued dcterms:issued",
    "updated": "updated modified lastbuilddate dc:date dcterms:modified",
    "description": "description dc:description media:description",
    "summary": "summary itunes:summary",
    "content": "content",
    "encoded": "content:encoded fullitem",
    "author": "author managingeditor dc:author dc:creator itunes:author",
    "name": "name itunes:name",
    "email": "email itunes:email",
    "category": "category keywords dc:subject media:category itunes:category",
    "keywords": "tags itunes:keywords media:keywords",
    "language": "language dc:language",
    "ttl": "ttl",
    "aside": "source image textinput contributor",
    "rare": "abstract body xhtml:body",
}
_ROLES = {name: role for role, names in _SPELLINGS.items() for name in names.split()}
_TYPES = {"text": "text/plain", "html": "text/html", "xhtml": "application/xhtml+xml"}
_MAX_ATTRIBUTES = 50
_ENTITY_LIKE = re.compile(r"&(\w+);", re.ASCII)


class Unsure(Exception):
    """Only feedparser can say what this document means."""


def read(document: bytes, base: str) -> Feed:
    """Raises `etree.XMLSyntaxError` or `Unsure` for a document that needs feedparser."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    root = next(etree.fromstring(document, parser).iter("{*}rss", "{*}feed", "{*}RDF"), None)
    if root is None:
        raise Unsure
    kind = root.tag.rpartition("}")[2]
    language = "" if kind == "RDF" else root.get(_LANGUAGE, "")
    reader = _Reader(Feed(typed=kind == "feed", language=language))
    reader.channel(root, _base(root, base))
    return reader.feed


class _Reader:
    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self._roles: dict[str, str] = {}
        # These three are about the entry being read.
        self._depths: dict[str, int] = {}
        self._titled_at: int | None = None
        self._has_content = False

    def role(self, element: Element) -> str:
        tag = element.tag
        role = self._roles.get(tag)
        if role is None:
            namespace, _, name = tag.lower().lstrip("{").rpartition("}")
            prefix = _PREFIXES.get(namespace, element.prefix)
            role = self._roles[tag] = _ROLES.get(f"{prefix}:{name}" if prefix else name, "")
        return role

    def channel(self, parent: Element, outer_base: str) -> None:
        feed = self.feed
        for element in parent:
            role, base = self.role(element), _base(element, outer_base)
            if role == "entry":
                entry = Entry(id=element.get(_ABOUT, ""))
                self._depths, self._titled_at, self._has_content = {}, None, False
                self._fill(entry, element, base, 0)
                feed.entries.append(entry)
            elif role == "channel":
                self.channel(element, base)
            elif role == "title" and not feed.title.value:
                feed.title = _text(element, "text", base)
            elif role == "link":
                _add_link(feed, [], element, base)
            elif role in ("language", "ttl"):
                setattr(feed, role, _plain(element))
            elif role == "author":
                feed.authors.append(self._author(element))
            elif any(self.role(inner) == "entry" for inner in element.iterdescendants()):
                raise Unsure

    def _fill(self, entry: Entry, parent: Element, outer_base: str, depth: int) -> None:
        for element in parent:
            role = self.role(element)
            if not role and not len(element):
                continue
            base = _base(element, outer_base)
            if not role:
                self._fill(entry, element, base, depth + 1)
            elif role == "category":
                term = element.get("term") or element.get("text") or mend(_own_text(element))
                entry.categories.append(term or element.get("label", ""))
                self._fill(entry, element, base, depth + 1)
            elif role in ("id", "published", "updated", "original_link", "comments"):
                value = _plain(element)
                if self._prevails(role, depth):
                    setattr(entry, role, _resolve(base, value) if role == "comments" else value)
            elif role in ("title", "media title"):
                self._title(entry, _text(element, "text", base), role, depth)
            elif role == "link":
                _add_link(entry, entry.links, element, base)
            elif role in ("description", "summary", "content", "encoded"):
                self._body(entry, element, role, base, depth)
            elif role == "author":
                entry.authors.append(self._author(element))
            elif role == "enclosure":
                entry.links.append(_link(element, "enclosure", _address(element) or "", ""))
            elif role == "keywords":
                entry.categories += _plain(element).split(",")
            elif role in ("entry", "channel", "rare"):
                raise Unsure

    def _prevails(self, field: str, depth: int) -> bool:
        """The last value wins, unless it lies deeper than an earlier one."""
        if depth > self._depths.get(field, depth):
            return False
        self._depths[field] = depth
        return True

    def _title(self, entry: Entry, title: Text, role: str, depth: int) -> None:
        if (self._titled_at is None or depth < self._titled_at) and self._prevails("title", depth):
            entry.title = title
        if title.value and role == "title":
            self._titled_at = depth

    def _body(self, entry: Entry, element: Element, role: str, base: str, depth: int) -> None:
        is_content = role in ("content", "encoded")
        # Until there is content, a second summary counts as content.
        if is_content or (entry.summary is not None and not self._has_content):
            entry.contents.append(_text(element, "html" if role == "encoded" else "text", base))
            self._has_content = True
        elif self._prevails("summary", depth):
            entry.summary = _text(element, "html" if role == "description" else "text", base)

    def _author(self, element: Element) -> str:
        parts = {self.role(part): _plain(part) for part in element}
        return parts.get("name") or parts.get("email") or mend(_own_text(element))


def _base(element: Element, outer: str) -> str:
    own = element.get(_BASE)
    if own and len(outer + own) > MAX_URL:
        raise Unsure
    return _resolve(outer, own) if own else outer


def _own_text(element: Element) -> str:
    return (element.text or "").strip()


def _plain(element: Element) -> str:
    if len(element):
        raise Unsure
    return mend((element.text or "").strip())


def _text(element: Element, usual_type: str, base: str) -> Text:
    declared = element.get("type", usual_type).lower()
    media_type = _TYPES.get("text" if declared == "plain" else declared, declared)
    if media_type not in _TYPES.values() or element.get("mode") == "base64":
        raise Unsure
    value = element.text or ""
    if media_type == _TYPES["xhtml"]:
        value = escape(value, quote=False) + _markup(element)
    elif len(element):  # HTML that was not escaped
        if element[0].tag.endswith("div"):
            raise Unsure
        value, media_type = value + _markup(element), _TYPES["xhtml"]
    return Text(mend(value.strip()), media_type, base)


def _markup(parent: Element) -> str:
    """Write the children as HTML, which knows neither prefixes nor tags that close themselves."""
    pieces = []
    for element in parent:
        name = element.tag.rpartition("}")[2].lower()
        attributes = "".join(
            f' {key}="{escape(element.get(key))}"'
            for key in element.keys()[:_MAX_ATTRIBUTES]
            if "}" not in key
        )
        end = "" if name == "br" else f"</{name}>"
        text, tail = (escape(part or "", quote=False) for part in (element.text, element.tail))
        pieces.append(f"<{name}{attributes}>{text}{_markup(element)}{end}{tail}")
    return "".join(pieces)


def _address(element: Element) -> str | None:
    address: str | None = element.get("url", element.get("uri", element.get("href")))
    return address


def _link(element: Element, relation: str, url: str, usual_type: str) -> Link:
    return Link(relation, url, element.get("type", usual_type).lower(), element.get("length", ""))


def _add_link(owner: Entry | Feed, links: list[Link], element: Element, base: str) -> None:
    address = _address(element)
    relation = element.get("rel", "alternate").lower()
    if address is None:
        url = _ENTITY_LIKE.sub(r"&\1", _resolve(base, _plain(element)).replace("&amp;", "&"))
    else:
        url = _resolve(base, address) or base
    link = _link(element, relation, url, "text/html")
    links.append(link)
    if address is None or (relation == "alternate" and "html" in link.media_type):
        owner.link = url


def _resolve(base: str, url: str) -> str:
    if not url or url.startswith(("https://", "http://")):
        return url
    try:
        return urljoin(base, url)
    except ValueError:
        return ""
