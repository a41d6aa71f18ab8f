"""Which documents a ranker learns from, and how much each judgement still counts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from newsfilterd.api import Background, Document, Example
from newsfilterd_plugins.classifiers.logistic.features import Array

_KEYWORDS = 30
_STAND_INS = 200
_HALF_LIFE = 850
"""In later judgements, not in days: a quiet month should not make the filter forget."""


def is_description(example: Example) -> bool:
    """Whether this is a few words that name an interest, such as `about`, and not an item."""
    return is_configured(example) and len(example.document.terms) <= _KEYWORDS


def is_configured(example: Example) -> bool:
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


def standing(examples: Sequence[Example]) -> Array:
    """Return each example's weight, from 0 to 1. What the config says does not fade."""
    weights = 0.5 ** (np.arange(len(examples))[::-1] / _HALF_LIFE)
    return np.where([is_configured(example) for example in examples], 1, weights)
