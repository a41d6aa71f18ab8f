"""What awaits a decision, and what each profile decided."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

from newsfilterd.store.connection import Connection, array

Reason: TypeAlias = Literal["classifier", "rule", "explore", "backlog", "duplicate"]

_UNJUDGED = "NOT EXISTS (SELECT 1 FROM votes v WHERE v.item = d.item AND v.profile = d.profile)"


def scorer_key(profile: str) -> str:
    """Where `meta` holds a profile's classifier, and the first item that it scored."""
    return f"scorer {profile}"


class Decision(Struct):
    item: int
    profile: str
    reason: Reason
    score: float
    accepted_at: float | None = None
    topic: str | None = None
    note: str = ""
    waiting: bool = False
    requested: bool = False

    @property
    def accepted(self) -> bool:
        return self.accepted_at is not None

    @property
    def chosen(self) -> bool:
        """It was delivered on the classifier's word."""
        return self.accepted and self.reason == "classifier" and not self.requested


class Arrivals:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, items: Sequence[tuple[int, bool]], profile: str) -> None:
        """Takes each item with whether it is backlog. None is decided twice."""
        self._db.write(
            """INSERT OR IGNORE INTO arrivals
               SELECT json_extract(value, '$[0]') AS seq, ?2, json_extract(value, '$[1]')
               FROM json_each(?1)
               WHERE NOT EXISTS (SELECT 1 FROM decisions WHERE item = seq AND profile = ?2)""",
            array(items),
            profile,
        )

    def count(self) -> int:
        return int(self._db.value("SELECT count(DISTINCT item) FROM arrivals"))

    def following(
        self, after: int, count: int, profiles: Iterable[str]
    ) -> list[tuple[int, str, bool]]:
        """Return item, profile and backlog, for the next `count` items of these profiles."""
        theirs = "+profile IN (SELECT value FROM json_each(?3))"
        return self._db.rows(
            f"""SELECT item, profile, backlog FROM arrivals WHERE {theirs} AND item IN (
                    SELECT DISTINCT item FROM arrivals WHERE item > ?1 AND {theirs}
                    ORDER BY item LIMIT ?2)
                ORDER BY item""",
            after,
            count,
            array(profiles),
        )

    def take(self, items: Iterable[int], profile: str) -> set[int]:
        """Remove these arrivals, and return the items of those that were still there."""
        query = """DELETE FROM arrivals
                   WHERE item IN (SELECT value FROM json_each(?)) AND profile = ? RETURNING item"""
        return set(self._db.column(query, array(items), profile))

    def keep_only(self, profiles: Iterable[str]) -> None:
        query = "DELETE FROM arrivals WHERE profile NOT IN (SELECT value FROM json_each(?))"
        self._db.write(query, array(profiles))

    def add_triage(self, channel: int, locations: Iterable[tuple[int, str]]) -> None:
        rows = ((item, channel, location) for item, location in locations)
        self._db.write_many("INSERT OR IGNORE INTO triage VALUES (?, ?, ?)", rows)

    def has_triage(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM triage LIMIT 1"))

    def take_triage(self) -> list[tuple[int, int, str]]:
        """Remove and return item, channel and location of the mail that is fully decided."""
        return self._db.rows(
            """DELETE FROM triage WHERE item NOT IN (SELECT item FROM arrivals)
               RETURNING item, channel, location"""
        )


class Decisions:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def save(self, decisions: Iterable[Decision]) -> None:
        query = "REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.write_many(query, map(astuple, decisions))

    def about(self, items: Iterable[int], profile: str | None = None) -> list[Decision]:
        where = "item IN (SELECT value FROM json_each(?))"
        if profile is None:
            return self._select(where, array(items))
        return self._select(f"{where} AND profile = ?", array(items), profile)

    def note_scorer(self, profile: str, classifier: str, first: int) -> None:
        """Record that this classifier scores the profile's items, from `first` on if it is new."""
        scorer = self._db.get(scorer_key(profile))
        if scorer is None or scorer[0] != classifier:
            self._db.put(scorer_key(profile), (classifier, first if scorer else 0))

    def first_scored_by(self, profile: str, classifier: str) -> float:
        """Return the item from which on the profile's scores are this classifier's."""
        scorer, first = self._db.get(scorer_key(profile), (classifier, 0))
        return float(first) if scorer == classifier else math.inf

    def waiting(self, profile: str) -> list[Decision]:
        return self._select("waiting AND profile = ? ORDER BY score DESC, item DESC", profile)

    def accepted_since(self, profile: str, time: float) -> list[Decision]:
        return self._select("profile = ? AND accepted_at > ?", profile, time)

    def count_accepted(self, profile: str, since: float) -> int:
        query = "SELECT count(*) FROM decisions WHERE profile = ? AND accepted_at > ?"
        return int(self._db.value(query, profile, since))

    def last_accepted(self, profile: str) -> float | None:
        query = """SELECT max(accepted_at) FROM decisions
                   WHERE profile = ? AND accepted_at IS NOT NULL"""
        time: float | None = self._db.value(query, profile)
        return time

    def unjudged(self, profile: str, limit: int) -> list[Decision]:
        """Return the latest deliveries that have no vote and still have text, oldest first."""
        return self._select(
            f"""profile = ? AND accepted_at IS NOT NULL AND {_UNJUDGED}
                AND EXISTS (SELECT 1 FROM contents c WHERE c.item = d.item)
                ORDER BY accepted_at DESC, item DESC LIMIT ?""",
            profile,
            limit,
        )[::-1]

    def latest_items(self, profile: str, after: int, limit: int) -> list[int]:
        query = "SELECT item FROM decisions WHERE item > ? AND profile = ? ORDER BY 1 DESC LIMIT ?"
        return self._db.column(query, after, profile, limit)[::-1]

    def rejects(self, profile: str, reason: Reason, first: int) -> list[tuple[Decision, int]]:
        """Return the unjudged rejects from item `first` on, best first, each with its source."""
        rows = self._db.rows(
            f"""SELECT d.*, source FROM decisions d JOIN items ON seq = item
                WHERE item >= ? AND profile = ? AND reason = ? AND accepted_at IS NULL
                    AND NOT waiting AND {_UNJUDGED}
                ORDER BY score DESC, item DESC""",
            first,
            profile,
            reason,
        )
        return [(Decision(*row[:-1]), row[-1]) for row in rows]

    def count_rejected(self, profiles: Iterable[str], first: int) -> int:
        return int(
            self._db.value(
                """SELECT count(*) FROM (
                       SELECT item FROM decisions
                       WHERE item >= ? AND profile IN (SELECT value FROM json_each(?))
                       GROUP BY item HAVING max(accepted_at) IS NULL)""",
                first,
                array(profiles),
            )
        )

    def _select(self, where: str, *parameters: object) -> list[Decision]:
        rows = self._db.rows(f"SELECT * FROM decisions d WHERE {where}", *parameters)
        return [Decision(*row) for row in rows]
