"""Changes of mind: likes that later dislikes have overruled, and when to try them again.

A run of dislikes for sure matches may be a dropped interest, or only a bad day. So the likes lapse
at once, and come back by degrees until one of their best matches is delivered. A like for that one
ends the lapse, and a dislike makes the next wait longer.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsfilterd.api import WANTED, Example
from newsfilterd_plugins.classifiers.logistic.features import Array
from newsfilterd_plugins.classifiers.logistic.lessons import is_configured

_FEW_AND_MANY_LIKES, _PATIENCE = (30, 250), (3.9, 1.9)
"""A few likes are outweighed by plain dislikes soon enough; hundreds have to be overruled."""
_RELATED, _CONFIRMING = (0.1, 0.42), (0.5, 0.85)
"""The cosines from which a later dislike, or like, begins to bear on a like, and does in full."""
_CONFIRMATION = 1.4
_SCORE_POWER, _DOUBT_POWER = 2.5, 4
_LEAST_BLAME = 0.12
_FIRST_WAIT, _BACK_OFF = 3000, 1.4


@dataclass(frozen=True)
class Wait:
    since: int
    time_constant: float
    """In items of the stream."""

    def returned(self, positions: Array) -> Array:
        """Return how far the lapsed likes are back at these positions, from 0 to 1."""
        share: Array = -np.expm1(-np.maximum(positions - self.since, 0) / self.time_constant)
        return share


def lapses(examples: Sequence[Example], latent: Array) -> tuple[Array, Wait | None]:
    """Return how far each example has lapsed, from 0 to 1. What the config says never does.

    A dislike counts against the earlier likes of its subject, unless a like of that subject has
    followed. It counts by the score that its item was delivered with: a near miss only sharpens the
    boundary, and what was not the filter's choice says nothing against the filter.
    """
    likes = np.flatnonzero([e.label == WANTED and not is_configured(e) for e in examples])
    dislikes = np.flatnonzero([e.label != WANTED and e.score is not None for e in examples])
    scores = np.array([examples[index].score for index in dislikes.tolist()], np.float32)
    bearing = _bearing(latent, likes, dislikes)
    doubt = bearing @ scores**_SCORE_POWER / np.interp(len(likes), _FEW_AND_MANY_LIKES, _PATIENCE)
    lapsed = np.zeros(len(examples), np.float32)
    lapsed[likes] = -np.expm1(-(doubt**_DOUBT_POWER))

    blamed = dislikes[lapsed[likes] @ bearing * scores > _LEAST_BLAME * lapsed.sum()]
    if lapsed.sum() < 1 or not len(blamed):
        return lapsed, None
    first, last = examples[blamed[0]].judged_at, examples[blamed[-1]].judged_at
    return lapsed, Wait(last, _FIRST_WAIT + _BACK_OFF * max(last - first, 0))


def _bearing(latent: Array, likes: Array, dislikes: Array) -> Array:
    """Return a row for each like and a column for each dislike, from 0 to 1."""
    subjects = latent[likes]
    # Column n sums the support of the latest n likes.
    support = np.zeros((len(likes), len(likes) + 1), np.float32)
    np.cumsum(_ramp(subjects @ latent[likes[::-1]].T, *_CONFIRMING), axis=1, out=support[:, 1:])
    confirmed = support.take(len(likes) - np.searchsorted(likes, dislikes), axis=1)
    related = _ramp(subjects @ latent[dislikes].T, *_RELATED) * (dislikes > likes[:, None])
    bearing: Array = related * np.exp(-_CONFIRMATION * confirmed.clip(max=30))
    return bearing


def _ramp(values: Array, low: float, high: float) -> Array:
    shares: Array = ((values - low) / (high - low)).clip(0, 1)
    return shares
