"""The keys by which an entry is known again. Ids, links, titles and dates all fail alone.

Keys are stored for ever: a change to how one is made delivers old entries again.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

_REMEMBERED = 500

Memo: TypeAlias = Mapping[str, str]
"""For the entries of the last document: a digest of title and body, and the entry's first key."""


class Traits(NamedTuple):
    id: str
    link: str
    title: str
    date: float | None
    body: str


def assign(
    entries: Sequence[Traits], home: str, memo: Memo
) -> tuple[list[tuple[str, ...]], dict[str, str]]:
    """Return each entry's keys, none for a copy of an earlier entry, and the next memo."""
    wordings = [digest(entry.title, entry.body) for entry in entries]
    candidates = [_candidates(e, w, _bare(home)) for e, w in zip(entries, wordings, strict=True)]
    uses = Counter(key for keys in set(candidates) for key in keys)
    own = {
        keys: tuple(key for key in keys if uses[key] == 1) or (digest(*keys),)
        for keys in candidates
    }
    assigned = [own.pop(keys, ()) for keys in candidates]

    shared = Counter(wordings)
    telling = {w: n for n, w in enumerate(wordings) if shared[w] == 1}
    # When most entries return word for word under other keys, the site was rebuilt or moved.
    # One that does so alone is a post that recurs.
    renamed = [w for w, n in telling.items() if w in memo and memo[w] not in assigned[n]]
    if len(renamed) > max(1, min(len(memo), len(telling)) / 2):
        for wording in renamed:
            assigned[telling[wording]] += (memo[wording],)
    return assigned, {w: assigned[n][0] for w, n in list(telling.items())[:_REMEMBERED]}


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def _candidates(entry: Traits, wording: str, home: str) -> tuple[str, ...]:
    link = _bare(entry.link)
    date = "" if entry.date is None else str(int(entry.date))
    keys = []
    if entry.id:
        keys.append(digest("id", _bare(entry.id)))
    elif link and (date or ("/" in link and link != home)):
        keys.append(digest("link", link, date))
    if entry.title and date:
        keys.append(digest("title", entry.title, date))
    keys.append(digest("content", link, wording))
    return tuple(keys)


def _bare(url: str) -> str:
    """Leave out what changes when a site moves to https or tidies its addresses."""
    if not url.startswith(("http://", "https://")):
        return url
    return url.partition("://")[2].removeprefix("www.").rstrip("/")
