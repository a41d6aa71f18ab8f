"""Sources, profiles and sinks that are renamed, or leave the config and come back."""

import time

from tests.service.rig import DAY, Feed, cycle_at, move, subjects


def config(feed, source="feed", profile="news", sink="mail", more=""):
    return f"""
        sources.{source}.url = "{feed.url}"
        sinks.{sink} = {{ type = "folder", maildir = "data/Maildir" }}
        [profiles.{profile}]
        classifier = "all"
        {more}
    """


def votes(home):
    return [(d["title"], d["profile"], d["feedback"]) for d in home.decisions() if d["feedback"]]


def test_renaming_everything_at_once_repeats_nothing_and_keeps_the_votes(home, feed):
    home.configure(config(feed))
    first, second = feed.publish(2)
    cycle_at(home, time.time())
    move(home, first, "More")
    cycle_at(home, time.time())
    move(home, second, "Less")
    home.configure(config(feed, "paper", "daily", "box", 'renamed_from = "news"'))
    feed.publish()
    assert cycle_at(home, time.time()).delivered == 1
    assert subjects(home) == feed.titles
    assert sorted(votes(home)) == [(first, "daily", "more"), (second, "daily", "less")]


def test_what_comes_back_after_months_floods_nobody_and_has_its_votes(home, web, feed):
    now = time.time()
    home.configure(config(feed), backlog="3d")
    liked, _ = early = feed.publish(2, now)
    cycle_at(home, now)
    move(home, liked, "More")
    cycle_at(home, now)
    others = config(Feed(web, "other"), "other", "other", "other")
    home.configure(others.replace("data/Maildir", "elsewhere"))
    for day in (1, 100, 200):
        feed.publish(20, now + day * DAY)
        cycle_at(home, now + day * DAY)
    home.configure(config(feed), backlog="3d")
    recent = feed.publish(1, now + 210 * DAY)
    cycle_at(home, now + 210 * DAY)
    assert subjects(home) == sorted(early + recent)
    assert votes(home) == [(liked, "news", "more")]
