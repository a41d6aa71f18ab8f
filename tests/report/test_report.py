import json
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from newsfilterd.config import load_config
from newsfilterd.pipeline import cycle
from newsfilterd.pipeline.tally import Tally
from newsfilterd.report import charts, render
from newsfilterd.report.periods import periods
from newsfilterd.runtime import Runtime
from newsfilterd.store.statistics import SLOT, Counts

HOUR, DAY = 3600, 86400
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()
PROFILES = """
[profiles.one]
classifier = "all"
never = ["spam"]
[profiles.two]
classifier = "all"
never = ["spam", "niche"]
"""


def publish(home, source, *titles, title=None):
    items = [{"id": text, "title": text, "content_text": ""} for text in titles]
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": title or source, "items": items}
    (home.path / f"{source}.json").write_text(json.dumps(feed))


def configure(home, *names, **daemon):
    tables = "".join(f'[sources.{name}]\nurl = "./{name}.json"\n' for name in names)
    home.configure(tables + PROFILES, **{"timezone": "UTC"} | daemon)


def at(home, time):
    return Runtime(load_config(home.config), now=lambda: time)


def poll(home, time):
    with at(home, time) as runtime:
        cycle.begin(runtime)
        cycle.cycle(runtime, runtime.config.sources, Tally(), eager=True)


def vote(home, *votes):
    with at(home, NOON) as runtime:
        for kind, title in votes:
            item = runtime.store.db.value("SELECT seq FROM items WHERE title = ?", title)
            runtime.store.judgements.add(item, "one", kind, None, NOON)


def page(home, time, days=365, profile=None):
    with at(home, time) as runtime:
        return LexborHTMLParser(render(runtime, days, profile))


def headline(tree):
    return [box.css_first("dd").text() for box in tree.css("dl div")]


def rows(table):
    return [[cell.text().strip() for cell in row.css("td")] for row in table.css("tbody tr")]


def groups(tree):
    found = {}
    for node in tree.css("h3, td > span"):
        if node.tag == "h3":
            names = found[node.text(deep=False).strip()] = []
        else:
            names.append(node.text())
    return found


def test_before_the_first_run_it_says_what_to_do(home):
    configure(home, "a")
    home.run("report", home.path / "r.html")
    assert "newsfilterd run --once" in (home.path / "r.html").read_text()
    assert "in use" in home.run("report", home.config, status=2).stderr
    assert "did you mean one" in home.run("report", "r", "--profile", "onr", status=2).stderr


def test_each_item_counts_once_with_the_vote_that_stands(home):
    configure(home, "a")
    publish(home, "a", "apple", "berry", "cherry", "niche", "spam can", "spam tin")
    poll(home, NOON)
    vote(home, ("less", "apple"), ("more", "apple"), ("less", "berry"), ("more", "spam can"))
    vote(home, ("more", "cherry"), ("undo", "cherry"))
    tree = page(home, NOON)
    assert headline(tree) == ["6", "4", "1", "1"]
    assert [title.text().splitlines()[1:] for title in tree.css("figure title")] == [
        ["Delivered: 4", "Filtered out: 2"],
        ["Chosen by the filter: 67%", "Suggested: 0%"],
        ["More like this: 25%", "Less like this: 25%"],
    ]
    assert headline(page(home, NOON, profile="two")) == ["6", "3", "0", "0"]


def test_days_are_the_users_own_and_backlog_is_no_volume(home):
    configure(home, "a", timezone="Asia/Kolkata", backlog="none")
    for title, hours in [("backlog", 0), ("before midnight", 6.4), ("after midnight", 6.6)]:
        publish(home, "a", title)
        poll(home, NOON + hours * HOUR)
    assert [row[:2] for row in rows(page(home, NOON + 2 * DAY).css_first("table"))] == [
        ["4 Mar 2026", "0"],
        ["3 Mar 2026", "1"],
        ["2 Mar 2026", "1"],
    ]
    assert headline(page(home, NOON + 2 * DAY, days=2))[0] == "1"


def test_sources_are_sorted_by_what_they_bring(home):
    names = ["good", "best", "loud", "annoying", "young", "stale"]
    configure(home, *names, "broken")
    publish(home, "stale", "long ago")
    publish(home, "loud", "spam of old")
    poll(home, NOON - 40 * DAY)
    publish(home, "good", "apple", "berry")
    publish(home, "best", "cherry")
    publish(home, "loud", *(f"spam {number}" for number in range(30)))
    publish(home, "annoying", "gossip", "rumour", "hearsay")
    publish(home, "young", *(f"spam also {number}" for number in range(30, 70)))
    poll(home, NOON)
    vote(home, ("more", "cherry"), ("less", "gossip"), ("less", "rumour"), ("less", "hearsay"))
    assert groups(page(home, NOON)) == {
        "Earning their place": ["best", "good"],
        "Mostly noise": ["annoying", "loud"],
        "Failing or silent": ["broken", "stale"],
        "Too early to tell": ["young"],
    }


def test_feed_text_stays_text_and_nothing_is_loaded(home):
    title = '"><img src="x.png"> {{ 7 * 7 }}'
    home.configure(f"[sources.a]\nurl = './a.json'\ntitle = '{title}'")
    publish(home, "a", "apple")
    poll(home, NOON)
    tree = page(home, NOON)
    assert tree.css_first("td > span").text() == title
    assert not tree.css("script, link, [src], [href]")
    assert "url(" not in tree.html


@given(st.dictionaries(st.integers(0, 9999), st.tuples(*[st.integers(0, 10**6)] * 3), min_size=1))
def test_bars_hold_every_item_and_stay_inside_the_chart(days):
    by_slot = {
        int(NOON - age * DAY) // SLOT: Counts(1 + a + b + c, a, b, liked=a, disliked=b)
        for age, (a, b, c) in days.items()
    }
    spans = periods(by_slot, date(2026, 3, 2), UTC)
    assert len(spans) <= 53
    assert sum(span.days for span in spans) == max(days) + 1
    assert sum((span.counts for span in spans), Counts()) == sum(by_slot.values(), Counts())
    for chart in charts.draw(spans):
        if pieces := [piece for bar in chart.bars for piece in bar.pieces]:
            assert -1e-6 < min(piece.top for piece in pieces) < 50
            assert max(piece.top + piece.height for piece in pieces) == pytest.approx(100)
            assert all(float(t[:-1]) <= 100 for t in chart.ticks.values() if t.endswith("%"))
