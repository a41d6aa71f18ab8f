"""Profiles drawn at random, to calibrate on: all kinds of streams, interests, starts and users."""

import random
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from benchmarks.quality.tasks import STREAMS, label_sets, rows, some
from newsfilterd.api import UNWANTED, WANTED, Example, Item
from newsfilterd.evaluation import Tasks, batches
from newsfilterd.evaluation.replay import Profile
from newsfilterd.evaluation.users import User
from newsfilterd.text.analysis import analyse

TEXT_LENGTHS = {"whole": [None], "titles": [0], "mixed": [0, 150, 250, 400, None]}
INTERESTS = {
    "single": 10,
    "both": 5,
    "any": 4,
    "many": 1.5,
    "part": 1.5,
    "wide": 0.5,
    "random": 1,
}
STARTS = {3: 10, 1: 1.5, 10: 1.5, 60: 1, "about": 4}
"""Examples of each part of the interest, or a description of each. All values are frequencies."""
POLLS, STARTERS = 100, 15


@dataclass(frozen=True, kw_only=True)
class Quitter(User):
    """Judges ten deliveries, and then no more."""

    seen: Counter = field(default_factory=Counter)

    def judges(self, profile, id, label):
        self.seen[profile] += 1
        return self.seen[profile] <= 10


USERS = (
    *[User()] * 6,
    *[User(likes_only=True), User(judged=0.3)] * 2,
    User(delay=500),
    User(judged=0.3, likes_only=True),
    Quitter(),
)


@dataclass(frozen=True)
class StreamKind:
    name: str
    text: str
    profiles: int
    short: bool = False
    """A few feeds in place of hundreds: 1,500 items, of which the first poll has 60."""

    @property
    def weight(self):
        return 0.4 if self.short else 1


STREAM_KINDS = [
    *(StreamKind(name, "whole", 200) for name in STREAMS),
    *(StreamKind(name, text, 90) for name in STREAMS for text in ("titles", "mixed")),
    *(StreamKind(name, text, 40, short=True) for name in STREAMS for text in TEXT_LENGTHS),
]


@dataclass(frozen=True)
class Interest:
    first_poll: int
    seeds: list
    relevant: frozenset


class Stream:
    def __init__(self, folder, kind):
        lines, cut = rows(folder, kind.name), random.Random(0)
        lines = lines[3000:6000:2] if kind.short else lines
        lengths = TEXT_LENGTHS[kind.text]
        self._documents = [
            analyse(Item(id=str(n), title=r["title"], text=r["text"][: cut.choice(lengths)]), n + 1)
            for n, r in enumerate(lines)
        ]
        start, size = (40, 20) if kind.short else (len(lines) // 10, 100)
        self._steps = list(batches(Tasks("adaptive", self._documents, start, []), size))
        self._fewest, largest = (10, 0.2) if kind.short else (25, 0.09)
        self._singles, self._pairs = (
            [sorted(found) for found in sets.values() if len(found) < largest * len(lines)]
            for sets in label_sets(lines, self._fewest)
        )

    def interest(self, draw):
        while True:
            first_poll = draw.randrange(len(self._steps) // 4)
            start = self._steps[first_poll][0][0].position - 1
            parts = self._parts(draw)
            relevant = frozenset(str(n) for part in parts for n in part if n >= start)
            if len(relevant) >= self._fewest and (seeds := self._seeds(parts, start, draw)):
                return Interest(first_poll, seeds, relevant | {seed.id for seed in seeds})

    def replay(self, interest, classifier, draw):
        def truth(id):
            return WANTED if id in interest.relevant else UNWANTED

        steps = self._steps[interest.first_poll :][:POLLS]
        examples = [Example(document=seed, label=WANTED) for seed in interest.seeds]
        if draw.random() < 0.15:  # the user has also voted on the first day's suggestions
            first, *steps = steps
            examples += [
                Example(document=d, label=truth(d.id), judged_at=first[0][-1].position)
                for d in draw.sample(first[0], STARTERS)
            ]
        name, labels = str(draw.random()), (WANTED, UNWANTED)
        profile = Profile(name, classifier, labels, examples, draw.choice(USERS), truth)
        for batch, background in steps:
            profile.step(batch, background)

    def _parts(self, draw):
        """Return the numbers of the items in each part of an interest."""
        everything = range(len(self._documents))
        match draw.choices(list(INTERESTS), list(INTERESTS.values()))[0]:
            case "both":
                return some(draw, self._pairs, 1)
            case "any":
                return some(draw, self._singles, 3)
            case "many":
                return [
                    some(draw, part, len(everything) // 80) for part in some(draw, self._singles, 8)
                ]
            case "part":
                return [
                    some(draw, part, len(part) * 2 // 5) for part in some(draw, self._singles, 1)
                ]
            case "wide":
                largest = sorted(self._singles, key=len)[-20:]
                return [list(set().union(*some(draw, largest, 10)))]
            case "random":
                return [some(draw, everything, len(everything) // 200) for _ in range(8)]
        return some(draw, self._singles, 1)

    def _seeds(self, parts, start, draw):
        count = draw.choices(list(STARTS), list(STARTS.values()))[0]
        if count == "about":
            return [self._description(part, draw) for part in parts if len(part) > 3]
        early = [[n for n in part if n < start] for part in parts]
        chosen = {n for part in early for n in some(draw, part, count)}
        return [self._documents[n] for n in sorted(chosen)]

    def _description(self, part, draw):
        """A few of the terms that are most typical of the part, as a stand-in for `about`."""
        members, count = [self._documents[n] for n in part], draw.choice([2, 3, 3, 5])
        terms, counts = np.unique(np.concatenate([d.terms for d in members]), return_counts=True)
        shares = counts / len(members)
        typical = np.argsort(-shares * np.log(shares / self._steps[-1][1].shares(terms)))
        chosen = np.sort(draw.sample(list(terms[typical[: count + 3]]), count))
        ones = np.ones(count, np.uint16)
        return replace(members[0], id="about:", position=0, terms=chosen, counts=ones)
