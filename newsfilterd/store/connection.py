"""One SQLite connection, which a program's threads take turns to use."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import json, msgpack
from sqlite_utils import Database

from newsfilterd.api import NewsfilterdError
from newsfilterd.store.migrations import FORMAT, migrations

BUSY_TIMEOUT = 15

_DAMAGED = "put a backup in its place with `newsfilterd restore FILE`"
_ADVICE = {
    sqlite3.SQLITE_BUSY: "close the program that holds it; nothing is lost",
    sqlite3.SQLITE_FULL: "free some disk space; nothing is lost",
    sqlite3.SQLITE_IOERR: "check the disk and its free space; nothing is lost",
    sqlite3.SQLITE_CANTOPEN: "check that you may write to its folder",
    sqlite3.SQLITE_READONLY: "check that you may write to it and to its folder",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class StoreError(NewsfilterdError):
    """The database cannot be used just now. No plugin is to blame."""


class DamagedStore(StoreError):
    pass


def array(values: Iterable[Any]) -> str:
    """Make one parameter of any number of values, for `IN (SELECT value FROM json_each(?))`."""
    return json.encode(list(values)).decode()


class Connection:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            self._sqlite = sqlite3.connect(
                path, timeout=BUSY_TIMEOUT, isolation_level=None, check_same_thread=False
            )
            self._db = Database(self._sqlite, execute_plugins=False)

    def prepare(self) -> None:
        """Create the database or bring it up to date; refuse one from a later release."""
        self.refuse_later_format()
        self.rows("PRAGMA foreign_keys = ON")
        self.rows("PRAGMA synchronous = NORMAL")
        self.rows("PRAGMA journal_size_limit = 33554432")
        with self.utils() as db:
            try:
                db.enable_wal()
            except sqlite3.OperationalError:
                # This step fails at once if another program is at it too; a transaction waits.
                with self.transaction():
                    pass
                db.enable_wal()
            if self.format() < FORMAT:
                with self.transaction(durable=True):
                    migrations.apply(db)
                    db.execute(f"PRAGMA user_version = {FORMAT}")

    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def refuse_later_format(self) -> None:
        if (found := self.format()) > FORMAT:
            raise StoreError(
                f"{self.path} has format {found}, and this release reads up to {FORMAT};"
                " upgrade newsfilterd"
            )

    def is_sound(self) -> bool:
        """Reads the whole file."""
        try:
            return bool(self.value("PRAGMA quick_check(1)") == "ok")
        except DamagedStore:
            return False

    def close(self) -> None:
        with self._lock:
            self._sqlite.close()

    @contextmanager
    def utils(self) -> Iterator[Database]:
        with self._lock, self._explained():
            yield self._db

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Any transaction survives a crash; a durable one, and all before it, a power cut too."""
        with self.utils():
            if self._sqlite.in_transaction:
                yield
                return
            if durable:
                self._sqlite.execute("PRAGMA synchronous = FULL")
            try:
                # Not deferred: that fails at once if another program writes after our first read.
                self._sqlite.execute("BEGIN IMMEDIATE")
                with self._sqlite:
                    yield
            finally:
                if durable:
                    self._sqlite.execute("PRAGMA synchronous = NORMAL")

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self.utils():
            return self._sqlite.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        """Return the first value of the first row, or None."""
        return next(iter(self.column(sql, *parameters)), None)

    def records(self, sql: str, *parameters: Any) -> list[dict[str, Any]]:
        with self.utils() as db:
            return list(db.query(sql, parameters))

    def write(self, sql: str, *parameters: Any) -> None:
        self.write_many(sql, [parameters])

    def write_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if rows := list(rows):
            with self.transaction():
                self._sqlite.executemany(sql, rows)

    def get(self, key: str, default: Any = None) -> Any:
        """Read one of the few values that belong to no table."""
        blob = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if blob is None else msgpack.decode(blob)

    def put(self, key: str, value: Any) -> None:
        self.write("REPLACE INTO meta VALUES (?, ?)", key, msgpack.encode(value))

    def copy_to(self, target: "Connection") -> None:
        """Replace the whole of `target`, in one transaction of its own."""
        with self._lock, target.utils():
            self._sqlite.backup(target._sqlite)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if advice is None:
                raise  # a bug of ours, which must not pass for a fault of the machine
            kind = DamagedStore if advice == _DAMAGED else StoreError
            raise kind(f"{self.path}: {error}; {advice}") from error
