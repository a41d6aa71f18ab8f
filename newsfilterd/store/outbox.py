"""What is to be delivered, and how each attempt went."""

from collections.abc import Iterable

from msgspec import Struct

from newsfilterd.store.connection import Connection, array


class Parcel(Struct, frozen=True):
    token: str
    channel: int
    item: int | None
    profile: str = ""
    payload: str = ""
    id: int = 0
    queued: float = 0.0
    attempts: int = 0
    not_before: float | None = None


class Outbox:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, parcels: Iterable[Parcel], now: float) -> None:
        self._db.write_many(
            """INSERT OR IGNORE INTO outbox (token, channel, item, profile, payload, queued)
               VALUES (?, ?, ?, ?, ?, ?)""",
            ((p.token, p.channel, p.item, p.profile, p.payload, now) for p in parcels),
        )

    def waiting(self, channel: int) -> list[Parcel]:
        rows = self._db.rows(
            """SELECT token, channel, item, profile, payload, id, queued, attempts, not_before
               FROM outbox WHERE state = 'waiting' AND channel = ? ORDER BY id""",
            channel,
        )
        return [Parcel(*row) for row in rows]

    def counts(self) -> dict[int, int]:
        """Return how much is waiting for each channel."""
        query = "SELECT channel, count(*) FROM outbox WHERE state = 'waiting' GROUP BY channel"
        return dict(self._db.rows(query))

    def next_try(self, channel: int) -> float | None:
        query = "SELECT min(not_before) FROM outbox WHERE state = 'waiting' AND channel = ?"
        time: float | None = self._db.value(query, channel)
        return time

    def record_attempt(self, parcels: Iterable[Parcel]) -> None:
        """On disk before anything is sent: after any crash, the next try knows to look first."""
        with self._db.transaction(durable=True):
            self._db.write(
                """UPDATE outbox SET attempts = attempts + 1
                   WHERE id IN (SELECT value FROM json_each(?))""",
                array(parcel.id for parcel in parcels),
            )

    def settle(self, results: Iterable[tuple[str, str | None, float | None, int]]) -> None:
        """Takes the new state, the problem, the time to try again, and the parcel's id."""
        query = "UPDATE outbox SET state = ?, problem = ?, not_before = ? WHERE id = ?"
        self._db.write_many(query, results)

    def bring_forward(self, seconds: float) -> None:
        query = "UPDATE outbox SET not_before = not_before - ? WHERE state = 'waiting'"
        self._db.write(query, seconds)

    def find(self, token: str) -> tuple[str, str] | None:
        query = "SELECT i.id, profile FROM outbox JOIN items i ON seq = item WHERE token = ?"
        return next(iter(self._db.rows(query, token)), None)
