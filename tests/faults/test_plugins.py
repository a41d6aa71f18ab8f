import json
import shutil
import time
from pathlib import Path

import pytest

from newsfilterd.pipeline import collect, parallel
from tests.faults.faulty_plugin import NONSENSE
from tests.service.rig import EVERYTHING, cycle_at, subjects

STEPS = {
    "sources": ["build", "poll"],
    "sinks": ["build", "deliver"],
    "feedback": ["build", "read"],
    "profiles": ["build", "fit", "score", "explain"],
}


@pytest.fixture
def install(home, monkeypatch):
    """Install a module as pip would, with an entry point."""
    site = home.path / "site"
    site.mkdir()
    shutil.copy(Path(__file__).with_name("faulty_plugin.py"), site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.syspath_prepend(site)

    def add(name, source=None):
        if source is not None:
            (site / f"{name}.py").write_text(source)
        (info := site / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[newsfilterd]\n{name} = {name}\n")

    return add


def table(section, step, way):
    use = f'{{ type = "faulty", step = "{step}", way = {json.dumps(way)} }}'
    return f"{step}-{way} = " + (f"{{ classifier = {use} }}" if section == "profiles" else use)


@pytest.mark.parametrize("section", STEPS)
def test_each_faulty_plugin_is_named_and_the_rest_go_on(home, feed, install, section):
    install("faulty_plugin")
    faults = [
        (step, way)
        for step in STEPS[section]
        for way in ["raise", "exit", *range(len(NONSENSE.get(step, ())))]
    ]
    names = [f"{step}-{way}" for step, way in faults]
    sources = ["feed", *names * (section == "sources")]
    home.configure(
        "\n".join([f"[{section}]", *(table(section, *fault) for fault in faults), feed.toml()])
        + '[sinks.news]\ntype = "folder"\nmaildir = "data/Maildir"\n'
        + f"{EVERYTHING}sources = {sources}"
    )
    feed.publish()
    log = home.cycle(status=1).stderr
    assert [name for name in names if f" {name}: " not in log] == []
    assert subjects(home) == feed.titles
    report = json.loads(home.run("status", "--json", status=1).stdout)
    assert sorted(part["name"] for part in report[section] if part["error"]) == sorted(names)

    # What they missed is kept for when they are mended.
    if section == "sinks":
        assert all(part["waiting"] == 1 for part in report["sinks"] if part["error"])
    if section == "profiles":
        mended = "".join(f'[profiles.{name}]\nclassifier = "all"\n' for name in names)
        home.configure(feed.toml() + mended)
        home.cycle()
        assert subjects(home) == feed.titles * (1 + len(names))


def test_packages_that_fail_to_load_are_named_and_the_rest_go_on(home, feed, install):
    hook = "from newsfilterd.api import *\n@hookimpl\ndef newsfilterd_%s: %s"
    packages = {
        "lacks_a_library": "import no_such_library",
        "has_bad_syntax": "def (",
        "exits": "raise SystemExit(0)",
        "raises_in_hook": hook % ("sinks()", "1 / 0"),
        "returns_nonsense": hook % ("sources()", "return ['feed']"),
        "misspells_hook": hook % ("sauces()", "return []"),
        "takes_a_name": hook % ("sources()", "return [Plugin('feed', print)]"),
    }
    for name, source in packages.items():
        install(name, source)
    feed.publish()
    home.configure(f'{feed.toml()}[sources.lost]\ntype = "theirs"\n{EVERYTHING}')
    for log in (home.cycle(status=1).stderr, home.run("plugins", status=1).stderr):
        assert [name for name in packages if f"plugin {name} " not in log] == []
    assert subjects(home) == feed.titles


def test_calls_that_never_end_fail_alone(home, feed, install, monkeypatch):
    install("faulty_plugin")
    monkeypatch.setattr(parallel, "PATIENCE", 5)  # the sound calls have no longer either
    feed.publish()
    hanging = ["[sources]", table("sources", "poll", "hang"), feed.toml()]
    home.configure("\n".join(hanging) + EVERYTHING + 'sources = ["feed", "poll-hang"]')
    assert cycle_at(home, time.time()).failed == {"source poll-hang"}
    assert subjects(home) == feed.titles
    assert "no answer within" in home.run("status", status=1).stdout


def test_a_source_that_always_has_more_does_not_hold_up_the_daemon(
    home, feed, install, monkeypatch
):
    install("faulty_plugin")
    monkeypatch.setattr(collect, "PATIENCE", 0.1)
    feed.publish()
    endless = ["[sources]", table("sources", "poll", "endless"), feed.toml()]
    home.configure("\n".join(endless) + EVERYTHING)
    assert cycle_at(home, time.time(), eager=False).delivered == 1
