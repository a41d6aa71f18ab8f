"""Recognises the same article in several feeds. When in doubt, two items are two stories."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from newsfilterd import identity
from newsfilterd.api import Item
from newsfilterd.rules import UNSPACED
from newsfilterd.store import Store

_WORD = re.compile(rf"{UNSPACED.pattern}|[^\W{UNSPACED.pattern[1:-1]}]+")
_TRACKING = re.compile(
    r"(?i)(utm_\w*|mc_[ce]id|at_(medium|campaign)|ns_\w+|wt[._]\w+|pk_\w+|mtm_\w+|fbclid|gclid"
    r"|igshid|xtor|ref|ref_src|referrer|cmpid|ncid|ocid|smid|ito|partner|emc)(=|$)"
)
_COMPARED_TEXT = 1500
_LEAD_WORDS = 8
_TELLING_WORDS = 12
"""With fewer words than this, a text proves nothing."""
_BARE_WORDS = 40
"""With fewer words than this, an entry only points at an article, as in an aggregator."""
_SAME_NEWS = 7 * 86400


def link(store: Store, source: int, items: Mapping[int, Item]) -> None:
    """Join each of a source's new items to the story that it retells, if any."""
    keys = {seq: _keys(item) for seq, item in items.items()}
    pairs = [(key, seq) for seq, own in keys.items() for key in own.values()]
    store.stories.add_keys(pairs)
    sharing = store.stories.sharing(key for key, _ in pairs)
    for seq, own in keys.items():
        for kind, key in own.items():
            others = [other for other, origin in sharing[key] if origin != source]
            if not others:
                continue
            by_link = kind == "link" and _names_one_article(sharing[key])
            for other, twin in store.items.load(others, "brief").items():
                if (by_link and _same_article(items[seq], twin)) or _same_words(items[seq], twin):
                    store.stories.join(seq, other)


def canonical(url: str) -> str | None:
    """Return the address without what differs between links to one page; None for a home page."""
    parts = urlsplit(url)
    query = "&".join(sorted(p for p in parts.query.split("&") if p and not _TRACKING.match(p)))
    fragment = "" if _TRACKING.match(parts.fragment) else parts.fragment
    path = parts.path.rstrip("/")
    if not (path or query):
        return None
    return f"{parts.netloc.lower().removeprefix('www.')}{path}?{query}#{fragment}"


def _keys(item: Item) -> dict[str, int]:
    """Items that share a key are worth comparing."""
    found = {
        "link": item.url and canonical(item.url),
        "title": " ".join(_words(item.title)),
        "lead": " ".join(_words(item.text[:200])[:_LEAD_WORDS]),
    }
    return {kind: identity.number(kind, value) for kind, value in found.items() if value}


def _names_one_article(holders: Sequence[tuple[int, int]]) -> bool:
    """A link that one feed gives for several of its items leads to no single article."""
    return len({source for _, source in holders}) == len(holders)


def _same_article(one: Item, other: Item) -> bool:
    """Whether two items with the same link are that page, rather than two views on it."""
    titles = set(_words(one.title)), set(_words(other.title))
    numbers = _numbers(titles[0]), _numbers(titles[1])
    if numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        return False
    if 2 * len(titles[0] & titles[1]) > min(map(len, titles)):
        return True
    lengths = sorted(len(_words(item.text[:_COMPARED_TEXT])) for item in (one, other))
    address = urlsplit(one.url or "")
    specific = re.search(r"\d{3}|\w+[-_/]\w+[-_/]\w+|=", f"{address.path}?{address.query}")
    return lengths[0] < _BARE_WORDS and specific is not None


def _same_words(one: Item, other: Item) -> bool:
    """A title may gain words, such as a site's name, but one changed word may be the whole news."""
    if abs((one.published or one.seen) - (other.published or other.seen)) > _SAME_NEWS:
        return False
    short, long = sorted((_words(one.title), _words(other.title)), key=len)
    if 2 * len(short) < len(long) or short not in (long[: len(short)], long[-len(short) :]):
        return False
    if _numbers(set(short)) != _numbers(set(long)):
        return False
    teaser, full = sorted((_words(i.text[:_COMPARED_TEXT]) for i in (one, other)), key=len)
    if len(teaser) < _TELLING_WORDS:
        return False
    texts = set(teaser), set(full[: len(teaser)])
    differing = texts[0] ^ texts[1]
    return not _numbers(differing) and len(differing) <= 0.15 * len(texts[0] | texts[1])


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _numbers(words: set[str]) -> set[str]:
    return {word for word in words if any(map(str.isdigit, word))}
