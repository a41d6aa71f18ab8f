import sqlite3
import time
from contextlib import closing

import pytest

from newsfilterd.store import Store, backup, connection
from tests.service.rig import DAY, EVERYTHING, cycle_at, mails, move, subjects

NOW = time.time()
FOLDER = '[sinks.news]\ntype = "folder"\nmaildir = "data/Maildir"\n'
DIGEST = '[sinks.daily]\ntype = "digest"\ndirectory = "digests"\nat = "00:00"\n'


def back_up(home, now):
    with closing(Store(home.data / "newsfilterd.db")) as store:
        backup.back_up(store.db, home.path / "copy.db", now)
    return home.path / "copy.db"


def damage(database, start=0):
    with open(database, "r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 40_000)


def digested(home, titles):
    pages = [page.read_text() for page in home.path.glob("digests/*.html")]
    return [sum(title in page for page in pages) for title in titles]


MISHAPS = {
    "intact": lambda database: None,
    "missing": lambda database: database.unlink(),
    "emptied": lambda database: database.write_bytes(b""),
    "overwritten": damage,
    "damaged inside": lambda database: damage(database, 20 * 4096),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_week_old_backup_floods_nobody_and_regains_the_votes(home, web, feed, mishap):
    hook = f'[sinks.hook]\ntype = "webhook"\nurl = "{web.serve("/hook")}"\n'
    home.configure(feed.toml() + FOLDER + DIGEST + hook + EVERYTHING)
    cycle_at(home, NOW - 7 * DAY - 1)
    old = feed.publish(3, date=NOW - 8 * DAY)
    cycle_at(home, NOW - 7 * DAY)  # these wait for the next digest
    copy = back_up(home, NOW - 7 * DAY)
    for days in (5, 3, 0):
        week = feed.publish(2, date=NOW - days * DAY - 60) + feed.publish(date=False)
        cycle_at(home, NOW - days * DAY)
    move(home, old[0], "More")
    move(home, week[0], "Less")
    cycle_at(home, NOW)
    for path, message in mails(home).items():
        if message["Subject"] not in (old[0], week[0]):
            path.unlink()

    MISHAPS[mishap](home.data / "newsfilterd.db")
    home.run("restore", copy)
    cycle_at(home, time.time())
    new = feed.publish(date=time.time() + 5)
    assert not cycle_at(home, NOW + DAY).failed

    assert subjects(home) == sorted([old[0], week[0], *new])
    assert len(web.hits("/hook")) == len(feed.titles)
    assert digested(home, feed.titles) == [1] * len(feed.titles)
    votes = {d["title"]: d["feedback"] for d in home.decisions() if d["feedback"]}
    assert votes == {old[0]: "more", week[0]: "less"}
    assert len(list(home.data.glob("before-restore-*.db"))) == (mishap != "missing")


def test_what_only_some_sinks_had_goes_to_the_others_after_a_restore(home, web, feed):
    hook = f'[sinks.hook]\ntype = "webhook"\nurl = "{web.serve("/hook")}"\n'
    home.configure(feed.toml() + DIGEST + hook + EVERYTHING)
    cycle_at(home, NOW - 2)
    copy = back_up(home, NOW - 1)
    feed.publish(2)
    cycle_at(home, NOW)
    feed.publish()  # while the daemon was stopped
    for _ in range(2):
        home.run("restore", copy)
    home.cycle()
    home.run("digest")
    assert (len(web.hits("/hook")), digested(home, feed.titles)) == (3, [1, 1, 1])


def test_an_entry_dated_ahead_is_found_in_its_folder_after_a_restore(home, feed):
    home.configure(feed.toml() + EVERYTHING)
    cycle_at(home, NOW)
    copy = back_up(home, NOW)
    feed.publish(date=NOW + 3600)
    cycle_at(home, NOW)
    (home.data / "newsfilterd.db").unlink()
    home.run("restore", copy)
    assert cycle_at(home, time.time()).new == 1
    assert subjects(home) == feed.titles


def test_a_backup_beside_the_daemon_is_whole(home, feed, start):
    feed.publish(50)
    home.configure(feed.toml("1s") + EVERYTHING)
    daemon = start()
    daemon.wait_for(lambda: "50 delivered" in daemon.log)
    feed.publish(200)
    home.run("backup", home.path / "copy.db")
    assert [path.name for path in home.path.glob("*copy*")] == ["copy.db"]
    with closing(sqlite3.connect(home.path / "copy.db")) as copy:
        assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert copy.execute("SELECT count(*) FROM items").fetchone()[0] in (50, 250)


def test_a_damaged_database_never_replaces_a_good_backup(home, feed):
    feed.publish(100)
    home.configure(feed.toml() + EVERYTHING)
    cycle_at(home, NOW)
    good = back_up(home, NOW).read_bytes()
    damage(home.data / "newsfilterd.db", 20 * 4096)
    assert "newsfilterd restore" in home.run("backup", home.path / "copy.db", status=1).stderr
    assert (home.path / "copy.db").read_bytes() == good
    assert "newsfilterd restore" in home.run("run", "--once", status=1).stderr


def test_a_file_that_is_no_whole_backup_is_refused(home, feed):
    feed.publish(100)
    home.configure(feed.toml() + EVERYTHING)
    cycle_at(home, NOW)
    whole = back_up(home, NOW).read_bytes()
    live = (home.data / "newsfilterd.db").read_bytes()
    for content in (b"", b"some text " * 100, whole[: len(whole) // 2]):
        (home.path / "bad.db").write_bytes(content)
        assert "choose another backup" in home.run("restore", home.path / "bad.db", status=2).stderr
    assert (home.data / "newsfilterd.db").read_bytes() == live


def test_a_restore_does_not_wait_for_ever_for_a_locked_database(home, feed, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_TIMEOUT", 0.05)
    home.configure(feed.toml())
    copy = back_up(home, NOW)
    with closing(sqlite3.connect(home.data / "newsfilterd.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with pytest.raises(connection.StoreError, match="locked"):
            backup.restore(copy, home.data / "newsfilterd.db", NOW)
