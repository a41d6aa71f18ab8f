"""A full disk, a locked database, and servers that go away in the middle of a command."""

import asyncio
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial

import pytest

from newsfilterd.config import load_config
from newsfilterd.pipeline import cycle
from newsfilterd.pipeline.tally import Tally
from newsfilterd.runtime import Runtime
from newsfilterd.store import Store, StoreError, connection
from tests.faults.world import World
from tests.service.rig import EVERYTHING, subjects
from tests.support import imap_servers
from tests.support.imap import User
from tests.support.web import Reply


@pytest.fixture
def small_disk(home):
    home.data.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", home.data]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield
    subprocess.run(["umount", "--lazy", home.data], check=True)


def fill(folder, but):
    with suppress(OSError), open(folder / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 20))
    os.truncate(folder / "filler", max(0, (folder / "filler").stat().st_size - but))


def test_a_disk_that_fills_at_any_point_loses_and_repeats_nothing(small_disk, world):
    statuses = []
    for room in range(0, 1_000_000, 110_000):
        world.publish()
        world.like()
        fill(world.home.data, but=room)
        statuses.append(world.run())
        (world.home.data / "filler").unlink()
        assert world.run() == 0, world.log
    assert statuses[:2] == [1, 1] and statuses[-1] == 0
    assert "free some disk space" in world.log and "Traceback" not in world.log
    world.audit()


def test_the_daemon_waits_out_a_full_disk(small_disk, home, feed, start):
    home.configure(feed.toml("1s") + EVERYTHING)
    daemon = start()
    daemon.wait_for(lambda: feed.polls)
    fill(home.data, but=0)
    feed.publish(3)
    daemon.wait_for(lambda: "free some disk space" in daemon.log)
    assert "Traceback" not in home.run("backup", home.data / "copy.db", status=1).stderr
    assert not (home.data / "copy.db").exists()
    (home.data / "filler").unlink()
    daemon.wait_for(lambda: subjects(home) == feed.titles)
    daemon.stop()


def test_files_that_may_not_grow_lose_and_repeat_nothing(home, feed):
    home.configure(feed.toml() + EVERYTHING)
    for size in (0, 50_000, 250_000, 400_000):
        feed.publish(100)
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
        result = home.run("run", "--once", status=1, preexec_fn=limit)
        assert "nothing is lost" in result.stderr
    home.cycle()
    assert subjects(home) == sorted(feed.titles)


def lock(home):
    holder = sqlite3.connect(home.data / "newsfilterd.db", check_same_thread=False)
    holder.execute("BEGIN EXCLUSIVE")
    return holder


def test_the_daemon_waits_out_a_locked_database(home, feed, start):
    feed.publish()
    home.configure(feed.toml("1s") + EVERYTHING)
    hurried = "from newsfilterd import cli, store; store.connection.BUSY_TIMEOUT = 0.1; cli.main()"
    daemon = start(command=[sys.executable, "-c", hurried, "--config", home.config, "run"])
    daemon.wait_for(lambda: subjects(home))
    with closing(lock(home)):
        feed.publish()
        daemon.wait_for(lambda: "close the program that holds it" in daemon.log)
        home.run("status")
        assert len(home.decisions()) == 1
    daemon.wait_for(lambda: subjects(home) == feed.titles)
    daemon.wait_for(lambda: daemon.said("STATUS=Cycles run again"))
    daemon.stop()


def test_a_cycle_that_the_store_breaks_off_leaves_no_sink_at_work(home, web, feed, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_TIMEOUT", 0.05)
    both, holders, ended = threading.Barrier(2, timeout=30), [], []

    def quick(request):
        both.wait()
        holders.append(lock(home))
        return Reply()

    def slow(request):
        both.wait()
        time.sleep(1)
        ended.append(request)
        return Reply()

    feed.publish()
    sinks = [
        f'[sinks.{name}]\ntype = "webhook"\nurl = "{web.handle("/" + name, hook)}"\n'
        for name, hook in (("quick", quick), ("slow", slow))
    ]
    home.configure(feed.toml() + "".join(sinks) + EVERYTHING)
    with Runtime(load_config(home.config)) as runtime, pytest.raises(StoreError, match="locked"):
        cycle.cycle(runtime, ["feed"], Tally(), eager=False)
    holders[0].close()
    assert ended


def test_opening_a_new_database_waits_for_a_program_that_got_there_first(home):
    home.data.mkdir()
    first = sqlite3.connect(home.data / "newsfilterd.db", check_same_thread=False)
    first.execute("BEGIN IMMEDIATE")
    threading.Timer(0.3, first.close).start()
    with closing(Store(home.data / "newsfilterd.db")) as store:
        assert store.db.value("PRAGMA journal_mode") == "wal"


def test_commands_that_meet_on_a_new_database_all_succeed(home, feed):
    home.configure(feed.toml())
    commands = [["run", "--once"], ["status"], ["list"], ["status"]]
    started = [subprocess.Popen(home.command(*command)) for command in commands]
    assert [process.wait() for process in started] == [0] * len(commands)


def test_servers_that_hang_up_mid_command_cause_no_loss(home, web, imap, relay, smtp_server):
    front, smtp = relay(imap), smtp_server(imap)
    with closing(World(home, web, imap, smtp)) as world:
        for command in (b"LIST", b"EXAMINE", b"FETCH", b"X-Newsfilterd-Delivery:"):
            for answered in (True, False):
                world.publish()
                front.cut(command, answered=answered)
                world.run()
                assert front._cut is None, command
                world.run()

        def hang_up(raw):
            smtp.hook = None
            raise asyncio.CancelledError  # aiosmtpd closes the connection

        world.publish()
        smtp.hook = hang_up
        web.serve("/hook", status=None)
        assert world.run() == 1
        web.serve("/hook")
        assert world.run() == 1  # now it gets as far as the digest
        assert world.audit() == {"HTTP": 1, "SMTP": 3}


def test_the_daemon_outlives_a_restart_of_its_mail_server(home, feed, start):
    if not imap_servers.dovecot_program():
        pytest.skip("needs Dovecot 2.3")
    with imap_servers.Dovecot() as server:
        user = User(server)
        sink = '[sinks.mail]\ntype = "folder"\naccount = "home"\n'
        feed.publish(2)
        home.configure(user.toml() + feed.toml("1s") + sink + EVERYTHING)
        daemon = start()
        daemon.wait_for(lambda: "2 delivered" in daemon.log)
        daemon.process.send_signal(signal.SIGSTOP)  # or it would back off for a minute
        server.admin("kick", user.name)
        server.stop()
        assert server.start()
        feed.publish(3)
        daemon.process.send_signal(signal.SIGCONT)
        daemon.wait_for(lambda: "3 delivered" in daemon.log)
        daemon.stop()
        assert len(user.messages("News/news")) == 5
        user.close()
