"""Fits the coefficients in logistic/chance.py on replays of profiles drawn at random.

The replays run with the coefficients as they are, so after a change to the ranker, paste the
result in and run this again until it settles.
"""

import random
from multiprocessing import Pool

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.quality.profiles import STREAM_KINDS, Stream
from newsfilterd_plugins.classifiers.logistic import chance, filtering
from newsfilterd_plugins.classifiers.logistic.classifier import Logistic
from newsfilterd_plugins.classifiers.logistic.features import Features
from newsfilterd_plugins.classifiers.logistic.ranker import Ranker

LIKELY = 0.03
"""Items below this chance are most of the stream, and decide little: only a sample is kept."""
REFIT_GROWTH, ALWAYS_REFIT = 1.1, 30


class Recorder(Logistic):
    """Notes each item's signals. To save time, a mature profile is refitted only as it grows."""

    def __init__(self, relevant, weight, rows):
        self._relevant, self._weight, self._rows = relevant, weight, rows
        self._random = np.random.default_rng(0)

    def fit(self, training, background, previous):
        size = len(training.examples) + len(training.unjudged)
        current = previous and previous["background"] == background.version
        if current and ALWAYS_REFIT < size < previous["size"] * REFIT_GROWTH:
            return previous
        model = super().fit(training, background, previous)
        return model | {"size": size, "background": background.version}

    def score(self, model, documents, background):
        features = Features(documents, background)
        columns = Ranker(**model["ranker"]).ranks(features)
        signals = filtering.evidence(model, columns, features)[1]
        likely = chance.chances(signals) > LIKELY
        kept = likely | (self._random.random(len(likely)) < 0.03)
        # An unproven profile's decisions also shape what it learns.
        weight = self._weight * (1 + 12 * model["circumstances"]["unproven"] ** 2)
        wanted = [document.id in self._relevant for document in documents]
        row = wanted, np.where(likely, 1, 10) * weight, *map(signals.get, chance.COEFFICIENTS)
        self._rows.append(np.column_stack(np.broadcast_arrays(*row))[kept].astype(np.float32))
        return filtering.verdicts(model, columns, features)


def record(folder, kind):
    rows, stream, draw = [], Stream(folder, kind), random.Random(0)
    for _ in range(kind.profiles):
        interest = stream.interest(draw)
        # Each item counts for more in a rare interest, as it does in T11SU.
        recorder = Recorder(interest.relevant, kind.weight / len(interest.relevant) ** 0.6, rows)
        stream.replay(interest, recorder, draw)
    return np.vstack(rows)


def calibrate(folder):
    with Pool() as pool:
        work = [(folder, kind) for kind in STREAM_KINDS]
        rows = np.vstack(pool.starmap(record, work, chunksize=1))
    fitted = LogisticRegression(C=30, solver="newton-cholesky", fit_intercept=False)
    fitted.fit(rows[:, 2:].astype(float), rows[:, 0], rows[:, 1] / rows[:, 1].mean())
    for name, coefficient in zip(chance.COEFFICIENTS, fitted.coef_[0], strict=True):
        print(f'    "{name}": {coefficient:.2f},')
