"""The second stage: a logistic regression from a rank to the chance that an item is wanted.

The same rank means more beside a like, and when the latest deliveries did better than their scores.
It means less while a profile with diverse likes has had no hit. A profile has too few judgements to
learn by how much, so the coefficients are fixed. `benchmarks.quality calibrate` fits them on
replays of many profiles, with all kinds of users.
"""

from dataclasses import dataclass

import numpy as np

from newsfilterd_plugins.classifiers.logistic.features import Array, Features
from newsfilterd_plugins.classifiers.logistic.habits import Record, logistic
from newsfilterd_plugins.classifiers.logistic.memory import Nearest

COEFFICIENTS = {
    "constant": -6.35,
    "rank": 9.68,
    "lead in a liked subject": 0.74,
    "neighbours by length": 0.59,
    "neighbours while unproven": -1.13,
    "spread while unproven": -7.90,
    "surprise once proven": 0.89,
    "short stream while young": 4.26,
    "rank from a description": -2.00,
}
_FEW = 3
_SHORTEST_STREAM = 40
_LEAST_SPREAD = 0.02
_SURPRISE_HALF_LIFE = 40


@dataclass(frozen=True)
class Circumstances:
    """What the chances depend on that is the same for every item."""

    mean: float
    spread: float
    """Those of the stream's ranks."""
    shortness: float
    youth: float
    """1 up to a few likes, and then less."""
    unproven: float
    """1 until a delivery is liked, and then less."""
    surprise: float
    described: bool

    @classmethod
    def of(cls, stream: Array, likes: int, described: bool, record: Record) -> "Circumstances":
        """`stream` holds the ranks of random items."""
        recency = 0.5 ** (np.arange(len(record.scores))[::-1] / _SURPRISE_HALF_LIFE)
        variance = recency @ (record.scores * (1 - record.scores))
        return cls(
            mean=float(stream.mean()) if len(stream) else 0.0,
            spread=float(stream.std()) if len(stream) else 0.0,
            shortness=(_SHORTEST_STREAM / max(len(stream), _SHORTEST_STREAM)) ** 0.5,
            youth=(_FEW / max(likes, _FEW)) ** 0.5,
            unproven=_FEW / (_FEW + record.hits),
            surprise=float(recency @ (record.outcomes - record.scores) / (variance + 1)),
            described=described,
        )

    def signals(
        self, ranks: Array, nearest: Nearest, features: Features
    ) -> dict[str, Array | float]:
        rank = np.arcsinh(3 * ranks) / 3  # far out, a step in rank says less
        lead = np.arcsinh((ranks - self.mean) / (self.spread + _LEAST_SPREAD))
        neighbours = nearest.like - nearest.dislike
        return {
            "constant": 1,
            "rank": rank,
            "lead in a liked subject": lead * nearest.subject,
            "neighbours by length": neighbours * np.log1p(np.diff(features.words.indptr)),
            "neighbours while unproven": neighbours * self.unproven,
            "spread while unproven": self.spread * self.unproven,
            "surprise once proven": self.surprise * (1 - self.unproven),
            "short stream while young": self.shortness * self.youth,
            "rank from a description": rank * self.youth * self.described,
        }


def chances(signals: dict[str, Array | float]) -> Array:
    odds = np.asarray(sum(COEFFICIENTS[name] * value for name, value in signals.items()), float)
    return logistic(odds.clip(-30, 30))
