"""The state of each source, sink and feedback channel: cursor, health and memory."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from msgspec import Struct, msgpack

from newsfilterd.api import Cursor
from newsfilterd.store.connection import Connection, array

Role: TypeAlias = Literal["source", "sink", "triage", "feedback", "profile"]


class Channel(Struct):
    id: int
    role: Role
    key: str
    name: str
    active: bool
    started: bool
    restored: float | None
    last_attempt: float | None
    last_success: float | None
    not_before: float | None
    failures: int
    failing_since: float | None
    error: str | None
    reported: bool


class Channels:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def get(self, channel: int) -> Channel:
        return Channel(*self._db.rows("SELECT * FROM channels WHERE id = ?", channel)[0])

    def active(self) -> list[Channel]:
        return [Channel(*row) for row in self._db.rows("SELECT * FROM channels WHERE active")]

    def failing(self) -> list[Channel]:
        rows = self._db.rows("SELECT * FROM channels WHERE active AND error IS NOT NULL")
        return [Channel(*row) for row in rows]

    def register(self, role: Role, keys: Mapping[str, str | None]) -> dict[str, int]:
        """Return the id for each name, given its key, or None where its plugin is broken."""
        ids: dict[str, int] = {}
        with self._db.transaction():
            query = "SELECT * FROM channels WHERE role = ? ORDER BY active"
            known = [Channel(*row) for row in self._db.rows(query, role)]
            by_key = {channel.key: channel for channel in known}
            claimed = set(keys.values())
            by_name = {channel.name: channel for channel in known if channel.key not in claimed}
            for name, key in keys.items():
                channel = by_key.get(key) if key else None
                # What waits for a sink follows it to a new address. A source at a new address
                # starts afresh, or ids that two feeds share would hide items.
                if channel is None and (key is None or role == "sink"):
                    channel = by_name.get(name)
                if channel is None:
                    insert = "INSERT INTO channels (role, key, name) VALUES (?, ?, ?) RETURNING id"
                    ids[name] = self._db.value(insert, role, key or name, name)
                    continue
                ids[name] = channel.id
                if (channel.name, channel.key, channel.active) != (name, key or channel.key, True):
                    update = "UPDATE channels SET name = ?, key = ?, active = 1 WHERE id = ?"
                    self._db.write(update, name, key or channel.key, channel.id)
        return ids

    def retire_all_but(self, ids: list[int]) -> None:
        """A source that comes back later counts as new, so that its backlog floods nobody."""
        self._db.write(
            """UPDATE channels SET active = 0, started = 0, failures = 0, error = NULL,
                   failing_since = NULL, not_before = NULL, reported = 0
               WHERE active AND id NOT IN (SELECT value FROM json_each(?))""",
            array(ids),
        )

    def succeeded(self, channel: int, now: float, not_before: float | None = None) -> None:
        self._db.write(
            """UPDATE channels SET last_attempt = ?1, last_success = ?1, not_before = ?2,
                   failures = 0, failing_since = NULL, error = NULL, reported = 0 WHERE id = ?3""",
            now,
            not_before,
            channel,
        )

    def failed(self, channel: int, now: float, error: str, not_before: float | None) -> None:
        self._db.write(
            """UPDATE channels SET last_attempt = ?1, error = ?2, not_before = ?3,
                   failures = failures + 1, failing_since = coalesce(failing_since, ?1)
               WHERE id = ?4""",
            now,
            error,
            not_before,
            channel,
        )

    def postpone(self, channel: int, until: float | None) -> None:
        self._db.write("UPDATE channels SET not_before = ? WHERE id = ?", until, channel)

    def bring_forward(self, seconds: float) -> None:
        self._db.write("UPDATE channels SET not_before = not_before - ?", seconds)

    def mark_started(self, channel: int) -> None:
        self._db.write("UPDATE channels SET started = 1, restored = NULL WHERE id = ?", channel)

    def mark_reported(self, channel: int) -> None:
        self._db.write("UPDATE channels SET reported = 1 WHERE id = ?", channel)

    def cursor(self, channel: int) -> Cursor:
        return _decode(self._db.value("SELECT value FROM cursors WHERE channel = ?", channel))

    def set_cursor(self, channel: int, cursor: Cursor) -> None:
        self._db.write(
            """INSERT INTO cursors VALUES (?1, ?2)
               ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2""",
            channel,
            msgpack.encode(cursor),
        )

    def recall(self, channel: int, key: str) -> Any:
        query = "SELECT value FROM memory WHERE channel = ? AND key = ?"
        return _decode(self._db.value(query, channel, key))

    def remember(self, channel: int, key: str, value: Any) -> None:
        with self._db.transaction(durable=True):
            self._db.write("DELETE FROM memory WHERE channel = ? AND key = ?", channel, key)
            if value is not None:
                blob = msgpack.encode(value)
                self._db.write("INSERT INTO memory VALUES (?, ?, ?)", channel, key, blob)


def _decode(blob: bytes | None) -> Any:
    return None if blob is None else msgpack.decode(blob)
