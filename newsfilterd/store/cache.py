"""Models and stream statistics, each with a stamp that says what it was made from."""

from newsfilterd.store.connection import Connection, array


class Cache:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def stamp(self, key: str) -> str | None:
        stamp: str | None = self._db.value("SELECT stamp FROM cache WHERE key = ?", key)
        return stamp

    def get(self, key: str) -> tuple[str, bytes] | None:
        return next(iter(self._db.rows("SELECT stamp, value FROM cache WHERE key = ?", key)), None)

    def put(self, key: str, stamp: str, value: bytes) -> None:
        with self._db.transaction(), self._db.utils() as db:
            db.table("cache").insert({"key": key, "stamp": stamp, "value": value}, replace=True)

    def keep_only(self, keys: list[str]) -> None:
        query = "DELETE FROM cache WHERE key NOT IN (SELECT value FROM json_each(?))"
        self._db.write(query, array(keys))
