"""What a delivery without a judgement means, inferred from how this user judges.

From someone who stars all they like, silence is a no. From someone who votes now and then, it is
nothing. The two differ in how often deliveries that were probably wanted go without a like.
"""

from dataclasses import dataclass

import numpy as np

from newsfilterd.api import WANTED, Example, Shown, Training
from newsfilterd_plugins.classifiers.logistic.features import Array

_DELIVERIES = 150
_LAGS = 50
_ASSUMED_LAG = 300
"""Items that go by before a judgement, until there are judgements to tell."""
_NEARBY, _AWAY = 10, 0.15
_SUGGESTION_CHANCE = 0.2

# The kinds of user considered: each rate of liking what is wanted, with each manner of disliking
# what is not (as often, never, less often), and how common each is taken to be.
_RATES = np.array([0.01, 0.05, 0.15, 0.3, 0.5, 0.75, 0.97])
_LIKING = np.tile(_RATES, 3)
_DISLIKING = np.concatenate([_RATES, np.full_like(_RATES, 0.002), _RATES * 0.3])
_PRIOR = np.outer([0.45, 0.4, 0.15], [0.09, 0.07, 0.1, 0.17, 0.13, 0.13, 0.3]).ravel()
# The scores may also have been too high or too low for this profile, by these log odds.
_ERRORS = np.linspace(-2.4, 2.4, 9)
_ERROR_SPREAD = 1.3


@dataclass(frozen=True)
class Record:
    """The classifier's latest deliveries, oldest first."""

    scores: Array
    judged: Array
    outcomes: Array
    """1 for a like, 0 for a dislike, and otherwise the chance that the item was wanted."""

    @property
    def hits(self) -> float:
        return float(self.outcomes.sum())

    @property
    def dislikes(self) -> bool:
        return bool((self.judged & (self.outcomes == 0)).any())


@dataclass(frozen=True)
class Habits:
    liking: float
    """The chance that a wanted delivery gets a like."""
    record: Record
    chances: Array
    """For each of the training's unjudged deliveries, the chance that it was wanted."""
    doubts: Array
    """And how much of a dislike its being passed over amounts to, from 0 to 1."""


def logistic(odds: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-odds))
    return chances


def log_odds(chances: Array) -> Array:
    odds: Array = np.log(chances / (1 - chances))
    return odds


def infer_habits(training: Training) -> Habits:
    judged = [e for e in training.examples if e.score is not None][-_DELIVERIES:]
    deliveries: list[Example | Shown] = [*judged, *training.unjudged]
    positions = np.array([d.document.position for d in deliveries], np.int64)
    scores = np.array([_SUGGESTION_CHANCE if d.score is None else d.score for d in deliveries])
    scores = scores.clip(0.02, 0.97)
    votes = np.zeros(len(deliveries))
    votes[: len(judged)] = [1 if example.label == WANTED else -1 for example in judged]

    lags = np.sort([e.judged_at - e.document.position for e in judged[-_LAGS:]])
    ages = np.maximum(training.position - positions, 0)
    assumed = ages / (ages + _ASSUMED_LAG)
    seen = (np.searchsorted(lags, ages, "right") + 0.5 * assumed) / (len(lags) + 0.5)
    seen *= _presence(positions, votes != 0)

    own = np.flatnonzero([d.score is not None for d in deliveries])
    own = own[np.argsort(positions[own], kind="stable")][-_DELIVERIES:]
    liking, disliking, error = _likeliest(scores[own], votes[own], seen[own])

    before = logistic(log_odds(scores) + error)
    passed_over = 1 - seen * (before * liking + (1 - before) * disliking)
    after = before * (1 - seen * liking) / passed_over
    record = Record(
        scores=scores[own],
        judged=votes[own] != 0,
        outcomes=np.where(votes == 0, after, votes > 0)[own],
    )
    doubts = np.maximum(1 - after / before, 0)
    return Habits(liking, record, after[len(judged) :], doubts[len(judged) :])


def _presence(positions: Array, voted: Array) -> Array:
    """A long run of deliveries without any vote is more likely a holiday than a verdict."""
    if not voted.any():
        return np.ones(len(voted))
    order = np.argsort(np.argsort(positions, kind="stable"))
    distances = np.abs(order[:, None] - order[voted]).min(axis=1)
    return np.where(distances <= _NEARBY, 1, _AWAY)


def _likeliest(scores: Array, votes: Array, seen: Array) -> tuple[float, float, float]:
    """Return the posterior means of the rates of liking and disliking, and of the scores' error."""
    wanted = logistic(log_odds(scores) + _ERRORS[:, None])
    like, dislike = wanted * _LIKING[:, None, None], (1 - wanted) * _DISLIKING[:, None, None]
    likelihoods = np.where(
        votes > 0, like, np.where(votes < 0, dislike, 1 - seen * (like + dislike))
    )
    posterior = np.log(likelihoods).sum(axis=2)
    posterior += np.log(_PRIOR)[:, None] - (_ERRORS / _ERROR_SPREAD) ** 2 / 2
    posterior = np.exp(posterior - posterior.max())
    posterior /= posterior.sum()
    users = posterior.sum(axis=1)
    return float(users @ _LIKING), float(users @ _DISLIKING), float(posterior.sum(axis=0) @ _ERRORS)
