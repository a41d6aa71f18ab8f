"""What a verdict rested on: the weightiest words, and the nearest judged items."""

import numpy as np
from scipy.sparse import csr_array

from newsfilterd.api import Reasons
from newsfilterd_plugins.classifiers.logistic.features import Array, Features, with_values
from newsfilterd_plugins.classifiers.logistic.memory import Memory
from newsfilterd_plugins.classifiers.logistic.ranker import Ranker

_TERMS = 8
_NEAREST = 3
_LEAST_SIMILARITY = 0.1
_LEAST_SHARE = 0.003


def reasons(ranker: Ranker, memory: Memory, features: Features, blend: Array) -> list[Reasons]:
    """`blend` holds how much each of the ranker's columns counts for each document."""
    stress, word_weights, facet_weights = ranker.weights_for(features)
    lengths = features.lengths(stress)
    similarities = memory.similarities(ranker.terms, features)
    words = with_values(
        features.words, features.words.data / np.repeat(lengths, np.diff(features.words.indptr))
    )
    found = []
    for row, mix in enumerate(blend):
        shares = [
            *_shares(words, row, features.terms, word_weights, mix),
            *_shares(features.facets, row, features.facet_terms, facet_weights, mix),
        ]
        nearest = np.argsort(-similarities[row])[:_NEAREST]
        found.append(
            Reasons(
                terms=sorted(shares, key=lambda share: -abs(share[1]))[:_TERMS],
                examples=[
                    (memory.ids[index], float(similarities[row, index]))
                    for index in nearest
                    if similarities[row, index] >= _LEAST_SIMILARITY
                ],
            )
        )
    return found


def _shares(
    matrix: csr_array, row: int, terms: Array, weights: Array, mix: Array
) -> list[tuple[int, float]]:
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    columns = matrix.indices[span]
    shares = matrix.data[span] * (weights[columns] @ mix)
    telling = np.abs(shares) >= _LEAST_SHARE
    return list(zip(terms[columns[telling]].tolist(), shares[telling].tolist(), strict=True))
