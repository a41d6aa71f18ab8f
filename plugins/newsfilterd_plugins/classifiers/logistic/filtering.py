"""Filtering: from a rank to the chance that an item is wanted, and from that to a delivery."""

from collections.abc import Sequence

import numpy as np

from newsfilterd.api import UNWANTED, WANTED, Background, Example, Model, Training, Verdict
from newsfilterd_plugins.classifiers.logistic import chance, exploration
from newsfilterd_plugins.classifiers.logistic.features import Array, Features, sample_of
from newsfilterd_plugins.classifiers.logistic.habits import Habits, infer_habits
from newsfilterd_plugins.classifiers.logistic.lessons import (
    is_description,
    latest,
    stand_ins,
    standing,
)
from newsfilterd_plugins.classifiers.logistic.memory import remember
from newsfilterd_plugins.classifiers.logistic.ranker import fit_ranker

_EXAMPLES_PER_LABEL = 1500
_UNJUDGED = 200
_UNJUDGED_WEIGHT = 0.08
"""What a delivery is worth, with its likely label, when its being passed over says nothing."""
_FEW_AND_MANY_LIKES, _NEAR_MISS_WEIGHTS = (20, 200), (0.4, 0.8)
_NEAR_MISS_TARGET = 0.15
"""A disliked delivery was still close to the subject. At full weight and a target of zero, a few
of them make the ranker turn away from the subject itself."""
_UNJUDGED_DOUBT, _IGNORED_DOUBT = 0.05, 2.4
"""What passing over an item weighs: if the user has dislikes, and if that is their only no."""
_STAND_IN_WEIGHT = 0.07
_RARE_LIKES = 0.35
_KEYWORD_TARGET = 2.5


def fit(training: Training, background: Background) -> Model:
    examples = latest(training.examples, _EXAMPLES_PER_LABEL)
    habits = infer_habits(training)
    unjudged = training.unjudged[-_UNJUDGED:]
    known = [e.document for e in examples] + [shown.document for shown in unjudged]
    others, missing = stand_ins(known, background)
    features = Features(known + others, background)

    judged = standing(examples, features.latent[: len(examples)])
    liked = np.array([example.label == WANTED for example in examples], bool)
    guesses, certainty = _guesses(habits)
    weights = np.concatenate(
        [judged * _boosts(examples, liked, habits), certainty, [_STAND_IN_WEIGHT] * len(others)]
    )
    targets = np.concatenate([[_target(e) for e in examples], guesses, np.zeros(len(others))])
    ranker, fitted = fit_ranker(
        features, targets[:, None], weights, missing * _STAND_IN_WEIGHT, background
    )
    memory = remember(examples, np.where(liked, judged, -judged), features)
    model: Model = {"ranker": vars(ranker), "memory": vars(memory)}

    likes = np.flatnonzero(liked)
    if not len(likes):
        return model
    shares = judged[likes] / (judged[likes].sum() + 1e-9)
    dislikes = len(examples) - len(likes) + float(habits.doubts[-_UNJUDGED:].sum())
    sample = sample_of(background)
    unknown = ~np.isin(sample.positions, features.positions[: len(known)])
    ranks = ranker.ranks(sample)[:, 0]
    stream = ranks[unknown]
    model |= {
        "calibration": chance.calibration(
            centre=shares @ features.latent[likes],
            fit=float(shares @ (fitted[likes, 0] / targets[likes])),
            breadth=float(stream.mean()) if len(stream) else chance.USUAL_BREADTH,
            likes=len(likes),
            dislikes=dislikes,
            record=habits.record,
        ),
        "bar": exploration.bar(habits.record, len(likes), dislikes, stream, training.position),
    }
    chance.restrain(model, ranks, sample, unknown, len(examples) - len(likes))
    return model


def verdicts(model: Model, ranks: Array, features: Features) -> list[Verdict]:
    if "calibration" not in model:
        return [Verdict(UNWANTED, {WANTED: 0.0, UNWANTED: 1.0})] * len(ranks)
    chances = chance.chances(model, ranks, features)
    accepted = exploration.clears(model["bar"], chances, ranks, features.positions)
    return [
        Verdict(WANTED if yes else UNWANTED, {WANTED: wanted, UNWANTED: 1 - wanted})
        for yes, wanted in zip(accepted.tolist(), chances.tolist(), strict=True)
    ]


def _boosts(examples: Sequence[Example], liked: Array, habits: Habits) -> Array:
    """The fewer of the wanted items get a like, the more each like stands for."""
    delivered = np.array([example.score is not None for example in examples], bool)
    near_miss = np.interp(liked.sum(), _FEW_AND_MANY_LIKES, _NEAR_MISS_WEIGHTS)
    return np.where(liked, habits.liking**-_RARE_LIKES, np.where(delivered, near_miss, 1))


def _guesses(habits: Habits) -> tuple[Array, Array]:
    """Return a target and a weight for each of the latest unjudged deliveries."""
    doubts, chances = habits.doubts[-_UNJUDGED:], habits.chances[-_UNJUDGED:]
    against = doubts * (_UNJUDGED_DOUBT if habits.record.dislikes else _IGNORED_DOUBT)
    guessed = (1 - doubts) * _UNJUDGED_WEIGHT
    weights = against + guessed
    return (chances * guessed + _NEAR_MISS_TARGET * against) / weights, weights


def _target(example: Example) -> float:
    """A short description is all subject, so no real item comes as close to it as to a like."""
    if example.label != WANTED:
        return 0 if example.score is None else _NEAR_MISS_TARGET
    return _KEYWORD_TARGET if is_description(example) else 1
