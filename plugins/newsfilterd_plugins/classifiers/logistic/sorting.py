"""Sorting into topics: one ranker column for each, and the highest wins."""

import numpy as np

from newsfilterd.api import Background, Model, Training, Verdict
from newsfilterd_plugins.classifiers.logistic.features import Array, Features
from newsfilterd_plugins.classifiers.logistic.lessons import latest, stand_ins
from newsfilterd_plugins.classifiers.logistic.memory import remember
from newsfilterd_plugins.classifiers.logistic.ranker import fit_ranker, stress_on

_EXAMPLES_PER_TOPIC = 100
_STAND_IN_WEIGHT = 0.03
_SHARPNESS = 10
_LEAST_LEAD = 0.0


def fit(training: Training, background: Background) -> Model:
    examples = latest(training.examples, _EXAMPLES_PER_TOPIC)
    documents = [example.document for example in examples]
    others, missing = stand_ins(documents, background)
    features = Features(documents + others, background)
    targets = np.zeros((len(features.positions), len(training.labels)))
    targets[np.arange(len(examples)), [training.labels.index(e.label) for e in examples]] = 1
    weights = np.repeat([1, _STAND_IN_WEIGHT], [len(examples), len(others)])
    members = targets[: len(examples)]
    stress = stress_on(features, members, 1 - members, background)
    ranker = fit_ranker(features, stress, targets, weights, missing * _STAND_IN_WEIGHT, background)
    return {"ranker": vars(ranker), "memory": vars(remember(examples, weights, features))}


def verdicts(model: Model, ranks: Array) -> list[Verdict]:
    labels = model["labels"]
    odds = np.exp(_SHARPNESS * (ranks - ranks.max(axis=1, keepdims=True)))
    chances = odds / odds.sum(axis=1, keepdims=True)
    # Nothing in an item speaks for a topic unless it ranks above an empty one.
    fits = (ranks - model["ranker"]["intercept"]).max(axis=1) > _LEAST_LEAD
    return [
        Verdict(labels[best] if fit else None, dict(zip(labels, row, strict=True)))
        for best, fit, row in zip(ranks.argmax(axis=1), fits, chances.tolist(), strict=True)
    ]
