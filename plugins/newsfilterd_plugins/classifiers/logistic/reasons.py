"""What a verdict rested on: the weightiest words, and the nearest judged items."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from newsfilterd.api import Example, Model, Reasons
from newsfilterd_plugins.classifiers.logistic.features import Array, Features, with_values
from newsfilterd_plugins.classifiers.logistic.ranker import Ranker

_KEPT_SEEDS = 30
_KEPT_EXAMPLES = 200
_TERMS = 8
_NEAREST = 3
_LEAST_SIMILARITY = 0.1
_LEAST_SHARE = 0.003


def keep_examples(examples: Sequence[Example], features: Features) -> Model:
    """Return the vectors of the first and the latest examples, which are the features' top rows."""
    rows = np.arange(len(examples))
    rows = rows[(rows < _KEPT_SEEDS) | (rows >= len(examples) - _KEPT_EXAMPLES)]
    kept = features.words[rows]
    return {
        "ids": [examples[row].document.id for row in rows.tolist()],
        "values": kept.data,
        "columns": kept.indices,
        "starts": kept.indptr,
    }


def reasons(ranker: Ranker, kept: Model, features: Features, labels: Array) -> list[Reasons]:
    """`labels` holds the ranker's column to explain for each document."""
    stress, word_weights, facet_weights = ranker.weights_for(features)
    lengths = features.lengths(stress)
    _, ours, theirs = np.intersect1d(
        features.terms, ranker.terms, assume_unique=True, return_indices=True
    )
    examples = csr_array(
        (kept["values"], kept["columns"], kept["starts"]), (len(kept["ids"]), len(ranker.terms))
    )
    similarities = (features.words[:, ours] @ examples[:, theirs].T).toarray()
    words = with_values(
        features.words, features.words.data / np.repeat(lengths, np.diff(features.words.indptr))
    )
    found = []
    for row, label in enumerate(labels):
        shares = [
            *_shares(words, row, features.terms, word_weights[:, label]),
            *_shares(features.facets, row, features.facet_terms, facet_weights[:, label]),
        ]
        nearest = np.argsort(-similarities[row])[:_NEAREST]
        found.append(
            Reasons(
                terms=sorted(shares, key=lambda share: -abs(share[1]))[:_TERMS],
                examples=[
                    (kept["ids"][index], float(similarities[row, index]))
                    for index in nearest
                    if similarities[row, index] >= _LEAST_SIMILARITY
                ],
            )
        )
    return found


def _shares(matrix: csr_array, row: int, terms: Array, weights: Array) -> list[tuple[int, float]]:
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    columns = matrix.indices[span]
    shares = matrix.data[span] * weights[columns]
    telling = np.abs(shares) >= _LEAST_SHARE
    return list(zip(terms[columns[telling]].tolist(), shares[telling].tolist(), strict=True))
