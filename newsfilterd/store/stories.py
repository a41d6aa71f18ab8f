"""Which items are the same story. A story is known by the `seq` of its first item."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from newsfilterd.store.connection import Connection, array

_MOST_CANDIDATES = 20


class Holder(NamedTuple):
    item: int
    source: int
    date: float


class Stories:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add_keys(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Takes pairs of a hash and an item."""
        self._db.write(
            """INSERT OR IGNORE INTO story_keys
               SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)""",
            array(pairs),
        )

    def sharing(self, hashes: Iterable[int]) -> dict[int, list[Holder]]:
        """Return for each hash the latest items that have it."""
        found = defaultdict(list)
        for hash, *holder in self._db.rows(
            """SELECT value, seq, source, coalesce(published, seen)
               FROM json_each(?) CROSS JOIN items WHERE seq IN (
                   SELECT item FROM story_keys WHERE hash = value ORDER BY item DESC LIMIT ?)""",
            array(set(hashes)),
            _MOST_CANDIDATES,
        ):
            found[hash].append(Holder(*holder))
        return found

    def join(self, item: int, twin: int) -> bool:
        """Fails if the story has an item of the same source: a feed's entries are distinct."""
        story = self._db.value("SELECT coalesce(story, seq) FROM items WHERE seq = ?", twin)
        joined = self._db.column(
            """UPDATE items AS new SET story = ?1 WHERE seq = ?2 AND NOT EXISTS (
                   SELECT 1 FROM items WHERE (seq = ?1 OR story = ?1) AND source = new.source)
               RETURNING 1""",
            story,
            item,
        )
        return bool(joined)

    def twins(self, items: Iterable[int]) -> dict[int, list[int]]:
        """Return the other items of the same story, for those that have any."""
        found = defaultdict(list)
        for item, twin in self._db.rows(
            """SELECT i.seq, t.seq FROM items i JOIN items t
                   ON t.seq = i.story OR t.story = coalesce(i.story, i.seq)
               WHERE i.seq IN (SELECT value FROM json_each(?)) AND t.seq != i.seq""",
            array(items),
        ):
            found[item].append(twin)
        return dict(found)
