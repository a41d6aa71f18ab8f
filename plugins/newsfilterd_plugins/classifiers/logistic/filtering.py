"""Filtering: from a rank to the chance that an item is wanted, and from that to a delivery."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from newsfilterd.api import UNWANTED, WANTED, Background, Example, Model, Training, Verdict
from newsfilterd_plugins.classifiers.logistic.chance import Circumstances, chances
from newsfilterd_plugins.classifiers.logistic.exploration import Bar
from newsfilterd_plugins.classifiers.logistic.features import Array, Features, sample_of
from newsfilterd_plugins.classifiers.logistic.habits import Habits, infer_habits
from newsfilterd_plugins.classifiers.logistic.lapses import Wait, lapses
from newsfilterd_plugins.classifiers.logistic.lessons import (
    is_description,
    latest,
    stand_ins,
    standing,
)
from newsfilterd_plugins.classifiers.logistic.memory import Memory, remember
from newsfilterd_plugins.classifiers.logistic.ranker import fit_ranker, stress_on

_EXAMPLES_PER_LABEL = 1500
_UNJUDGED = 200
_UNJUDGED_WEIGHT = 0.09
"""What a delivery is worth, with its likely label, when its being passed over says nothing."""
_FEW_AND_MANY_LIKES, _NEAR_MISS_WEIGHTS = (20, 200), (0.37, 0.8)
_NEAR_MISS_TARGET = 0.05
"""A disliked delivery was still close to the subject. At full weight and a target of zero, a few
of them make the ranker turn away from the subject itself."""
_UNJUDGED_DOUBT, _IGNORED_DOUBT = 0.03, 2.0
"""What passing over an item weighs: if the user has dislikes, and if that is their only no."""
_STAND_IN_WEIGHT, _STAND_IN_WEIGHT_PER_LIKE = 0.07, 0.01
_CHECKING_DISLIKES = 5
_RARE_LIKES = 0.35
_KEYWORD_TARGET = 2.5


def fit(training: Training, background: Background) -> Model:
    examples = latest(training.examples, _EXAMPLES_PER_LABEL)
    habits = infer_habits(training)
    unjudged = training.unjudged[-_UNJUDGED:]
    known = [e.document for e in examples] + [shown.document for shown in unjudged]
    others, missing = stand_ins(known, background)
    features = Features(known + others, background)

    liked = np.array([example.label == WANTED for example in examples], bool)
    judged = standing(examples)
    guesses, certainty = _guesses(habits)
    stand_in = _stand_in_weight(examples)
    weights = np.concatenate(
        [judged * _boosts(examples, liked, habits), certainty, [stand_in] * len(others)]
    )
    targets = np.concatenate([[_target(e) for e in examples], guesses, np.zeros(len(others))])
    lapsed, wait = lapses(examples, features.latent[: len(examples)])
    lost = np.pad(lapsed, (0, len(targets) - len(lapsed)))
    # The second column is what the lapsed likes would add to a rank.
    columns = np.column_stack([targets - lost, lost] if wait else [targets - lost])
    stress = stress_on(features, (judged * liked)[:, None], (judged * ~liked)[:, None], background)
    ranker = fit_ranker(features, stress, columns, weights, missing * stand_in, background)
    memory = remember(examples, np.where(liked, judged, -judged), features)
    model: Model = {"ranker": vars(ranker), "memory": vars(memory)}

    if not (likes := int(liked.sum())):
        return model
    dislikes = len(examples) - likes + float(habits.doubts[-_UNJUDGED:].sum())
    since_last_verdict = takewhile(lambda e: e.score is None and e.judged_at, reversed(examples))
    finds = sum(example.label == WANTED for example in since_last_verdict)
    described = any(map(is_description, examples))
    sample = sample_of(background)
    stream = ranker.ranks(sample)[~np.isin(sample.positions, features.positions[: len(known)]), 0]
    return model | {
        "wait": wait and vars(wait),
        "circumstances": vars(Circumstances.of(stream, likes, described, habits.record)),
        "bar": vars(Bar.of(stream, likes, dislikes, finds, habits.record)),
    }


def verdicts(model: Model, columns: Array, features: Features) -> list[Verdict]:
    if "bar" not in model:
        return [Verdict(UNWANTED, {WANTED: 0.0, UNWANTED: 1.0})] * len(columns)
    ranks, signals = evidence(model, columns, features)
    scores = chances(signals)
    accepted = Bar(**model["bar"]).cleared(scores, ranks)
    return [
        Verdict(WANTED if yes else UNWANTED, {WANTED: wanted, UNWANTED: 1 - wanted})
        for yes, wanted in zip(accepted.tolist(), scores.tolist(), strict=True)
    ]


def evidence(
    model: Model, columns: Array, features: Features
) -> tuple[Array, dict[str, Array | float]]:
    """Return each document's rank, and the signals that its chance follows from."""
    ranks = (columns * blend(model, features)).sum(axis=1)
    nearest = Memory(**model["memory"]).nearest(model["ranker"]["terms"], features)
    return ranks, Circumstances(**model["circumstances"]).signals(ranks, nearest, features)


def blend(model: Model, features: Features) -> Array:
    """Return how much each of the ranker's columns counts for each document."""
    shares = [np.ones(len(features.positions))]
    if wait := model.get("wait"):
        shares.append(Wait(**wait).returned(features.positions))
    return np.column_stack(shares)


def _stand_in_weight(examples: Sequence[Example]) -> float:
    """Many diverse likes with nothing to check them would look like a wish for everything."""
    unchecked = sum(example.label == WANTED and example.score is None for example in examples)
    dislikes = sum(example.label != WANTED for example in examples)
    check = 1 + (dislikes / _CHECKING_DISLIKES) ** 2
    return max(_STAND_IN_WEIGHT, _STAND_IN_WEIGHT_PER_LIKE * unchecked / check)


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
