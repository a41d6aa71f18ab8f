"""The package of docs/plugins.md, installed from the page's own code blocks."""

import json
import re
import sys
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from newsfilterd import api
from tests.docs.pages import PLUGIN_GUIDE, blocks
from tests.install.tools import run
from tests.support.web import Reply

pytestmark = pytest.mark.usefixtures("guide_installed")

[CONFIG] = [block.text for block in blocks(PLUGIN_GUIDE) if block.is_config]
SERVER = "https://mastodon.example"
TOKEN = "open-sesame"


@pytest.fixture
def post(home, web, monkeypatch):
    """Configure `home` as the guide does, for a local server. Return a function that posts."""
    posts = []

    def timeline(request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply(status=401)
        [after] = parse_qs(urlsplit(request.path).query).get("min_id", ["0"])
        return Reply(json.dumps(posts[int(after) :][::-1]))

    def post(*texts):
        for text in texts:
            id, now = str(len(posts) + 1), datetime.now(UTC).isoformat()
            url = web.url(f"/@ada/{id}")
            fields = {"id": id, "uri": url, "url": url, "content": f"<p>{text}</p>", "reblog": None}
            posts.append(fields | {"account": {"acct": "ada"}, "created_at": now})

    web.handle("/api/v1/timelines/home", timeline)
    monkeypatch.setenv("MASTODON_TOKEN", TOKEN)
    assert SERVER in CONFIG
    home.configure(CONFIG.replace(SERVER, web.url()))
    return post


def test_its_own_tests_pass(guide_project):
    output = run(sys.executable, "-P", "-m", "pytest", "-v", "-W", "error", cwd=guide_project)
    for suite in "TestTimeline", "TestCentroid", "TestChecklist", "TestTicks":
        assert re.search(f"{suite}::.* PASSED", output), output


def test_its_types_are_listed(home):
    rows = [line.split()[:3] for line in home.run("plugins").stdout.splitlines()]
    assert [row[:2] for row in rows if row[2:] == ["newsfilterd_extras"]] == [
        ["source", "mastodon"],
        ["classifier", "centroid"],
        ["sink", "checklist"],
        ["feedback", "ticks"],
    ]


def test_ticks_in_the_checklist_change_what_is_delivered(home, post):
    def tick(old, new):
        reading.write_text(reading.read_text().replace(old, new))

    reading = home.path / "reading.md"
    post("Sourdough bread from rye flour", "A telescope for *Saturn*", "Football league results")
    home.cycle()
    assert reading.read_text().count("- [ ] ") == 3  # one match and two suggestions
    assert r"[A telescope for \*Saturn\*](http://127.0.0.1" in reading.read_text()

    tick("[ ] [A telescope", "[x] [A telescope")
    tick("[ ] [Football", "[-] [Football")
    post("Saturn through my new telescope", "The football league restarts")
    home.cycle()
    found = {decision["title"]: decision for decision in home.decisions()}
    chosen = {title for title, d in found.items() if d["accepted"] and d["reason"] == "classifier"}
    assert chosen == {"Sourdough bread from rye flour", "Saturn through my new telescope"}
    assert found["Football league results"]["feedback"] == "less"
    why = home.run("why", found["Saturn through my new telescope"]["id"]).stdout
    assert "like the wanted items" in why

    tick("[-]", "[ ]")
    home.cycle()
    assert [d["feedback"] for d in home.decisions() if d["feedback"]] == ["more"]


def test_a_failure_is_reported_in_the_plugins_words(home, post, monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", "expired-token")
    assert "source toots: Mastodon answered 401" in home.cycle(status=1).stderr


def test_its_options_are_checked_like_the_bundled_ones(home):
    home.configure(
        CONFIG.replace(SERVER, "mastodon.example")
        .replace("threshold = 0.1", "threshold = 7")
        .replace('path = "reading.md"', 'paht = "reading.md"', 1)
        .replace('path = "reading.md"', "path = 3")
    )
    complaints = home.run("check", status=2).stderr
    for expected in (
        "sources.toots: write the server like",
        "profiles.bread.classifier.threshold: expected a number <= 1",
        "sinks.reading.path: missing",
        "sinks.reading.paht: unknown key; did you mean path?",
        "feedback.reading.path: expected text in quotes",
    ):
        assert expected in complaints


def test_the_reference_names_every_field_of_the_context():
    reference = PLUGIN_GUIDE.read_text("utf-8").partition("### Context")[2]
    assert [name for name in api.Context.__dataclass_fields__ if f"`{name}" not in reference] == []
