"""A database of every format opens. To write the sample of a new format:

python -m tests.service.test_formats
"""

import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from newsfilterd.store import Store
from newsfilterd.store.migrations import FORMAT
from tests.service.rig import Feed, cycle_at, move, subjects
from tests.support.cli import Home
from tests.support.web import Web

SAMPLES = Path(__file__).parent / "formats"
THEN = 1_790_000_000
CONFIG = """
    feeds = ["feed.xml"]
    [profiles.news]
    always = ["story"]
    [sinks]
    news = { type = "folder", maildir = "data/Maildir" }
    hook = { type = "webhook", url = "%s" }
"""


def set_up(home, web, entries):
    feed = Feed(web)
    feed.publish(entries, date=THEN)
    (home.path / "feed.xml").write_text(feed.document())
    home.configure(CONFIG % web.serve("/hook"))
    return feed


def schema(database):
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute("SELECT name, sql FROM sqlite_schema").fetchall()
    return {name: re.sub(r"--.*|[\s\"'\[\]]", "", sql or "") for name, sql in rows}


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_database_of_each_format_goes_on_where_it_left_off(home, web, format):
    feed = set_up(home, web, entries=4)
    home.data.mkdir()
    with closing(sqlite3.connect(home.data / "newsfilterd.db")) as connection:
        connection.executescript((SAMPLES / f"{format}.sql").read_text())
    Store(home.data / "newsfilterd.db").close()
    Store(home.path / "new.db").close()
    assert schema(home.data / "newsfilterd.db") == schema(home.path / "new.db"), __doc__

    home.cycle()
    assert subjects(home) == feed.titles[3:]
    assert [feed.titles[2].encode() in hit.body for hit in web.hits("/hook")] == [True, False]
    [liked] = home.decisions("--search", "feedword0")
    assert liked["feedback"] == "more"


def test_a_database_or_backup_of_a_later_format_is_refused_and_left_alone(home):
    home.configure("")
    database = home.data / "newsfilterd.db"
    with closing(Store(database)) as store:
        store.db.rows(f"PRAGMA user_version = {FORMAT + 1}")
    content = database.read_bytes()
    (later := home.path / "later.db").write_bytes(content)
    for command, file in ((["run", "--once"], database), (["restore", later], later)):
        message = home.run(*command, status=1).stderr
        assert f"{file} has format {FORMAT + 1}" in message and "upgrade" in message
    assert database.read_bytes() == content


def write_sample():
    """Three items: the first is liked, and the last still waits for the webhook."""
    with tempfile.TemporaryDirectory() as folder:
        home, web = Home(Path(folder)), Web()
        feed = set_up(home, web, entries=2)
        cycle_at(home, THEN)
        move(home, feed.titles[0], "More")
        set_up(home, web, entries=3)
        web.serve("/hook", status=503)
        cycle_at(home, THEN + 60)
        with closing(sqlite3.connect(home.data / "newsfilterd.db")) as connection:
            connection.execute("DELETE FROM cache WHERE length(value) > 20000")
            (SAMPLES / f"{FORMAT}.sql").write_text("\n".join([*dump(connection), ""]))


def dump(connection):
    """Not `iterdump`, which cannot write a full-text index. This one is still empty."""
    yield f"PRAGMA user_version = {FORMAT};"
    ours = "name NOT LIKE 'search\\_%' ESCAPE '\\' AND sql IS NOT NULL"
    objects = connection.execute(f"SELECT type, name, sql FROM sqlite_schema WHERE {ours}")
    for kind, name, sql in objects.fetchall():
        yield f"{sql};"
        if kind == "table" and name != "search":
            columns = [
                f'quote("{row[1]}")' for row in connection.execute(f"PRAGMA table_info({name})")
            ]
            for row in connection.execute(f"SELECT {', '.join(columns)} FROM {name}"):
                yield f"INSERT INTO {name} VALUES ({', '.join(row)});"


if __name__ == "__main__":
    write_sample()
