import json
import os
import stat
import subprocess
import threading
import time

import pytest

from tests.service.rig import EVERYTHING, Feed, subjects, wait_for
from tests.support.web import Reply


def test_each_source_is_polled_on_its_own_interval(home, web, start):
    quick, slow = Feed(web, "quick"), Feed(web, "slow")
    home.configure(quick.toml("1s") + slow.toml("1h") + EVERYTHING)
    began = time.monotonic()
    daemon = start()
    daemon.wait_for(lambda: quick.polls and slow.polls)
    quick.publish(), slow.publish()
    daemon.wait_for(lambda: quick.polls >= 4 and subjects(home))
    daemon.stop()
    assert quick.polls <= (time.monotonic() - began) * 1.2 + 1
    assert (slow.polls, subjects(home)) == (1, quick.titles)
    assert [line.partition(" in ")[0] for line in daemon.log.splitlines()] == [
        "started: 2 sources, 1 profile, 1 sink",
        "1 source polled, 1 new item, 1 delivered",
        "stopped",
    ]


def test_a_restart_repeats_no_poll(home, web, feed, start):
    home.configure(feed.toml() + EVERYTHING)
    home.cycle()
    added = Feed(web, "added")
    home.configure(feed.toml() + added.toml() + EVERYTHING)
    daemon = start()
    daemon.wait_for(lambda: added.polls)
    daemon.stop()
    assert feed.polls == 1


def test_a_feed_that_asks_for_a_rest_is_polled_when_that_ends(home, web, start):
    times = []

    def answer(request):
        times.append(time.time())
        if len(times) == 1:
            return Reply(status=429, headers={"Retry-After": "2"})
        return Reply(Feed(web).document())

    home.configure(f'[sources.a]\nurl = "{web.handle("/a", answer)}"\ninterval = "1s"\n')
    daemon = start()
    daemon.wait_for(lambda: "source a works again" in daemon.log)
    assert times[1] - times[0] >= 2


@pytest.mark.parametrize("abstract", [False, True])
def test_systemd_hears_of_start_reload_and_stop(home, feed, start, abstract):
    home.configure(feed.toml())
    daemon = start(abstract=abstract)
    daemon.reload()
    daemon.stop()
    wait_for(lambda: daemon.said("STOPPING=1"))
    states = [line for line, _ in daemon.notes if line.endswith("=1")]
    assert states == ["READY=1", "RELOADING=1", "READY=1", "STOPPING=1"]
    assert daemon.said("STATUS=reloaded: 1 source") and daemon.said("MONOTONIC_USEC=")


def test_sigterm_ends_a_poll_that_hangs(home, web, feed, start):
    hanging = web.handle("/hang", lambda _: web.stopped.wait() and Reply())
    feed.publish(2)
    home.configure(f'{feed.toml()}[sources.hang]\nurl = "{hanging}"\ntimeout = "5m"\n{EVERYTHING}')
    daemon = start()
    daemon.wait_for(lambda: web.hits("/hang") and feed.polls)
    daemon.stop()
    home.run("status")  # being stopped is no failure of the source
    home.configure(feed.toml() + EVERYTHING)
    home.cycle()
    assert subjects(home) == feed.titles


def test_sigterm_ends_a_wait_for_a_silent_mail_server(home, feed, imap, relay, start):
    front = relay(imap)
    feed.publish()
    sink = '[sinks.mail]\ntype = "folder"\naccount = "home"\n'
    home.configure(imap.toml() + feed.toml("1s") + sink + EVERYTHING)
    daemon = start()
    daemon.wait_for(lambda: "1 delivered" in daemon.log)
    front.go_silent()
    time.sleep(2)
    daemon.stop()


def test_sighup_takes_a_good_config_and_keeps_the_old_one_for_a_bad(home, web, feed, start):
    home.configure(feed.toml("1s") + EVERYTHING)
    daemon = start()
    for bad, daemon_table, complaint in [
        ("feeds = [", {}, "not valid TOML"),
        (feed.toml() + "intervall = 3", {}, "intervall"),
        (feed.toml(), {"data_dir": "elsewhere"}, "only with a restart"),
    ]:
        home.configure(bad, **daemon_table)
        daemon.reload()
        assert complaint in daemon.log
    feed.publish()
    daemon.wait_for(lambda: subjects(home) == feed.titles)

    other = Feed(web, "other")
    other.publish()
    home.configure(other.toml() + EVERYTHING)
    daemon.reload()
    polls = feed.polls
    daemon.wait_for(lambda: subjects(home) == feed.titles + other.titles)
    time.sleep(1.3)
    daemon.stop()
    assert (feed.polls, other.polls) == (polls, 1)


@pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="needs Linux")
def test_reloads_leave_no_files_or_threads_behind(home, feed, start):
    home.configure(feed.toml() + EVERYTHING)
    daemon = start()
    for _ in range(15):
        daemon.reload()
    held = f"/proc/{daemon.process.pid}"
    daemon.wait_for(lambda: len(os.listdir(f"{held}/fd")) < 12)
    daemon.wait_for(lambda: len(os.listdir(f"{held}/task")) == 2)


def test_only_one_process_delivers_and_the_other_commands_work_beside_it(home, feed, start):
    feed.publish(2)
    digest = '[sinks.daily]\ntype = "digest"\ndirectory = "digests"\n'
    folder = '[sinks.news]\ntype = "folder"\nmaildir = "data/Maildir"\n'
    home.configure(
        f'{feed.toml("1s")}{digest}{folder}[profiles.news]\nalways = ["-0-"]\nexplore = 0'
    )
    daemon = start()
    daemon.wait_for(lambda: subjects(home))
    home.run("backup", home.path / "copy.db")
    for command in (["run"], ["run", "--once"], ["restore", home.path / "copy.db"]):
        assert "already running" in home.run(*command, status=1).stderr

    [rejected] = home.decisions("--rejected", "--search", "story")
    for command in (["why"], ["less"], ["undo"], ["more"]):
        home.run(*command, rejected["id"])
    for command in (["check", "--online"], ["digest"], ["rebuild"], ["export"]):
        home.run(*command)
    home.run("report", home.path / "report.html")
    assert json.loads(home.run("status", "--json", "--max-age", 1).stdout)["running"]
    daemon.wait_for(lambda: subjects(home) == feed.titles)
    daemon.stop()
    assert "error" not in daemon.log


def test_a_stuck_cycle_silences_the_watchdog_and_a_long_one_does_not(home, web, start):
    turn = threading.Semaphore(0)
    document = Feed(web).document()
    urls = [web.handle(f"/{n}", lambda _: turn.acquire() and Reply(document)) for n in range(6)]
    home.configure(f"feeds = {urls}\n{EVERYTHING}")
    daemon = start(WATCHDOG_USEC="800000")
    daemon.wait_for(lambda: len(web.requests) == 6)
    for _ in range(5):
        time.sleep(0.2)
        signs = len(daemon.said("WATCHDOG=1"))
        turn.release()
        daemon.wait_for(lambda signs=signs: len(daemon.said("WATCHDOG=1")) > signs)
    signs = len(daemon.said("WATCHDOG=1"))
    time.sleep(1)
    assert len(daemon.said("WATCHDOG=1")) == signs
    turn.release()
    daemon.wait_for(lambda: len(daemon.said("WATCHDOG=1")) > signs + 4)  # and while idle


def test_the_journal_gets_one_line_with_its_level_for_each_event(home, web):
    url = web.serve("/gone", status=404).replace("://", "://me:sesame-sesame@")
    home.configure(f'feeds = ["{url}"]')
    with open(home.path / "journal", "w+") as journal:
        stream = os.fstat(journal.fileno())
        environment = os.environ | {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
        subprocess.run(home.command("run", "--once"), stderr=journal, env=environment)
    failure, summary = (home.path / "journal").read_text().splitlines()
    assert failure.startswith("<3>source http://127.0.0.1") and "404" in failure
    assert "sesame" not in failure
    assert summary.startswith("<6>") and summary.endswith("1 failed")


def test_every_file_is_private_whatever_the_umask(home, feed):
    feed.publish()
    digest = '[sinks.daily]\ntype = "digest"\ndirectory = "data/digests"\n'
    folder = '[sinks.news]\ntype = "folder"\nmaildir = "data/Maildir"\n'
    home.configure(feed.toml() + digest + folder + EVERYTHING)
    copy = home.data / "copy.db"
    for command in (["run", "--once"], ["digest"], ["backup", copy], ["restore", copy]):
        home.run(*command, umask=0)
    paths = [home.data, *home.data.rglob("*")]
    assert {".db", ".eml", ".lock"} <= {path.suffix for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
