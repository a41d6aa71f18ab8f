"""The whole loop on real feeds and a real labelled stream."""

import gzip
import json
import shutil

import pytest

from tests.support.data import corpus

POLL = 100


class Reader:
    """Serves the Reuters stream poll by poll; every cycle starts the program anew."""

    def __init__(self, world, web):
        self.world, self.web = world, web
        with gzip.open(corpus("streams/reuters.jsonl.gz"), "rt") as lines:
            self.stream = [json.loads(line) for line in lines][:3000]
        self.labels = {f"https://news.example/{row['id']}": row["labels"] for row in self.stream}

    def poll(self, start, count=POLL):
        items = [
            {"id": r["id"], "url": f"https://news.example/{r['id']}", "title": r["title"]}
            | {"content_text": r["text"]}
            for r in self.stream[start : start + count]
        ]
        feed = {"version": "https://jsonfeed.org/version/1.1", "items": items[::-1]}
        self.web.serve("/feed", json.dumps(feed))
        self.world.cycle()

    def utility(self, topic, start):
        """Two points for each wanted delivery, one off for any other."""
        for position in range(start, len(self.stream), POLL):
            self.poll(position)
        later = self.world.listed()[: len(self.stream) - start]
        return sum(2 if topic in self.labels[r["url"]] else -1 for r in later if r["accepted"])


@pytest.mark.parametrize("classifier", ["alpha-beta", "logistic"])
@pytest.mark.parametrize(
    ("topic", "about"),
    [
        ("topic:crude", "crude oil prices"),
        ("topic:grain", "grain harvest"),
        ("topic:trade", "international trade"),
    ],
)
def test_ten_moves_make_later_decisions_better(world, web, classifier, topic, about):
    reader, start = Reader(world, web), 1000
    profile = f'[profiles.news]\nabout = "{about}"\nclassifier = "{classifier}"\n'
    world.configure(f'[sources.r]\nurl = "{web.url("/feed")}"\n{profile}', feeds=())
    reader.poll(0, start)
    shutil.copytree(world.home.data, world.path / "before")
    without_votes = reader.utility(topic, start)
    shutil.rmtree(world.home.data)
    shutil.copytree(world.path / "before", world.home.data)

    delivered = world.listed("--accepted")  # newest first, as a mail client shows them
    wanted = [record for record in delivered if topic in reader.labels[record["url"]]][:7]
    others = [record for record in delivered if topic not in reader.labels[record["url"]]]
    root = world.home.data / "Maildir"
    for record in (wanted + others)[:10]:
        header = f"X-Newsfilterd-Item: {record['id']}".encode()
        [path] = [p for p in root.glob(".News.news/new/*") if header in p.read_bytes()]
        path.rename(root / (".News.More" if record in wanted else ".News.Less") / "new" / path.name)
    assert reader.utility(topic, start) > without_votes


@pytest.mark.parametrize("classifier", ["logistic", "alpha-beta", "knn", "chi2-bayes"])
def test_rebuild_changes_no_score(world, web, classifier):
    reader = Reader(world, web)
    profile = f'[profiles.news]\nabout = "crude oil"\nclassifier = "{classifier}"\n'
    world.configure(f'[sources.r]\nurl = "{web.url("/feed")}"\n{profile}', feeds=())
    for start in range(0, 500, POLL):
        reader.poll(start)
        for record in world.listed("--accepted")[:5]:
            wanted = "topic:crude" in reader.labels[record["url"]]
            world.run("more" if wanted else "less", record["id"])
    shutil.copytree(world.home.data, world.path / "before")
    reader.poll(500)
    expected = [record["score"] for record in world.listed()]
    shutil.rmtree(world.home.data)
    shutil.copytree(world.path / "before", world.home.data)
    world.run("rebuild")
    reader.poll(500)
    assert [record["score"] for record in world.listed()] == pytest.approx(expected, abs=1e-6)
