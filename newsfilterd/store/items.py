"""Items: their identity, their text and their analysed terms. All are known by their `seq`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import msgpack
from msgspec.structs import replace

from newsfilterd.api import Item
from newsfilterd.store.connection import Connection, array

_BRIEF_TEXT = 2000
_decode_details = msgpack.Decoder(Item).decode


class Items:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def position(self) -> int:
        """How far the stream has come."""
        return self._db.value("SELECT max(seq) FROM items") or 0

    def last_from_source(self) -> int:
        query = "SELECT seq FROM items WHERE source IS NOT NULL ORDER BY seq DESC LIMIT 1"
        return self._db.value(query) or 0

    def first_since(self, time: float) -> int:
        """Return the first place in the stream from which on items were seen after `time`."""
        # Not the one seen first: a slow source's items are stored after those of quicker ones.
        query = "SELECT min(seq) FROM items INDEXED BY items_by_seen WHERE seen >= ?"
        return self._db.value(query, time) or self.position() + 1

    def latest(self, count: int) -> list[int]:
        """Return the last items of the stream that still have their text, oldest first."""
        query = """SELECT item FROM contents JOIN items ON seq = item
                   WHERE source IS NOT NULL ORDER BY item DESC LIMIT ?"""
        return self._db.column(query, count)[::-1]

    def find(self, ids: Iterable[str]) -> dict[str, int]:
        query = "SELECT id, seq FROM items WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._db.rows(query, array(ids)))

    def ids(self, seqs: Iterable[int]) -> dict[int, str]:
        query = "SELECT seq, id FROM items WHERE seq IN (SELECT value FROM json_each(?))"
        return dict(self._db.rows(query, array(seqs)))

    def sizes(self, seqs: Iterable[int]) -> dict[int, int]:
        """Return the size of each raw mail."""
        query = """SELECT item, length(raw) FROM originals
                   WHERE item IN (SELECT value FROM json_each(?))"""
        return dict(self._db.rows(query, array(seqs)))

    def starting_with(self, prefix: str) -> list[int]:
        query = "SELECT seq FROM items WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2"
        return self._db.column(query, prefix)

    def private(self, seqs: Iterable[int]) -> set[int]:
        query = "SELECT seq FROM items WHERE private AND seq IN (SELECT value FROM json_each(?))"
        return set(self._db.column(query, array(seqs)))

    def known_keys(self, hashes: Iterable[int]) -> set[int]:
        query = "SELECT hash FROM seen_keys WHERE hash IN (SELECT value FROM json_each(?))"
        return set(self._db.column(query, array(hashes)))

    def add_keys(self, hashes: Iterable[int]) -> None:
        query = "INSERT OR IGNORE INTO seen_keys SELECT value FROM json_each(?)"
        self._db.write(query, array(hashes))

    def add(self, items: Sequence[Item], source: int | None, *, private: bool) -> list[int]:
        """Store the items whose id is new, and return the `seq` of each that was given."""
        with self._db.transaction():
            seqs = self.find(item.id for item in items)
            fresh = {item.id: item for item in items if item.id not in seqs}
            rows = list(enumerate(fresh.values(), self.position() + 1))
            self._db.write_many(
                "INSERT INTO items VALUES (?, ?, ?, ?, NULL, ?, ?, ?, ?, ?)",
                (
                    (seq, i.id, source, private, i.title, i.url, i.publisher, i.published, i.seen)
                    for seq, i in rows
                ),
            )
            self._db.write_many(
                "INSERT INTO contents VALUES (?, ?, ?)",
                ((seq, _details(item), item.text) for seq, item in rows),
            )
            self._db.write_many(
                "INSERT INTO originals VALUES (?, ?, ?)",
                (
                    (seq, i.mail.raw if i.mail else b"", i.html)
                    for seq, i in rows
                    if i.html or i.mail
                ),
            )
        seqs.update((item.id, seq) for seq, item in rows)
        return [seqs[item.id] for item in items]

    def load(
        self, seqs: Iterable[int], extent: Literal["brief", "text", "whole"] = "text"
    ) -> dict[int, Item]:
        """Only "whole" has the HTML and the raw mail; "brief" has only the start of the text."""
        text = f"substr(text, 1, {_BRIEF_TEXT})" if extent == "brief" else "text"
        rows = self._db.rows(
            f"""SELECT seq, i.id, name, title, url, publisher, published, seen, details, {text},
                    html, raw
                FROM items i LEFT JOIN channels ON channels.id = source
                LEFT JOIN contents c ON c.item = seq
                LEFT JOIN originals o ON ? AND o.item = seq
                WHERE seq IN (SELECT value FROM json_each(?))""",
            extent == "whole",
            array(seqs),
        )
        items = {}
        for seq, id, name, title, url, publisher, published, seen, details, text, html, raw in rows:
            item = items[seq] = _decode_details(details) if details else Item()
            item.id, item.source, item.title, item.url = id, name or "", title, url
            item.publisher, item.published, item.seen = publisher, published, seen
            item.text, item.html = text or "", html or ""
            if item.mail and raw:
                item.mail = replace(item.mail, raw=raw)
        return items

    def terms(self, seqs: Iterable[int]) -> list[tuple[int, str, bool, bytes | None]]:
        """Return each item's seq, id, whether it came from a source, and its terms if known."""
        return self._db.rows(
            """SELECT seq, id, source IS NOT NULL, packed FROM items LEFT JOIN terms ON item = seq
               WHERE seq IN (SELECT value FROM json_each(?))""",
            array(seqs),
        )

    def set_terms(self, packed: Mapping[int, bytes]) -> None:
        self._db.write_many("REPLACE INTO terms VALUES (?, ?)", packed.items())

    def forget_terms(self) -> None:
        self._db.write("DELETE FROM terms")


def _details(item: Item) -> bytes:
    """All that has no column of its own. Of the keys, a mail's are needed to find it again."""
    mail = item.mail and replace(item.mail, raw=b"")
    bare = replace(item, id="", source="", title="", url=None, publisher="", text="", html="")
    return msgpack.encode(replace(bare, mail=mail, keys=item.keys if mail else ()))
