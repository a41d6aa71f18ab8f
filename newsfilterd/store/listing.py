"""Looking back: the list of decisions, and the full-text index behind `--search`."""

import re
from typing import Any

from newsfilterd.rules import UNSPACED
from newsfilterd.store.connection import Connection

_INDEX_STEP = 5000


class Listing:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def decisions(
        self,
        *,
        profile: str | None = None,
        accepted: bool | None = None,
        search: str | None = None,
        limit: int = 0,
    ) -> list[dict[str, Any]]:
        """Return a record for each item and profile, newest first; a `limit` of 0 means all."""
        tables, order = "decisions d", "d.item"
        conditions: list[tuple[str, object]] = []
        if profile is not None:
            # The + keeps SQLite on the primary key, which is already in the order wanted.
            conditions.append(("+d.profile = ?", profile))
        if accepted is not None:
            conditions.append(("(d.accepted_at IS NOT NULL) = ?", accepted))
        if search is not None:
            self.index()
            phrases = [a or b for a, b in re.findall(r'"([^"]+)"|([^\s"]+)', search)]
            # The index cannot see where words end in these scripts, so the text is read through.
            for phrase in filter(UNSPACED.search, phrases):
                text = "i.title || coalesce((SELECT text FROM contents WHERE item = seq), '')"
                conditions.append((f"instr({text}, ?)", phrase))
            words = [phrase for phrase in phrases if not UNSPACED.search(phrase)]
            if words or not phrases:
                tables, order = (
                    "search CROSS JOIN decisions d ON item = search.rowid",
                    "search.rowid",
                )
                conditions.append(("search MATCH ?", " ".join(map(_quoted, words)) or '""'))
        return self._db.records(
            f"""SELECT i.id, d.profile, coalesce(channels.name, '') AS source, i.title, i.url,
                    i.published, d.accepted_at IS NOT NULL AS accepted, d.reason, d.score,
                    coalesce((SELECT topic FROM corrections c
                              WHERE c.item = d.item AND c.profile = d.profile), d.topic) AS topic,
                    (SELECT kind FROM votes v
                     WHERE v.item = d.item AND v.profile = d.profile) AS feedback,
                    i.publisher, i.seen, d.waiting
                FROM {tables} CROSS JOIN items i ON seq = d.item
                LEFT JOIN channels ON channels.id = i.source
                WHERE {" AND ".join(sql for sql, _ in conditions) or "1"}
                ORDER BY {order} DESC LIMIT ?""",
            *(parameter for _, parameter in conditions),
            limit or -1,
        )

    def index(self, tolerated: int = 0) -> None:
        """Index the new items, unless there are no more of them than `tolerated`.

        Indexing in bulk is cheaper, and keeps the cost out of the way of deliveries.
        """
        last = self._db.value("SELECT max(seq) FROM items") or 0
        while last - self._db.get("indexed", 0) > tolerated:
            with self._db.transaction():
                done = self._db.get("indexed", 0)
                end = max(done, min(done + _INDEX_STEP, last))
                self._db.write(
                    """INSERT INTO search (rowid, title, text)
                       SELECT seq, title, text FROM items JOIN contents ON item = seq
                       WHERE seq > ? AND seq <= ?""",
                    done,
                    end,
                )
                self._db.put("indexed", end)


def _quoted(phrase: str) -> str:
    """Nothing that the user types is query syntax, but for a * at the end of a word."""
    return f'"{phrase}"' + "*" * phrase.endswith("*")
