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
SEED = 1000
SINGLE, BOTH, ANY = 10, 6, 3
FEWEST_RELEVANT = 25
LARGEST_SHARE = 0.07


def bundled(folder, stream):
    return load_tasks(folder / f"{stream}.adaptive.json")


def rows(folder, stream):
    with gzip.open(folder / f"{stream}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def generated(folder, stream, *, titles=False):
    tasks, lines = bundled(folder, stream), rows(folder, stream)
    documents = tasks.documents
    if titles:
        items = (Item(id=line["id"], title=line["title"]) for line in lines)
        documents = [analyse(item, position) for position, item in enumerate(items, 1)]
    start = len(lines) // 3
    topics = [
        Topic(
            name,
            [lines[index]["id"] for index in sorted(seeds)],
            frozenset(lines[index]["id"] for index in members if index >= start),
            kind,
        )
        for name, kind, members, seeds in _draw_topics(lines, start, random.Random(SEED))
    ]
    return replace(tasks, documents=documents, start=start, topics=topics)


def label_sets(lines, fewest):
    """Return the lines of each label, and of each pair of labels that is well short of either."""
    members = defaultdict(set)
    for index, line in enumerate(lines):
        for label in line["labels"]:
            members[label].add(index)
    singles = {label: members[label] for label in sorted(members) if len(members[label]) >= fewest}
    pairs = {
        f"{a}&{b}": shared
        for a, b in combinations(singles, 2)
        if fewest <= len(shared := members[a] & members[b])
        and len(shared) < 0.7 * min(len(members[a]), len(members[b]))
    }
    return singles, pairs


def some(chance, choices, count):
    return chance.sample(choices, min(count, len(choices)))


def _draw_topics(lines, start, chance):
    def early(indices):
        return sorted(index for index in indices if index < start)

    def usable(indices):
        later = len(indices) - len(early(indices))
        return len(early(indices)) >= 3 and FEWEST_RELEVANT <= later <= LARGEST_SHARE * len(lines)

    members, pairs = label_sets(lines, FEWEST_RELEVANT)
    singles = [label for label in members if usable(members[label])]
    for label in some(chance, singles, SINGLE):
        yield label, "single", members[label], some(chance, early(members[label]), 3)
    for name in some(chance, [name for name in pairs if usable(pairs[name])], BOTH):
        yield name, "both", pairs[name], some(chance, early(pairs[name]), 3)
    for _ in range(ANY):
        three = some(chance, singles, 3)
        seeds = {index for label in three for index in some(chance, early(members[label]), 2)}
        yield "|".join(three), "any", set().union(*(members[label] for label in three)), seeds
