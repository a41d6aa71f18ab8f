"""Copies of the database, and putting one back without delivering anything twice."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from newsfilterd.api import ConfigError
from newsfilterd.store.connection import Connection, DamagedStore, StoreError, array

_FRESH_BACKUP = 86400


def back_up(db: Connection, target: Path, now: float) -> None:
    """`target` is replaced only by a whole and sound copy."""
    with _scratch(target.parent) as path:
        with closing(Connection(path)) as copy:
            db.copy_to(copy)
            if not copy.is_sound():
                raise DamagedStore(
                    f"{db.path} is damaged, so {target} was not written;"
                    " put a backup in its place with `newsfilterd restore FILE`"
                )
            copy.put("backed_up", now)
            copy.rows("PRAGMA journal_mode = DELETE")  # one file, readable on read-only media
        os.replace(path, target)


def restore(backup: Path, database: Path, now: float) -> Path | None:
    """Return where the replaced database was put, if there was one."""
    with _scratch(database.parent) as path, closing(Connection(path)) as copy:
        _load(backup, copy)
        aside = _set_aside(database, now) if database.exists() else None
        if not _learn_from_replaced(copy, database):
            _assume_delivered(copy, now)
        copy.put("restored", now)
        # Anything still waiting may have gone out since the backup was made.
        copy.write("UPDATE outbox SET attempts = attempts + 1 WHERE state = 'waiting'")
        copy.write("UPDATE channels SET not_before = NULL")
        with closing(Connection(database)) as live:
            copy.copy_to(live)
    return aside


def _load(backup: Path, copy: Connection) -> None:
    refusal = ConfigError(f"{backup} is not a whole newsfilterd database; choose another backup")
    try:
        with closing(Connection(backup)) as original:
            if not original.value("SELECT 1 FROM sqlite_schema WHERE name = 'judgements'"):
                raise refusal
            original.refuse_later_format()
            original.copy_to(copy)
    except DamagedStore:
        raise refusal from None
    if not copy.is_sound():
        raise refusal
    copy.prepare()


def _set_aside(database: Path, now: float) -> Path:
    """A sound database is copied, and so stays in place until it is replaced in one step."""
    names = (database.with_name(f"before-restore-{second}.db") for second in count(int(now)))
    aside = next(name for name in names if not name.exists())
    try:
        with closing(Connection(database)) as replaced:
            with replaced.transaction():
                pass  # a copy into a locked database would wait for ever
            if replaced.format():
                back_up(replaced, aside, now)
                return aside
    except DamagedStore:
        pass
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.replace(f"{database}{suffix}", f"{aside}{suffix}")
    return aside


def _learn_from_replaced(copy: Connection, database: Path) -> bool:
    """If it can still be read, the replaced database knows just what was handled meanwhile."""
    if not database.exists():
        return False
    try:
        with closing(Connection(database)) as live:
            live.prepare()
            if live.get("secret") != copy.get("secret"):
                return False
            earlier = live.get("handled", [])
    except StoreError:
        return False
    copy.rows("ATTACH ? AS live", str(database))
    handled = earlier + copy.column(
        """SELECT id FROM live.items
           WHERE seq NOT IN (SELECT item FROM live.arrivals)
               AND seq NOT IN (SELECT item FROM live.decisions WHERE waiting)
               AND seq NOT IN (
                   SELECT item FROM live.outbox WHERE state = 'waiting' AND item IS NOT NULL)
               AND id NOT IN (
                   SELECT id FROM main.items WHERE seq NOT IN (SELECT item FROM main.arrivals))"""
    )
    copy.put("handled", handled)
    copy.write(
        """UPDATE main.arrivals SET backlog = 1 WHERE item IN (
               SELECT seq FROM main.items WHERE id IN (SELECT value FROM json_each(?)))""",
        array(handled),
    )
    # An item may have reached one sink and still be waiting for another. Tokens follow from
    # content, so with these rows in place no sink is sent the same again.
    copy.write(
        """INSERT OR IGNORE INTO main.channels (id, role, key, name, active)
           SELECT id, role, key, name, 0 FROM live.channels"""
    )
    copy.write(
        """INSERT INTO main.outbox (token, channel, item, profile, payload, queued, state)
           SELECT token, channel, ours.seq, profile, '', queued, state FROM live.outbox
           LEFT JOIN live.items theirs ON theirs.seq = item
           LEFT JOIN main.items ours ON ours.id = theirs.id
           WHERE state != 'waiting' AND channel IN (SELECT id FROM main.channels)
           ON CONFLICT (token) DO UPDATE SET state = excluded.state"""
    )
    # The replaced database may itself be a restored one that has not polled yet.
    copy.write(
        """UPDATE main.channels AS ours
           SET restored = (SELECT restored FROM live.channels WHERE id = ours.id)"""
    )
    copy.rows("DETACH live")
    return True


def _assume_delivered(copy: Connection, now: float) -> None:
    """Otherwise all that was published up to now counts as delivered before the mishap."""
    copy.write("UPDATE channels SET restored = ?", now)
    if now - copy.get("backed_up", 0) > _FRESH_BACKUP:
        copy.write("UPDATE outbox SET state = 'sent' WHERE state = 'waiting'")
        copy.write("UPDATE decisions SET waiting = 0 WHERE waiting")
        copy.write("UPDATE arrivals SET backlog = 1")


@contextmanager
def _scratch(directory: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=directory, prefix=".newsfilterd-") as folder:
        yield Path(folder, "copy.db")
