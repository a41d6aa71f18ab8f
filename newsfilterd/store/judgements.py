"""The log of the user's votes. The views `votes` and `corrections` hold those that stand."""

from msgspec import Struct

from newsfilterd.store.connection import Connection
from newsfilterd.store.decisions import scorer_key


class Judgement(Struct, frozen=True):
    item: int
    kind: str
    topic: str | None
    position: int


class Judgements:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def add(self, item: int, profile: str, kind: str, topic: str | None, now: float) -> None:
        self._db.write(
            """INSERT INTO judgements (item, profile, kind, topic, time, position)
               VALUES (?, ?, ?, ?, ?, (SELECT max(seq) FROM items))""",
            item,
            profile,
            kind,
            topic,
            now,
        )

    def standing(self, item: int, profile: str) -> tuple[str | None, str | None]:
        """Return the vote and the corrected topic."""
        vote, topic = self._db.rows(
            """SELECT (SELECT kind FROM votes WHERE item = ?1 AND profile = ?2),
                      (SELECT topic FROM corrections WHERE item = ?1 AND profile = ?2)""",
            item,
            profile,
        )[0]
        return vote, topic

    def votes(self, profile: str) -> list[Judgement]:
        return self._select("votes", profile)

    def corrections(self, profile: str) -> list[Judgement]:
        return self._select("corrections", profile)

    def counts(self, profile: str) -> dict[str, int]:
        query = "SELECT kind, count(*) FROM votes WHERE profile = ? GROUP BY kind"
        return {"more": 0, "less": 0} | dict(self._db.rows(query, profile))

    def version(self, profile: str) -> tuple[int, int]:
        """Changes with each judgement, and when a renamed profile's are taken over."""
        query = "SELECT count(*), coalesce(max(id), 0) FROM judgements WHERE profile = ?"
        count, last = self._db.rows(query, profile)[0]
        return count, last

    def profiles(self) -> list[str]:
        return self._db.column("SELECT DISTINCT profile FROM judgements")

    def former_names(self) -> dict[str, str]:
        """Mail in the folders goes on naming a profile by what it was called then."""
        names: dict[str, str] = self._db.get("former_names", {})
        return names

    def rename_profile(self, old: str, new: str) -> None:
        """Moves the profile's decisions and deliveries too."""
        if self.former_names().get(old) == new and old not in self.profiles():
            return
        with self._db.transaction():
            for table in ("judgements", "decisions", "arrivals", "outbox"):
                update = f"UPDATE OR REPLACE {table} SET profile = ? WHERE profile = ?"
                self._db.write(update, new, old)
            update = "UPDATE OR REPLACE meta SET key = ? WHERE key = ?"
            self._db.write(update, scorer_key(new), scorer_key(old))
            names = {was: new if now == old else now for was, now in self.former_names().items()}
            names.pop(new, None)
            self._db.put("former_names", names | {old: new})

    def _select(self, view: str, profile: str) -> list[Judgement]:
        query = f"SELECT item, kind, topic, position FROM {view} WHERE profile = ? ORDER BY id"
        return [Judgement(*row) for row in self._db.rows(query, profile)]
