"""Forgets text, never identity: what was seen stays seen, and what was judged stays whole."""

from newsfilterd.store.connection import Connection, array

DAY = 86400
KEEP_ORIGINALS = 7 * DAY
KEEP_STORY_KEYS = 30 * DAY
KEEP_RESTORE_NOTES = 30 * DAY
KEEP_TOKENS = 180 * DAY
_STEP = 2000  # short transactions let other commands in
_MERGE_STEP = 1000
_DEAD_WEIGHT = 0.15

_NOT_IN_USE = """item NOT IN (SELECT item FROM outbox WHERE state = 'waiting' AND item IS NOT NULL)
                 AND item NOT IN (SELECT item FROM arrivals)
                 AND item NOT IN (SELECT item FROM decisions WHERE waiting)"""


def prune(db: Connection, now: float, keep_text: float, keep_latest: int) -> None:
    """The search index must be up to date. The `keep_latest` last items keep their text."""

    def last_before(age: float) -> int:
        query = "SELECT seq FROM items WHERE seen < ? ORDER BY seen DESC LIMIT 1"
        return db.value(query, now - age) or 0

    db.write(
        """DELETE FROM outbox WHERE queued < ?
           AND (state != 'waiting' OR channel IN (SELECT id FROM channels WHERE NOT active))""",
        now - KEEP_TOKENS,
    )
    if db.get("restored", now) < now - KEEP_RESTORE_NOTES:
        db.write("DELETE FROM meta WHERE key IN ('restored', 'handled')")
    db.write("DELETE FROM story_keys WHERE item <= ?", last_before(KEEP_STORY_KEYS))
    db.write(
        f"DELETE FROM originals WHERE item <= ? AND {_NOT_IN_USE}",
        last_before(min(keep_text, KEEP_ORIGINALS)),
    )
    last = min(last_before(keep_text), db.get("indexed", 0) - keep_latest)
    while _forget_text(db, last):
        pass
    if db.get("forgotten", 0) > _DEAD_WEIGHT * db.value("SELECT count(*) FROM contents"):
        _compact_index(db)


def _compact_index(db: Connection) -> None:
    """The index keeps what it was told to forget until all of its parts are merged into one."""
    # A negative number of pages starts that merge, and a positive one goes on with it.
    pages, changes = -_MERGE_STEP, None
    while changes is None or db.value("SELECT total_changes()") - changes > 1:
        changes = db.value("SELECT total_changes()")
        db.write("INSERT INTO search (search, rank) VALUES ('merge', ?)", pages)
        pages = _MERGE_STEP
    db.put("forgotten", 0)


def _forget_text(db: Connection, last: int) -> bool:
    with db.transaction():
        expired = db.column(
            f"""SELECT item FROM contents WHERE item <= ? AND {_NOT_IN_USE}
                AND item NOT IN (SELECT item FROM judgements) LIMIT ?""",
            last,
            _STEP,
        )
        among = "IN (SELECT value FROM json_each(?))"
        # The index holds no text of its own, so it must be shown what it is to forget.
        for statement in (
            f"""INSERT INTO search (search, rowid, title, text)
                SELECT 'delete', seq, title, text FROM items JOIN contents ON item = seq
                WHERE seq {among}""",
            f"INSERT INTO search (rowid, title) SELECT seq, title FROM items WHERE seq {among}",
            f"DELETE FROM contents WHERE item {among}",
            f"DELETE FROM terms WHERE item {among}",
        ):
            db.write(statement, array(expired))
        db.put("forgotten", db.get("forgotten", 0) + len(expired))
    return bool(expired)
