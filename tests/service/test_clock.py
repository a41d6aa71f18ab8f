import glob
import time

import pytest

from newsfilterd.pipeline import timing
from newsfilterd.store import Store
from tests.service.rig import DAY, EVERYTHING, Feed, cycle_at, subjects
from tests.support.web import Reply

FAKETIME = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")


@pytest.mark.skipif(not FAKETIME, reason="needs libfaketime")
def test_after_each_jump_of_the_clock_every_source_is_polled_once(home, web, start):
    feeds = [Feed(web, f"feed{number}") for number in range(5)]
    home.configure("".join(feed.toml() for feed in feeds) + EVERYTHING)
    first = [feed.publish()[0] for feed in feeds]
    clock = home.path / "clock"
    clock.write_text("+0")
    daemon = start(
        LD_PRELOAD=FAKETIME[0],
        FAKETIME_TIMESTAMP_FILE=str(clock),
        FAKETIME_NO_CACHE="1",
        FAKETIME_DONT_FAKE_MONOTONIC="1",
        FAKETIME_FORCE_MONOTONIC_FIX="0",
        WATCHDOG_USEC="800000",  # makes the daemon look at the clock often
    )
    daemon.wait_for(lambda: subjects(home) == first)  # a poll counts from when it is stored
    for polls, offset in enumerate(["+8h", "+20y", "-1d"], 2):
        titles = sorted(subjects(home) + [feed.publish()[0] for feed in feeds])
        (home.path / "new").write_text(offset)
        (home.path / "new").replace(clock)
        daemon.wait_for(lambda titles=titles: subjects(home) == titles)
        time.sleep(0.3)
        assert {feed.polls for feed in feeds} == {polls}
    daemon.stop()
    assert daemon.log.count("the clock jumped") == 3


@pytest.mark.parametrize("setback", [3600, DAY, 400 * DAY])
def test_a_clock_that_is_set_back_makes_no_wait_longer(home, web, feed, setback):
    hook = web.serve("/hook", status=503)
    home.configure(f'{feed.toml()}[sinks.hook]\ntype = "webhook"\nurl = "{hook}"\n{EVERYTHING}')
    now = time.time()
    feed.publish()
    cycle_at(home, now)
    feed.reply = Reply(status=500)
    assert cycle_at(home, now).failed == {"source feed", "sink hook"}
    feed.reply = None
    feed.publish()
    web.serve("/hook")
    cycle_at(home, now - setback, eager=False)
    cycle_at(home, now - setback + 300, eager=False)
    posts = [sum(title.encode() in hit.body for hit in web.hits("/hook")) for title in feed.titles]
    assert posts == [3, 1]


def test_a_year_that_comes_and_goes_repeats_and_loses_nothing(home, feed):
    home.configure(feed.toml() + "[profiles.news]\nclassifier = 'all'\nper_day = 3\n")
    now = time.time()
    for moment in (now, now + 365 * DAY, now + DAY, now - 365 * DAY, now + 2 * DAY):
        feed.publish(2)
        cycle_at(home, moment, eager=False)
        assert subjects(home) == sorted(feed.titles)


def test_one_failure_is_tried_again_soon_and_further_ones_ever_later(home, feed):
    home.configure(feed.toml("1h"))
    feed.reply = Reply(status=None)
    waits = []
    for _ in range(5):
        cycle_at(home, now := 2e9)
        store = Store(home.data / "newsfilterd.db")
        waits.append(timing.next_poll(store.channels.failing()[0], 3600, now) - now)
        store.close()
    assert waits == [60, 3600, 3 * 3600, 6 * 3600, 6 * 3600]
