import json
import time

from tests.service.rig import DAY, EVERYTHING, Feed, cycle_at, mails, subjects
from tests.support.web import Reply

NOW = time.time()


def test_sources_that_stay_broken_are_reported_once_for_each_host(home, web, make_web):
    first, second, later = (Feed(web, name) for name in ("first", "second", "later"))
    elsewhere = Feed(make_web("127.0.0.2"), "elsewhere")
    feeds = first, second, later, elsewhere
    home.configure("".join(feed.toml() for feed in feeds) + EVERYTHING)

    def days_pass(*days):
        for day in days:
            cycle_at(home, NOW + day * DAY, eager=False)

    first.reply = second.reply = Reply(status=404)
    days_pass(0, 0.3, 0.6, 0.9)
    assert subjects(home) == []
    days_pass(1.2)
    [notice] = mails(home).values()
    text = notice.get_body(["plain"]).get_content()
    assert all(word in text for word in ("first", "second", "404"))

    later.reply = elsewhere.reply = Reply(status=500)
    days_pass(2, 3, 4, 30, 90)
    assert subjects(home) == ["2 sources have stopped working", "elsewhere has stopped working"]

    for feed in feeds:
        feed.reply = None
    days_pass(91)
    home.run("status")
    first.reply = Reply(status=404)
    days_pass(92, 93, 94)
    assert subjects(home)[2:] == ["first has stopped working"]


def test_a_feed_that_is_gone_is_reported_at_once_and_still_tried_daily(home, feed):
    home.configure(feed.toml() + EVERYTHING)
    feed.reply = Reply(status=410)
    for day in (0, 0.5, 1.1):
        cycle_at(home, NOW + day * DAY, eager=False)
        assert subjects(home) == ["feed has stopped working"]
    assert feed.polls == 2


def test_a_hosts_wish_for_a_pause_holds_for_all_its_feeds_across_restarts(home, web, feed):
    home.configure(feed.toml())
    feed.reply = Reply(status=429, headers={"Retry-After": "600"})
    cycle_at(home, NOW)
    other = Feed(web, "other")
    home.configure(feed.toml() + other.toml())
    feed.reply = None
    cycle_at(home, NOW + 599)
    assert (feed.polls, other.polls) == (1, 0)
    assert cycle_at(home, NOW + 601).polled == 2


def test_status_tells_a_monitor_what_fails_since_when_and_what_comes_next(home, web, feed):
    hook = web.serve("/hook", status=503)
    home.configure(f'{feed.toml()}[sinks.hook]\ntype = "webhook"\nurl = "{hook}"\n{EVERYTHING}')
    feed.publish(2)
    cycle_at(home, NOW - 7200)
    feed.reply = Reply(status=404)
    cycle_at(home, NOW - 3600)
    report = json.loads(home.run("status", "--json", status=1).stdout)
    [source], [sink] = report["sources"], report["sinks"]
    assert source["last_success"] < source["failing_since"] < source["next_try"]
    assert "404" in source["error"] and "503" in sink["error"]
    assert (sink["last_success"], sink["waiting"], report["running"]) == (None, 2, False)
    assert sink["next_try"] > sink["failing_since"]
    assert home.run("status", status=1).stdout.count("FAILING") == 2

    feed.reply = None
    web.serve("/hook")
    cycle_at(home, NOW - 1800)
    home.run("status")
    assert "No cycle has ended" in home.run("status", "--max-age", 10, status=1).stdout
