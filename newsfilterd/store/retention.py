"""Forgets text, never identity: what was seen stays seen, and what was judged stays whole."""

from newsfilterd.store.connection import Connection, array

DAY = 86400
KEEP_ORIGINALS = 7 * DAY
KEEP_STORY_KEYS = 30 * DAY
KEEP_TOKENS = 180 * DAY
_STEP = 2000  # short transactions let other commands in

_NOT_IN_USE = """item NOT IN (SELECT item FROM outbox WHERE state = 'waiting' AND item IS NOT NULL)
                 AND item NOT IN (SELECT item FROM arrivals)"""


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
    db.write("DELETE FROM story_keys WHERE item <= ?", last_before(KEEP_STORY_KEYS))
    db.write(
        f"DELETE FROM originals WHERE item <= ? AND {_NOT_IN_USE}",
        last_before(min(keep_text, KEEP_ORIGINALS)),
    )
    last = min(last_before(keep_text), db.get("indexed", 0) - keep_latest)
    while _forget_text(db, last):
        pass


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
    return bool(expired)
