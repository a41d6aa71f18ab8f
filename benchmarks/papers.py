"""The figures in docs/classifiers.md.

python benchmarks/papers.py DATA replays|condensing|tracking|self|names
"""

import argparse
import gzip
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np
from msgspec import structs

from newsfilterd.cli.output import print_table
from newsfilterd.config import build_classifier
from newsfilterd.evaluation import batches, evaluate, load_tasks
from newsfilterd.evaluation.tasks import read_stream
from newsfilterd.text.words import term_of
from newsfilterd_plugins.classifiers.chi2 import Buckets
from newsfilterd_plugins.classifiers.counts import Counts

CLASSIFIERS = "alpha-beta", "knn", "chi2-bayes"
STREAMS = "reuters", "newsgroups", "arxiv"
LARGE_PROFILE = 300
DRAWS = 8
NAME = re.compile(r"\b[A-Z][a-z]+(?:\s[A-Z][a-z]+)+")


def replays(streams):
    """Every task file with every classifier, through the command: quality, time and memory."""
    rows = []
    for path in sorted(streams.glob("*.json")):
        variants = [[name] for name in CLASSIFIERS]
        if "tracking" in path.name:
            variants += [["chi2-bayes", f"--option=adapt={a}"] for a in ("self", "confident")]
        for variant in variants:
            command = [sys.executable, "-m", "newsfilterd", "evaluate", path, "--json"]
            started = time.monotonic()
            child = subprocess.Popen([*command, "--classifier", *variant], stdout=subprocess.PIPE)
            result = json.load(child.stdout)
            usage = os.wait4(child.pid, 0)[2]
            quality = result["mean"]["t11su"] if "mean" in result else result["accuracy"]
            seconds = round(usage.ru_utime + usage.ru_stime), round(time.monotonic() - started)
            rows.append([path.stem, " ".join(variant), quality, *seconds, usage.ru_maxrss // 1024])
    print_table(["tasks", "classifier", "T11SU or accuracy", "CPU s", "wall s", "MB"], rows)
    return all(cpu < 60 and megabytes < 1000 for *_, cpu, _, megabytes in rows)


def condensing(streams):
    """alpha-beta on large profiles: whole, and held to a tenth of the examples they end with."""
    rows = []
    for stream in STREAMS[:2]:
        tasks = load_tasks(streams / f"{stream}.adaptive.json")
        steps = list(batches(tasks))
        for whole in evaluate(tasks, build_classifier("alpha-beta", {}), steps=steps).topics:
            name, examples = whole.topic.name, len(whole.topic.seeds) + len(whole.delivered)
            if examples >= LARGE_PROFILE:
                tenth = build_classifier("alpha-beta", {"max_examples": examples // 10})
                [small] = evaluate(tasks, tenth, only=[name], steps=steps).topics
                change = small.t11su - whole.t11su
                rows.append([stream, name[:40], examples, whole.t11su, small.t11su, change])
    print_table(["stream", "topic", "examples", "whole", "a tenth", "change"], rows)
    print(f"mean change {fmean(row[-1] for row in rows):+.3f}")
    return all(row[-1] >= -0.02 for row in rows)


def accuracy(tasks, steps, **options):
    return evaluate(tasks, build_classifier("chi2-bayes", options), steps=steps).accuracy


def tracking(streams):
    """Each way of adapting, item by item, with the default buckets and with the paper's."""
    settings = {}, {"bucket_size": 100}, {"bucket_size": 100, "chi2": "scores"}
    found = {}
    for seeds in 1, 2:
        tasks = load_tasks(streams / f"reuters12.tracking{seeds}.json")
        steps = list(batches(tasks))
        for adapt in "static", "self", "confident", "feedback":
            found[seeds, adapt] = [accuracy(tasks, steps, adapt=adapt, **s) for s in settings]
    headers = ["seeds", "adapt", "default", "equation 2", "equation 3"]
    print_table(headers, [[*key, *row] for key, row in found.items()])
    return all(
        found[n, "feedback"][0] >= 0.85
        and found[n, "confident"][0] > max(found[n, "static"][0], found[n, "self"][0])
        for n in (1, 2)
    )


def redrawn(streams, seeds):
    """Return the tracking task with other seeds, drawn from the items before its start."""
    tasks = load_tasks(streams / f"reuters12.tracking{seeds}.json")
    pools = defaultdict(list)
    with gzip.open(streams / "reuters12.jsonl.gz") as lines:
        for item in map(json.loads, list(lines)[: tasks.start]):
            for label in item["labels"]:
                pools[label].append(item["id"])
    return [
        replace(
            tasks,
            topics=[replace(t, seeds=chance.sample(pools[t.name], seeds)) for t in tasks.topics],
        )
        for chance in map(random.Random, range(DRAWS))
    ]


def self_training(streams):
    """Undo, one by one, the two choices that the paper leaves open."""
    chance = np.random.default_rng(0)

    def at_random(buckets):
        return chance.random((buckets.class_count, buckets.vectors.shape[1]))

    def every_class(counts, frequencies):
        return np.ones((len(frequencies), len(counts.sizes)), bool)

    rows = []
    for seeds in 1, 2:
        draws = redrawn(streams, seeds)
        steps = list(batches(draws[0], 100))
        for ties in "at random", "by tf-idf":
            for unfamiliar in "largest class", "no label":
                with ExitStack() as patches:
                    if ties == "at random":
                        patches.enter_context(patch.object(Buckets, "salience", at_random))
                    if unfamiliar == "largest class":
                        patches.enter_context(patch.object(Counts, "candidates", every_class))
                    static, own, sure = (
                        np.array([accuracy(t, steps, adapt=adapt, bucket_size=100) for t in draws])
                        for adapt in ("static", "self", "confident")
                    )
                wins = (
                    f"{sum(won)}/{DRAWS}" for won in (own > static, sure > np.fmax(own, static))
                )
                rows.append(
                    [seeds, ties, unfamiliar, static.mean(), own.mean(), sure.mean(), *wins]
                )
    headers = ["static", "self", "confident", "self beats static", "confident beats both"]
    print_table(["seeds", "ties", "no chosen term", *headers], rows)
    return True


def with_names(document, item):
    names = [term_of(" ".join(name.lower().split())) for name in NAME.findall(item.text[:5000])]
    every = np.append(np.repeat(document.terms, document.counts), np.array(names, np.uint32))
    terms, counts = np.unique(every, return_counts=True)
    return structs.replace(document, terms=terms, counts=counts.astype(np.uint16))


def names(streams):
    """The neighbour classifiers with runs of capitalised words as extra terms."""
    rows = []
    for stream in STREAMS:
        plain = load_tasks(streams / f"{stream}.adaptive.json")
        items = read_stream(streams / f"{stream}.jsonl.gz")
        named = replace(plain, documents=list(map(with_names, plain.documents, items)))
        for name in CLASSIFIERS[:2]:
            results = (evaluate(tasks, build_classifier(name, {})) for tasks in (plain, named))
            rows.append([stream, name, *(result.mean["t11su"] for result in results)])
    print_table(["stream", "classifier", "words", "words and names"], rows)
    return True


PARTS = {
    "replays": replays,
    "condensing": condensing,
    "tracking": tracking,
    "self": self_training,
    "names": names,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("part", choices=PARTS)
    arguments = parser.parse_args()
    if not PARTS[arguments.part](arguments.data / "streams"):
        sys.exit("a target was missed")
