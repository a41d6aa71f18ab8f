"""Fits the coefficients in logistic/chance.py on replays of the tuning tasks.

The replays run with the coefficients as they are, so after a change to the ranker, paste the
result in and run this again until it settles.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle
from multiprocessing import Pool

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from benchmarks.quality.tasks import STREAMS, TUNING_DRAWS, generated
from newsfilterd.api import UNWANTED, WANTED, Example
from newsfilterd.evaluation import batches
from newsfilterd.evaluation.replay import Profile
from newsfilterd.evaluation.users import User
from newsfilterd_plugins.classifiers.logistic import chance, filtering
from newsfilterd_plugins.classifiers.logistic.classifier import Logistic
from newsfilterd_plugins.classifiers.logistic.features import Features
from newsfilterd_plugins.classifiers.logistic.ranker import Ranker

LIKELY = 0.04
"""Items below this chance are most of the stream, and decide little: only a sample is kept."""
KEYWORDS, OF_THE_BEST = 3, 5


@dataclass(frozen=True, kw_only=True)
class Quitter(User):
    """Judges ten deliveries, and then no more."""

    seen: Counter = field(default_factory=Counter)

    def judges(self, profile, id, label):
        self.seen[profile] += 1
        return self.seen[profile] <= 10


USERS = (
    *[User()] * 6,
    User(delay=500),
    User(likes_only=True),
    User(judged=0.3),
    User(judged=0.3, likes_only=True),
    Quitter(),
)


class Recorder(Logistic):
    def __init__(self, relevant, rows):
        self._relevant, self._rows = relevant, rows
        self._random = np.random.default_rng(0)

    def score(self, model, documents, background):
        features = Features(documents, background)
        ranks = Ranker(**model["ranker"]).ranks(features)[:, 0]
        verdicts = filtering.verdicts(model, ranks, features)
        likely = np.array([verdict.scores[WANTED] > LIKELY for verdict in verdicts])
        kept = likely | (self._random.random(len(likely)) < 0.03)
        # A young profile's decisions also shape what it learns, and a rare topic's are fewer.
        weight = (1 + 4 * model["calibration"]["youth"] ** 2) / len(self._relevant) ** 0.3
        wanted = [document.id in self._relevant for document in documents]
        signals = chance.signals(model, ranks, features)
        columns = wanted, np.where(likely, 1, 10) * weight, *map(signals.get, chance.COEFFICIENTS)
        self._rows.append(np.column_stack(np.broadcast_arrays(*columns))[kept].astype(np.float32))
        return verdicts


def description(topic, documents, background, draw):
    """A few of the terms that are most typical of the topic, as a stand-in for `about`."""
    members = [document for document in documents if document.id in topic.relevant]
    terms, counts = np.unique(np.concatenate([d.terms for d in members]), return_counts=True)
    shares = counts / len(members)
    best = terms[np.argsort(-shares * np.log(shares / background.shares(terms)))[:OF_THE_BEST]]
    chosen = np.sort(draw.sample(list(best), KEYWORDS))
    ones = np.ones(KEYWORDS, np.uint16)
    return replace(members[0], id="about:", position=0, terms=chosen, counts=ones)


def record(folder, stream, titles):
    rows, profiles, users, draw = [], [], cycle(USERS), random.Random(0)
    tasks = generated(folder, stream, titles=titles, draws=TUNING_DRAWS, start=0.1)
    steps = list(batches(tasks))
    for number, topic in enumerate(tasks.topics):
        seeds = [d for d in tasks.documents[: tasks.start] if d.id in topic.seeds]
        if number % 4 == 3:
            seeds = [description(topic, tasks.documents, steps[-1][1], draw)]
        profiles.append(
            Profile(
                f"{stream} {titles} {number}",
                Recorder(topic.relevant, rows),
                (WANTED, UNWANTED),
                [Example(document=document, label=WANTED) for document in seeds],
                next(users),
                lambda id, topic=topic: WANTED if id in topic.relevant else UNWANTED,
            )
        )
    for batch, background in steps:
        for profile in profiles:
            profile.step(batch, background)
    return np.vstack(rows)


def calibrate(folder):
    with Pool() as pool:
        work = [(folder, stream, titles) for titles in (False, True) for stream in STREAMS]
        rows = np.vstack(pool.starmap(record, work, chunksize=1))
    fitted = LogisticRegression(C=30, solver="newton-cholesky", fit_intercept=False)
    fitted.fit(rows[:, 2:].astype(float), rows[:, 0], rows[:, 1] / rows[:, 1].mean())
    for name, coefficient in zip(chance.COEFFICIENTS, fitted.coef_[0], strict=True):
        print(f'    "{name}": {coefficient:.2f},')
