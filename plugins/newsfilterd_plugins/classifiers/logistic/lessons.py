"""Which documents a ranker learns from, and how much each judgement still counts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from newsfilterd.api import WANTED, Background, Document, Example
from newsfilterd_plugins.classifiers.logistic.features import Array

_KEYWORDS = 30
_STAND_INS = 200
_HALF_LIFE = 850
"""In later judgements, not in days: a quiet month should not make the filter forget."""
_LATEST_WORD = 400
_FEW_AND_MANY_LIKES, _PATIENCE = (30, 250), (5, 1.5)
"""A few likes are outweighed by plain dislikes soon enough; hundreds have to be overruled."""
_RELATED = 0.35
_CONFIRMS_FROM, _CONFIRMS_SPAN = 0.25, 0.5


def is_description(example: Example) -> bool:
    """Whether this is a few words that name an interest, such as `about`, and not an item."""
    return _is_configured(example) and len(example.document.terms) <= _KEYWORDS


def _is_configured(example: Example) -> bool:
    return not example.document.position and not example.judged_at


def latest(examples: Sequence[Example], per_label: int) -> list[Example]:
    """Return the latest examples of each label, and those that the profile started from."""
    counts: Counter[tuple[str, bool]] = Counter()
    kept = []
    for example in reversed(examples):
        kind = example.label, not example.judged_at
        counts[kind] += 1
        if counts[kind] <= per_label:
            kept.append(example)
    return kept[::-1]


def stand_ins(known: Sequence[Document], background: Background) -> tuple[list[Document], int]:
    """Return random items to stand for all that is not wanted, and how many too few they are."""
    ids = {document.id for document in known}
    found = [document for document in background.sample[:_STAND_INS] if document.id not in ids]
    return found, _STAND_INS - len(found)


def standing(examples: Sequence[Example], latent: Array) -> Array:
    """Return each example's weight, from 0 to 1. What the config says does not fade."""
    weights = 0.5 ** (np.arange(len(examples))[::-1] / _HALF_LIFE)
    liked = np.array([example.label == WANTED for example in examples], bool)
    patience = np.interp(liked.sum(), _FEW_AND_MANY_LIKES, _PATIENCE)
    weights[liked] *= np.exp(-((_overruled(examples, liked, latent) / patience) ** 2))
    return np.where([_is_configured(example) for example in examples], 1, weights)


def _overruled(examples: Sequence[Example], liked: Array, latent: Array) -> Array:
    """For each like, count the later dislikes of related items that no related like has followed.

    A dislike counts by the score that its item had: a near miss only sharpens the boundary, while
    a run of dislikes for sure matches means that the user's mind has changed.
    """
    likes = np.flatnonzero(liked)
    recent = np.arange(len(examples))[-_LATEST_WORD:]
    cosines = (latent[likes] @ latent[recent].T) * (recent > likes[:, None])
    disliked = ~liked[recent]
    support = ((cosines - _CONFIRMS_FROM) / _CONFIRMS_SPAN).clip(0, 1) * ~disliked
    confirmed = np.cumsum(support[:, ::-1], axis=1)[:, ::-1][:, disliked]
    related = (cosines[:, disliked] / _RELATED).clip(0, 1)
    scores = np.array([0.5 if e.score is None else e.score for e in examples[-_LATEST_WORD:]])
    overruled: Array = (related * np.exp(-confirmed)) @ scores[disliked] ** 2
    return overruled
