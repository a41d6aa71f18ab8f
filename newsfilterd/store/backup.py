"""Copies of the database, and putting one back without delivering anything twice."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from newsfilterd.api import ConfigError
from newsfilterd.store.connection import Connection, DamagedStore, StoreError, array

_FRESH_BACKUP = 86400


def back_up(db: Connection, target: Path, now: float) -> None:
    """`target` is replaced only by a whole copy."""
    with _scratch(target.parent) as path:
        with closing(Connection(path)) as copy:
            db.copy_to(copy)
            copy.put("backed_up", now)
            copy.rows("PRAGMA journal_mode = DELETE")  # one file, readable on read-only media
        os.replace(path, target)


def restore(backup: Path, database: Path, now: float) -> Path | None:
    """Return where the replaced database was put, if there was one."""
    with _scratch(database.parent) as path, closing(Connection(path)) as copy:
        _load(backup, copy)
        if not _learn_from_replaced(copy, database):
            _assume_delivered(copy, now)
        # Anything still waiting may have gone out since the backup was made.
        copy.write("UPDATE outbox SET attempts = attempts + 1 WHERE state = 'waiting'")
        copy.write("UPDATE channels SET not_before = NULL")
        aside = _set_aside(database, now) if database.exists() else None
        with closing(Connection(database)) as live:
            copy.copy_to(live)
    return aside


def _set_aside(database: Path, now: float) -> Path:
    aside = database.with_name(f"before-restore-{now:.0f}.db")
    try:
        with closing(Connection(database)) as replaced:
            back_up(replaced, aside, now)
    except DamagedStore:
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.replace(f"{database}{suffix}", f"{aside}{suffix}")
    return aside


def _load(backup: Path, copy: Connection) -> None:
    refusal = ConfigError(f"{backup} is not a whole newsfilterd database; choose another backup")
    try:
        with closing(Connection(backup)) as original:
            original.copy_to(copy)
        ours = copy.value("SELECT 1 FROM sqlite_schema WHERE name = 'judgements'")
        if not ours or copy.value("PRAGMA quick_check") != "ok":
            raise refusal
    except DamagedStore:
        raise refusal from None
    copy.prepare()


def _learn_from_replaced(copy: Connection, database: Path) -> bool:
    """If it can still be read, the replaced database knows just what was handled meanwhile."""
    if not database.exists():
        return False
    try:
        with closing(Connection(database)) as live:
            live.prepare()
            if live.get("secret") != copy.get("secret"):
                return False
            handled = live.column(
                """SELECT id FROM items WHERE seq > ? AND seq NOT IN (SELECT item FROM arrivals)
                   AND seq NOT IN (
                       SELECT item FROM outbox WHERE state = 'waiting' AND item IS NOT NULL)""",
                copy.value(
                    """SELECT coalesce((SELECT min(item) - 1 FROM arrivals), max(seq), 0)
                       FROM items"""
                ),
            )
            waiting = copy.column("SELECT token FROM outbox WHERE state = 'waiting'")
            sent = live.column(
                """SELECT token FROM outbox
                   WHERE state != 'waiting' AND token IN (SELECT value FROM json_each(?))""",
                array(waiting),
            )
            handled += live.get("handled", [])
    except StoreError:
        return False
    copy.put("handled", handled)
    among = "IN (SELECT value FROM json_each(?))"
    copy.write(f"UPDATE outbox SET state = 'sent' WHERE token {among}", array(sent))
    copy.write(
        f"UPDATE arrivals SET backlog = 1 WHERE item IN (SELECT seq FROM items WHERE id {among})",
        array(handled),
    )
    return True


def _assume_delivered(copy: Connection, now: float) -> None:
    """Otherwise all that was published up to now counts as delivered before the mishap."""
    copy.write("UPDATE channels SET restored = ?", now)
    if now - copy.get("backed_up", 0) > _FRESH_BACKUP:
        copy.write("UPDATE outbox SET state = 'sent' WHERE state = 'waiting'")
        copy.write("UPDATE arrivals SET backlog = 1")


@contextmanager
def _scratch(directory: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=directory, prefix=".newsfilterd-") as folder:
        yield Path(folder, "copy.db")
