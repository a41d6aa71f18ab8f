"""The filter as users run it: through `run --once`, `more` and `less`, restarted at each poll."""

import json
import random
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.measure import measure
from benchmarks.quality.tasks import bundled, rows
from newsfilterd.config import build_classifier
from newsfilterd.evaluation import evaluate
from newsfilterd.evaluation.measures import t11su
from tests.support.cli import Home
from tests.support.web import Web

FEWEST_RELEVANT = 50
BATCH = 100
REPLAYED = 4000
STORED = 100_000
JUDGED = 5000
LARGEST_POLL = 5000


@contextmanager
def installation(profiles):
    """Yield a home, and a function that publishes some of a stream's lines."""
    web = Web()

    def publish(lines):
        entries = [
            {
                "id": line["id"],
                "url": f"https://example.org/{line['id']}",
                "title": line["title"],
                "content_text": line["text"],
            }
            for line in lines
        ]
        feed = {"version": "https://jsonfeed.org/version/1.1", "items": entries[::-1]}
        return web.serve("/feed.json", json.dumps(feed))

    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        tables = "".join(f"[profiles.{name}]\nexplore = 0\n" for name in profiles)
        home.configure(f'feeds = ["{publish([])}"]\n{tables}')
        try:
            yield home, publish
        finally:
            web.close()


def listed(home, *arguments):
    """Yield each decision with its id in the stream."""
    for decision in json.loads(home.run("list", "--json", *arguments).stdout):
        yield decision["url"].rpartition("/")[2], decision


def replay(folder):
    """The same topics through `evaluate` and through the commands."""
    tasks, lines = bundled(folder, "reuters"), rows(folder, "reuters")
    end = tasks.start + REPLAYED
    ids = {line["id"] for line in lines[:end]}
    topics = {
        f"p{number}": replace(topic, relevant=topic.relevant & ids)
        for number, topic in enumerate(tasks.topics)
        if len(topic.relevant & ids) >= FEWEST_RELEVANT
    }
    tasks = replace(tasks, documents=tasks.documents[:end], topics=list(topics.values()))
    expected = evaluate(tasks, build_classifier("logistic", {})).topics
    outcomes = {profile: [] for profile in topics}
    with installation(topics) as (home, publish):
        publish(lines[: tasks.start])
        home.cycle()
        known = {id: decision["id"] for id, decision in listed(home, "--limit", 0)}
        for profile, topic in topics.items():
            home.run("more", "--profile", profile, *(known[id] for id in topic.seeds))
        for start in range(tasks.start, end, BATCH):
            publish(lines[start : start + BATCH])
            home.cycle()
            votes = {}
            for id, decision in listed(home, "--accepted", "--limit", 0):
                if not decision["feedback"]:
                    wanted = id in topics[decision["profile"]].relevant
                    outcomes[decision["profile"]].append(wanted)
                    vote = "more" if wanted else "less", "--profile", decision["profile"]
                    votes.setdefault(vote, []).append(decision["id"])
            for vote, items in votes.items():
                home.run(*vote, *items)
    scores = {
        result.topic.name: (result.t11su, t11su(sum(y), y.count(False), len(result.topic.relevant)))
        for result, y in zip(expected, outcomes.values(), strict=True)
    }
    scores["mean"] = map(fmean, zip(*scores.values(), strict=True))
    for name, (evaluated, commanded) in scores.items():
        print(f"{name:45} evaluate {evaluated:.3f}  commands {commanded:.3f}")


def scale(folder):
    """What one more vote costs on a large database."""
    originals, chance = rows(folder, "newsgroups"), random.Random(0)

    def fresh(number):
        line = originals[number % len(originals)]
        words = [word for word in line["text"].split()[:400] if chance.random() < 0.8]
        return {"id": str(number), "title": f"{line['title']} {number}", "text": " ".join(words)}

    def wanted(id):
        return any(
            label.startswith("sci.") for label in originals[int(id) % len(originals)]["labels"]
        )

    with installation(["news"]) as (home, publish):
        for start in range(0, STORED, LARGEST_POLL):
            publish(map(fresh, range(start, start + LARGEST_POLL)))
            print(f"a poll of {LARGEST_POLL} items:", measure(home.command("run", "--once")))
        recent = dict(listed(home, "--limit", 4 * JUDGED))
        liked = [d["id"] for id, d in recent.items() if wanted(id)][: JUDGED // 2]
        others = [d["id"] for id, d in recent.items() if not wanted(id)]
        home.run("more", *liked)
        home.run("less", *others[: JUDGED // 2])
        home.cycle()

        def poll(*numbers):
            publish(map(fresh, numbers))
            return measure(home.command("run", "--once"))

        poll(STORED)
        home.run("undo", others[0])
        poll(STORED + 1)
        print("a poll of one item, no vote:", poll(STORED + 2))
        [(_, before)] = listed(home, "--limit", 1)
        print("more:", measure(home.command("more", before["id"])))
        print("a poll of one item, after it:", poll(STORED + 2 + len(originals)))
        [(_, after)] = listed(home, "--limit", 1)
        print(f"the liked item had scored {before['score']:.3f}; its like, {after['score']:.3f}")
