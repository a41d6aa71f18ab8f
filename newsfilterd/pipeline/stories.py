"""Recognises the same article in several feeds. When in doubt, two items are two stories."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from newsfilterd import identity
from newsfilterd.api import Item
from newsfilterd.pipeline.retelling import Telling, decisive, same_words, words
from newsfilterd.pipeline.timing import DAY
from newsfilterd.store import Store
from newsfilterd.store.stories import Holder

_TRACKING = re.compile(
    r"(?i)(utm_\w*|mc_[ce]id|at_(medium|campaign)|ns_\w+|wt[._]\w+|pk_\w+|mtm_\w+|fbclid|gclid"
    r"|igshid|xtor|ref|ref_src|referrer|cmpid|ncid|ocid|smid|ito|partner|emc)(=|$)"
)
_SAME_NEWS = 7 * DAY
_REMEMBERED = 200
_LEAD_WORDS = 8
_BARE_WORDS = 40
"""With fewer words than this, an entry only points at an article, as in an aggregator."""


def link(store: Store, source: int, items: Mapping[int, Item]) -> None:
    """Join each of a source's new items to the story that it retells, if any."""
    keys = {seq: _keys(item) for seq, item in items.items()}
    pairs = [(key, seq) for seq, own in keys.items() for key in own.values()]
    store.stories.add_keys(pairs)
    sharing = store.stories.sharing(key for key, _ in pairs)

    @lru_cache(_REMEMBERED)
    def telling(seq: int) -> Telling:
        return Telling(store.items.load([seq])[seq])

    for seq, own in keys.items():
        holders = {kind: sharing[key] for kind, key in own.items()}
        others = {other for some in holders.values() for other in some if other.source != source}
        if not others:
            continue
        new, date = Telling(items[seq]), items[seq].published or items[seq].seen
        same_link = holders.get("link", [])
        linked = same_link if _once_per_feed(same_link) else []
        stock_text = not _once_per_feed(holders.get("lead", []))
        for other in sorted(others, reverse=True):
            same = other in linked and _same_article(new, telling(other.item))
            if not same and abs(other.date - date) <= _SAME_NEWS:
                same = same_words(new, telling(other.item), stock_text=stock_text)
            if same and store.stories.join(seq, other.item):
                break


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
        "title": " ".join(words(item.title)),
        "lead": " ".join(words(item.text[:120])[:_LEAD_WORDS]),
    }
    return {kind: identity.number(kind, value) for kind, value in found.items() if value}


def _once_per_feed(holders: Sequence[Holder]) -> bool:
    """A link or a text that one feed gives for several of its items marks no single article."""
    return len({holder.source for holder in holders}) == len(holders)


def _same_article(one: Telling, other: Telling) -> bool:
    """Whether two items with the same link are that page, rather than two views on it."""
    titles = set(one.title), set(other.title)
    figures = set(decisive(one.title)), set(decisive(other.title))
    if figures[0] - figures[1] and figures[1] - figures[0]:
        return False
    if 2 * len(titles[0] & titles[1]) > min(map(len, titles)):
        return True
    address = urlsplit(one.item.url or "")
    specific = re.search(r"\d{3}|\w[-_/]\w+[-_/]\w|=", f"{address.path}?{address.query}")
    return min(len(one.text), len(other.text)) < _BARE_WORDS and specific is not None
