import time
from contextlib import closing

import pytest

from newsfilterd.learning import background
from newsfilterd.store import Store
from tests.service.rig import DAY, EVERYTHING, cycle_at, move, subjects

NOW = time.time()


@pytest.fixture(autouse=True)
def short_window(monkeypatch):
    """The latest items keep their text at any age, and these tests have few."""
    monkeypatch.setattr(background, "WINDOW", 1)


def test_old_text_goes_and_identity_titles_and_judged_text_stay(home, feed):
    home.configure(feed.toml() + EVERYTHING)
    judged, plain = feed.publish(2)
    cycle_at(home, NOW)
    move(home, judged, "More")
    for days in (29, 400):
        feed.publish()
        cycle_at(home, NOW + days * DAY)
        found = [
            len(home.decisions("--search", word)) for word in ("feedword0", "feedword1", plain)
        ]
        assert found == [1, days < 30, 1]
    feed.publish()
    assert cycle_at(home, NOW + 401 * DAY).new == 1
    assert subjects(home) == feed.titles

    move(home, plain, "Less")  # long after its text and its token have gone
    cycle_at(home, NOW + 402 * DAY)
    votes = {d["title"]: d["feedback"] for d in home.decisions() if d["feedback"]}
    assert votes == {judged: "more", plain: "less"}
    home.configure(feed.toml())
    assert "1 like and 1 dislike" in home.run("rebuild").stdout


def test_what_waits_for_a_sink_keeps_its_text(home, web, feed):
    hook = web.serve("/hook", status=503)
    home.configure(f'{feed.toml()}[sinks.hook]\ntype = "webhook"\nurl = "{hook}"\n{EVERYTHING}')
    feed.publish(3)
    cycle_at(home, NOW)
    cycle_at(home, NOW + 400 * DAY)
    web.serve("/hook")
    assert cycle_at(home, NOW + 401 * DAY).delivered == 3
    assert b"feedword0" in web.hits("/hook")[-3].body


def test_the_search_index_sheds_what_was_forgotten(home, feed):
    home.configure(feed.toml() + EVERYTHING + 'never = ["story"]')
    feed.publish(100)
    filler = " ".join(f"word{number}" for number in range(1000))
    feed.entries = [entry.replace("others", filler) for entry in feed.entries]
    sizes = []
    for days in (0, 2, 40):
        cycle_at(home, NOW + days * DAY)
        with closing(Store(home.data / "newsfilterd.db")) as store:
            sizes.append(store.db.value("SELECT sum(length(block)) FROM search_data"))
            store.db.write("INSERT INTO search (search) VALUES ('integrity-check')")
    assert sizes[2] < sizes[1] / 10
