"""The judged documents that a model keeps, to tell how near a new one comes to each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from newsfilterd.api import Example
from newsfilterd_plugins.classifiers.logistic.features import Array, Features, shared
from newsfilterd_plugins.classifiers.logistic.lessons import is_description

_FIRST = 30
_LATEST = 200


@dataclass(frozen=True)
class Memory:
    """A sparse matrix with a row for each of the ranker's terms and a column for each document."""

    ids: Sequence[str]
    values: Array
    columns: Array
    starts: Array
    votes: Array
    """Each one's standing: up to 1 for a like, down to -1 for a dislike."""
    descriptions: Array

    def similarities(self, terms: Array, features: Features) -> Array:
        """Return the cosine of each of the features' rows with each kept document."""
        kept = csr_array((self.values, self.columns, self.starts), (len(terms), len(self.ids)))
        ours, theirs = shared(features.terms, terms)
        found: Array = (features.words[:, ours] @ kept[theirs]).toarray()
        return found

    def votes_on(self, terms: Array, features: Features) -> tuple[Array, Array]:
        """Return the similarity to the nearest like less that to the nearest dislike, and the
        similarity to the nearest description.
        """
        signed = self.similarities(terms, features) * self.votes
        return (
            signed.max(axis=1, initial=0) + signed.min(axis=1, initial=0),
            signed[:, self.descriptions].max(axis=1, initial=0),
        )


def remember(examples: Sequence[Example], votes: Array, features: Features) -> Memory:
    """Keep the first and the latest examples, which are the features' top rows."""
    rows = np.arange(len(examples))
    rows = rows[(rows < _FIRST) | (rows >= len(examples) - _LATEST)]
    kept = features.words[rows].T.tocsr()
    ids = [examples[row].document.id for row in rows.tolist()]
    descriptions = np.flatnonzero([is_description(examples[row]) for row in rows.tolist()])
    return Memory(
        ids, kept.data, kept.indices, kept.indptr, votes[rows].astype(np.float32), descriptions
    )
