"""Tidies entries into items, in the same way whichever parser read them."""

import re
from collections.abc import Iterable
from html import unescape
from typing import NamedTuple

from newsfilterd.api import Enclosure, Item
from newsfilterd.api.markup import clean_text, html_to_text, one_line, web_url
from newsfilterd_plugins.sources.feed import dates, identity
from newsfilterd_plugins.sources.feed.entries import Entry, Feed, Text

MAX_TITLE = 1_000
MAX_LIST = 50  # authors, categories or enclosures of one entry
_MAX_NAME = 200

_ENTITY = re.compile(r"&#?\w{1,10};")
_MARKUP = re.compile(
    r"(?i)</[a-z]\w*>|&#?\w{1,10};|<(?:[bh]r|p|li|img|div|a|iframe|video|audio)[\s/>]"
)
# Far narrower, since titles speak of <div> and Vec<T>.
_TITLE_MARKUP = re.compile(r"(?i)</(?:a|b|cite|code|em|font|i|p|span|strong|sub|sup|u)>|<br ?/>")
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+")


class Harvest(NamedTuple):
    items: list[Item]
    memo: dict[str, str]
    warnings: list[str]


def harvest(feed: Feed, base: str, now: float, memo: identity.Memo) -> Harvest:
    publisher = feed_title(feed)
    language = one_line(feed.language[:35]).replace("_", "-").lower()
    # The one who edits an RSS feed need not have written its items.
    author = _people(feed.authors) if feed.typed else ""
    items, traits = [], []
    for entry in feed.entries:
        body = _fullest(entry, feed.typed)
        item = _item(entry, body, base, feed.typed)
        if not (item.title or item.url or item.html or item.text or item.enclosures):
            continue
        # Each parser writes XHTML out in its own way, and keys must not depend on the parser.
        words = html_to_text(body.value) if "xhtml" in body.media_type else body.value
        words += "".join(one.url for one in item.enclosures)
        if item.published is not None and not dates.is_plausible(item.published, now):
            item.published = None
        traits.append(identity.Traits(entry.id, item.url or "", item.title, item.published, words))
        item.author = item.author or author
        item.publisher, item.language = publisher, language
        items.append(item)

    keys, next_memo = identity.assign(traits, feed.link, memo)
    for item, own in zip(items, keys, strict=True):
        item.keys = own
    distinct = [item for item in items if item.keys]
    passed_over = {
        "with no title, link or text": len(feed.entries) - len(items),
        "listed twice": len(items) - len(distinct),
    }
    warnings = [
        f"passed over {count} {'entry' if count == 1 else 'entries'} {why}"
        for why, count in passed_over.items()
        if count
    ]
    return Harvest(distinct, next_memo, warnings)


def feed_title(feed: Feed) -> str:
    return _title(feed.title, feed.typed)[:_MAX_NAME]


def _item(entry: Entry, body: Text, base: str, typed: bool) -> Item:
    url = _first_url(_addresses(entry), base)
    published = dates.instant(entry.published)
    item = Item(
        title=_title(entry.title, typed),
        url=url,
        published=dates.instant(entry.updated) if published is None else published,
        author=_people(entry.authors),
        categories=_distinct(map(_name, entry.categories)),
        enclosures=_enclosures(entry, base),
        comments_url=_first_url(_discussions(entry), base),
    )
    if body.value and _is_html(body, typed):
        item.html = body.value
        item.base_url = (body.base != base and web_url(body.base)) or url or web_url(base)
    else:
        item.text = clean_text(body.value)
    return item


def _fullest(entry: Entry, typed: bool) -> Text:
    """Return the longest text, but of two versions of the same words the one with markup."""
    texts = [t for t in (*entry.contents, entry.summary) if t and _is_textual(t)]
    return max(texts, key=lambda t: len(t.value) * (1 + _is_html(t, typed)), default=Text())


def _addresses(entry: Entry) -> Iterable[str]:
    yield entry.original_link
    yield entry.link
    yield from (link.url for link in entry.links if link.relation == "alternate")
    if entry.id.startswith(("http://", "https://", "/")):
        yield entry.id


def _discussions(entry: Entry) -> Iterable[str]:
    if not entry.comments.isdecimal():  # some give the number of comments
        yield entry.comments
    for link in entry.links:
        if link.relation == "replies" and link.media_type == "text/html":
            yield link.url


def _first_url(candidates: Iterable[str], base: str) -> str | None:
    return next(filter(None, (web_url(one, base) for one in candidates if one)), None)


def _enclosures(entry: Entry, base: str) -> tuple[Enclosure, ...]:
    found = {}
    for link in entry.links:
        if link.relation == "enclosure" and (url := web_url(link.url, base)):
            size = link.size.strip()
            known = size.isdecimal() and len(size) < 16 and int(size)
            found[url] = Enclosure(url, one_line(link.media_type[:100]), known or None)
    return tuple(found.values())[:MAX_LIST]


def _is_textual(text: Text) -> bool:
    return text.media_type.startswith("text/") or "html" in text.media_type


def _is_html(text: Text, typed: bool) -> bool:
    return "html" in text.media_type if typed else bool(_MARKUP.search(text.value))


def _title(title: Text, typed: bool) -> str:
    value = title.value[: 10 * MAX_TITLE]
    if ("html" if typed else "xhtml") in title.media_type:
        value = html_to_text(value)
    elif not typed:
        value = html_to_text(value) if _TITLE_MARKUP.search(value) else _unescaped(value)
    return one_line(value)[:MAX_TITLE]


def _unescaped(text: str) -> str:
    """Unlike `html.unescape`, leave "R&D&copy" alone."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text


def _name(text: str) -> str:
    return one_line(_unescaped(text[:_MAX_NAME]))


def _people(authors: list[str]) -> str:
    return ", ".join(_distinct(map(_person, authors)))


def _person(author: str) -> str:
    """Take the name from "ann@example.org (Ann)" and "Ann <ann@example.org>"."""
    name = _name(author)
    if "@" in name and (address := _ADDRESS.search(name)):
        rest = name.replace(address[0], "").replace("()", "").replace("<>", "").strip()
        return one_line(rest.removeprefix("(").removesuffix(")")) or address[0]
    return name


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))[:MAX_LIST]
