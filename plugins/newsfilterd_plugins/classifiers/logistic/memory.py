"""The judged documents that a model keeps, to tell how near a new one comes to each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from newsfilterd.api import Example
from newsfilterd_plugins.classifiers.logistic.features import Array, Features
from newsfilterd_plugins.classifiers.matrices import locate

_FIRST = 30
_LATEST = 200


@dataclass(frozen=True)
class Nearest:
    """Each document's similarity to the nearest judged one, times that one's standing."""

    like: Array
    dislike: Array
    subject: Array
    """To the nearest like again, in latent topics and not in words."""


@dataclass(frozen=True)
class Memory:
    """A sparse matrix with a row for each of the ranker's terms and a column for each document."""

    ids: Sequence[str]
    values: Array
    columns: Array
    starts: Array
    votes: Array
    """Each one's standing: up to 1 for a like, down to -1 for a dislike."""
    subjects: Array
    """The latent topics of each like, times its standing."""

    def similarities(self, terms: Array, features: Features) -> Array:
        """Return the cosine of each of the features' rows with each kept document."""
        kept = csr_array((self.values, self.columns, self.starts), (len(terms), len(self.ids)))
        ours, theirs = locate(features.terms, terms)
        found: Array = (features.words[:, ours] @ kept[theirs]).toarray()
        return found

    def nearest(self, terms: Array, features: Features) -> Nearest:
        signed = self.similarities(terms, features) * self.votes
        like = signed.max(axis=1, initial=0)
        # A very short stream has no latent topics, and the words have to stand in for them.
        by_topic = features.latent @ self.subjects.T if features.latent.size else like[:, None]
        return Nearest(like, -signed.min(axis=1, initial=0), by_topic.max(axis=1, initial=0))


def remember(examples: Sequence[Example], votes: Array, features: Features) -> Memory:
    """Keep the first and the latest examples, which are the features' top rows."""
    rows = np.arange(len(examples))
    rows = rows[(rows < _FIRST) | (rows >= len(examples) - _LATEST)]
    kept, votes = features.words[rows].T.tocsr(), votes[rows].astype(np.float32)
    ids = [examples[row].document.id for row in rows.tolist()]
    subjects = (features.latent[rows] * votes[:, None])[votes > 0]
    return Memory(ids, kept.data, kept.indices, kept.indptr, votes, subjects)
