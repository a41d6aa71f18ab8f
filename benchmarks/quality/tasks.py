"""Further tasks from a stream's `labels`: other topics, seeds and start points, and titles only."""

import gzip
import json
import random
from collections import defaultdict
from dataclasses import replace
from itertools import combinations

from newsfilterd.api import Item
from newsfilterd.evaluation import load_tasks
from newsfilterd.evaluation.tasks import Topic
from newsfilterd.text.analysis import analyse

STREAMS = "reuters", "newsgroups", "arxiv"
TUNING_DRAWS, REPORTING_DRAWS = (1, 2, 3), (1000,)
SINGLE, BOTH, ANY = 10, 6, 3
FEWEST_RELEVANT = 25
LARGEST_SHARE = 0.07


def bundled(folder, stream):
    return load_tasks(folder / f"{stream}.adaptive.json")


def rows(folder, stream):
    with gzip.open(folder / f"{stream}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def generated(folder, stream, *, titles=False, draws=REPORTING_DRAWS, start=1 / 3):
    tasks, lines = bundled(folder, stream), rows(folder, stream)
    documents = tasks.documents
    if titles:
        items = (Item(id=line["id"], title=line["title"]) for line in lines)
        documents = [analyse(item, position) for position, item in enumerate(items, 1)]
    start = int(len(lines) * start)
    topics = [
        Topic(
            name,
            [lines[index]["id"] for index in sorted(seeds)],
            frozenset(lines[index]["id"] for index in members if index >= start),
            kind,
        )
        for draw in draws
        for name, kind, members, seeds in _draw_topics(lines, start, random.Random(draw))
    ]
    return replace(tasks, documents=documents, start=start, topics=topics)


def _draw_topics(lines, start, chance):
    members = defaultdict(set)
    for index, line in enumerate(lines):
        for label in line["labels"]:
            members[label].add(index)

    def early(indices):
        return sorted(index for index in indices if index < start)

    def usable(indices):
        later = len(indices) - len(early(indices))
        return len(early(indices)) >= 3 and FEWEST_RELEVANT <= later <= LARGEST_SHARE * len(lines)

    def some(choices, count):
        return chance.sample(choices, min(count, len(choices)))

    labels = sorted(label for label in members if len(members[label]) >= FEWEST_RELEVANT)
    singles = [label for label in labels if usable(members[label])]
    pairs = [
        (a, b)
        for a, b in combinations(labels, 2)
        if usable(shared := members[a] & members[b])
        and len(shared) < 0.7 * min(len(members[a]), len(members[b]))
    ]
    for label in some(singles, SINGLE):
        yield label, "single", members[label], some(early(members[label]), 3)
    for a, b in some(pairs, BOTH):
        shared = members[a] & members[b]
        yield f"{a}&{b}", "both", shared, some(early(shared), 3)
    for _ in range(ANY):
        three = some(singles, 3)
        seeds = {index for label in three for index in some(early(members[label]), 2)}
        yield "|".join(three), "any", set().union(*(members[label] for label in three)), seeds
