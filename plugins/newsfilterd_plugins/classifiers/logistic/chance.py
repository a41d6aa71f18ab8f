"""The second stage: a logistic regression from a rank to the chance that an item is wanted.

The same rank means more when the likes were hard to fit, when dislikes have marked the boundary,
and when the latest deliveries did better than their scores. A profile has too few judgements to
learn by how much, so the coefficients are fixed. They were fitted on replays of many profiles,
with all kinds of users.
"""

import numpy as np

from newsfilterd.api import Model
from newsfilterd_plugins.classifiers.logistic.features import Array, Features
from newsfilterd_plugins.classifiers.logistic.habits import Record, logistic

_COEFFICIENTS = {
    "constant": -2.5,
    "fit": -3.75,
    "untested": -0.55,
    "surprise": 0.74,
    "length": 0.12,
    "rank": 8.95,
    "closeness": 1.15,
}
_SURPRISE_HALF_LIFE = 10


def calibration(*, centre: Array, fit: float, dislikes: float, record: Record) -> Model:
    """`centre` is the likes' mean latent vector, and `fit` their mean rank."""
    recency = 0.5 ** (np.arange(len(record.scores))[::-1] / _SURPRISE_HALF_LIFE)
    spread = recency @ (record.scores * (1 - record.scores))
    return {
        "centre": centre.astype(np.float32),
        "fit": fit,
        "untested": (1 + dislikes) ** -0.5,
        "surprise": float(recency @ (record.outcomes - record.scores) / (spread + 1)),
    }


def signals(calibration: Model, ranks: Array, features: Features) -> dict[str, Array | float]:
    return {
        "constant": 1,
        "fit": calibration["fit"],
        "untested": calibration["untested"],
        "surprise": calibration["surprise"],
        "length": np.log1p(np.diff(features.words.indptr)),
        "rank": ranks,
        "closeness": features.latent @ calibration["centre"],
    }


def chances(calibration: Model, ranks: Array, features: Features) -> Array:
    odds = np.zeros(len(ranks))
    for name, value in signals(calibration, ranks, features).items():
        odds += _COEFFICIENTS[name] * value
    return logistic(odds.clip(-30, 30))
