"""The second stage: a logistic regression from a rank to the chance that an item is wanted.

The same rank means more in a long text, beside a like, when the latest deliveries did better than
their scores, and in a young profile whose likes are diverse. A profile has too few judgements to
learn by how much, so the coefficients are fixed. `benchmarks.quality calibrate` fits them on
replays of many profiles, with all kinds of users.
"""

import numpy as np

from newsfilterd.api import Model
from newsfilterd_plugins.classifiers.logistic.features import Array, Features
from newsfilterd_plugins.classifiers.logistic.habits import Record, log_odds, logistic
from newsfilterd_plugins.classifiers.logistic.memory import Memory

COEFFICIENTS = {
    "constant": -3.38,
    "rank": 3.50,
    "length": -0.68,
    "rank by length": 0.90,
    "closeness": 3.07,
    "neighbours": 1.85,
    "described": 4.80,
    "described by youth": -9.35,
    "fit": 0.22,
    "surprise": 0.23,
    "untested": -0.18,
    "untested by length": 0.10,
    "youth by length": 0.43,
    "youth by fit": -3.91,
    "youth by breadth": 22.60,
}
_BULK, _BULK_CHANCE = 0.75, 0.04
_ENOUGH_DISLIKES, _ENOUGH_ITEMS = 15, 100
_SURPRISE_HALF_LIFE = 40
USUAL_BREADTH = 0.07
_WIDEST = 0.13
"""The coefficients know no wider interest. A short or uniform stream makes any seem wider."""


def calibration(
    *, centre: Array, fit: float, breadth: float, likes: float, dislikes: float, record: Record
) -> Model:
    """`centre` is the likes' mean latent vector, `fit` their mean rank, `breadth` the stream's."""
    recency = 0.5 ** (np.arange(len(record.scores))[::-1] / _SURPRISE_HALF_LIFE)
    spread = recency @ (record.scores * (1 - record.scores))
    return {
        "centre": centre.astype(np.float32),
        "offset": 0.0,
        "fit": fit,
        "breadth": min(breadth, _WIDEST),
        "youth": (3 / max(likes, 3)) ** 0.5,
        "untested": (1 + dislikes) ** -0.5,
        "surprise": float(recency @ (record.outcomes - record.scores) / (spread + 1)),
    }


def signals(model: Model, ranks: Array, features: Features) -> dict[str, Array | float]:
    calibration, length = model["calibration"], np.log1p(np.diff(features.words.indptr))
    neighbours, described = Memory(**model["memory"]).votes_on(model["ranker"]["terms"], features)
    centre = calibration["centre"]
    return {
        "constant": 1,
        "fit": calibration["fit"],
        "untested": calibration["untested"],
        "surprise": calibration["surprise"],
        "untested by length": calibration["untested"] * length,
        "youth by length": calibration["youth"] * length,
        "youth by fit": calibration["youth"] * calibration["fit"],
        "youth by breadth": calibration["youth"] * calibration["breadth"],
        "length": length,
        "rank": ranks,
        "rank by length": ranks * length,
        # A very short stream has no latent topics, and the words have to stand in for them.
        "closeness": features.latent @ centre if len(centre) else neighbours.clip(0),
        "neighbours": neighbours,
        "described": described,
        "described by youth": described * calibration["youth"],
    }


def chances(model: Model, ranks: Array, features: Features) -> Array:
    return logistic(_odds(model, ranks, features).clip(-30, 30))


def restrain(model: Model, ranks: Array, sample: Features, unknown: Array, dislikes: int) -> None:
    """Lower all chances until the bulk of the stream, the `unknown` of the sample, is unlikely.

    Many diverse likes and no dislike look like a wish for everything, and would bring a flood.
    A short stream is let be: it may well be mostly wanted, and is too small to flood anyone.
    """
    if dislikes < _ENOUGH_DISLIKES and unknown.sum() >= _ENOUGH_ITEMS:
        most = _BULK_CHANCE + (1 - _BULK_CHANCE) * dislikes / _ENOUGH_DISLIKES
        bulk = np.quantile(_odds(model, ranks, sample)[unknown], _BULK)
        model["calibration"]["offset"] = float(min(log_odds(np.array(most)) - bulk, 0))


def _odds(model: Model, ranks: Array, features: Features) -> Array:
    odds = np.full(len(ranks), model["calibration"]["offset"])
    for name, value in signals(model, ranks, features).items():
        odds += COEFFICIENTS[name] * value
    return odds
