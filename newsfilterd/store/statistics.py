"""The counts behind `report`. Each item counts once, however many profiles decided on it."""

from typing import NamedTuple

from msgspec import Struct

from newsfilterd.store.connection import Connection

SLOT = 900
"""Every time zone's days start on a quarter of an hour."""


class Counts(Struct):
    new: int = 0
    """Backlog is no news, and counts only if the user liked it."""
    chosen: int = 0
    suggested: int = 0
    repeats: int = 0
    """Not delivered because the story had come already."""
    liked: int = 0
    """Of the delivered items, as is `disliked`."""
    disliked: int = 0
    rescued: int = 0
    """Liked, though the filter had rejected it."""

    @property
    def delivered(self) -> int:
        return self.chosen + self.suggested

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(getattr(self, n) + getattr(other, n) for n in self.__struct_fields__))


class Totals(NamedTuple):
    by_slot: dict[int, Counts]
    by_source: dict[int, Counts]


class SourceFacts(NamedTuple):
    publisher: str
    first_item: float | None
    last_item: float | None
    is_failing: bool
    was_polled: bool


_ITEMS = """
    SELECT item,
           max(accepted_at IS NOT NULL AND NOT requested AND reason != 'explore') AS chosen,
           max(accepted_at IS NOT NULL AND NOT requested) AS delivered,
           min(reason = 'duplicate') AS repeat,
           min(reason = 'backlog') AS backlog
    FROM decisions WHERE item >= ?1 AND (?3 IS NULL OR profile = ?3) GROUP BY item"""
_VOTES = """
    SELECT item, max(kind = 'more') AS liked FROM votes
    WHERE item >= ?1 AND (?3 IS NULL OR profile = ?3) GROUP BY item"""
_SUMS = """count(*), sum(chosen), sum(delivered AND NOT chosen), sum(repeat AND NOT delivered),
           sum(delivered AND liked IS 1), sum(delivered AND liked IS 0),
           sum(NOT delivered AND liked IS 1)"""


class Statistics:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def totals(self, since: float, until: float, profile: str | None) -> Totals:
        """Count the items that were first seen in that time."""
        first = self._db.value("SELECT min(+seq) FROM items WHERE seen >= ?", since)
        rows = self._db.rows(
            f"""WITH fates AS MATERIALIZED (
                    SELECT CAST(seen / {SLOT} AS INTEGER) AS slot, source,
                           chosen, delivered, repeat, liked
                    FROM ({_ITEMS}) d CROSS JOIN items ON seq = d.item
                    LEFT JOIN ({_VOTES}) v USING (item)
                    WHERE seen >= ?2 AND seen < ?4 AND source IS NOT NULL
                        AND (NOT backlog OR liked IS 1))
                SELECT 0, slot, {_SUMS} FROM fates GROUP BY slot
                UNION ALL SELECT 1, source, {_SUMS} FROM fates GROUP BY source""",
            first,
            since,
            profile,
            until,
        )
        totals = Totals({}, {})
        for which, key, *counts in rows:
            totals[which][key] = Counts(*counts)
        return totals

    def sources(self) -> dict[int, SourceFacts]:
        rows = self._db.rows(
            """SELECT channels.id, coalesce(publisher, ''), first_seen, seen,
                      error IS NOT NULL, last_attempt IS NOT NULL
               FROM channels
               LEFT JOIN (SELECT source, min(seen) AS first_seen, max(seq) AS latest
                          FROM items GROUP BY source) l ON l.source = channels.id
               LEFT JOIN items ON seq = latest WHERE role = 'source'"""
        )
        return {row[0]: SourceFacts(*row[1:]) for row in rows}
