"""Choosing terms by time-aware χ².

After Kenter, Meij, Graus and de Rijke, "Time-Aware Chi-squared for Document Filtering over Time".
Equation numbers are the paper's.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfilterd_plugins.classifiers.matrices import compact

Floats = NDArray[np.float64]


def chi_squared(present: Floats, sizes: Floats) -> Floats:
    """Equation 1 for every class (row) and term (column), and 0 where a margin is empty.

    `present` counts each class's documents that have the term, and `sizes` all its documents.
    """
    total = sizes.sum()
    in_class, with_term = sizes[:, None], present.sum(axis=0)
    lean = present * total - in_class * with_term  # ad - bc
    scores: Floats = lean**2 * (total * _inverse(in_class, total)) * _inverse(with_term, total)
    return scores


def _inverse(margin: Floats, total: float) -> Floats:
    """1 / (a margin times its complement). Weighted counts are inexact, so tiny is empty."""
    both = margin * (total - margin)
    inverse: Floats = np.divide(1, both, np.zeros_like(both), where=both > 1e-12 * total**2)
    return inverse


def decay(kind: str, ages: NDArray[Any], window: int) -> Floats:
    """Return the weight of buckets of the given ages; the latest has age 0."""
    if kind == "linear":
        return np.where(ages < window, 1 - ages / window, 0.0)
    return np.where(ages <= window, np.exp(-ages) if kind == "exponential" else 1.0, 0.0)


@dataclass(frozen=True)
class Buckets:
    """Labelled documents, grouped by age."""

    vectors: csr_array
    classes: NDArray[Any]
    ages: NDArray[Any]
    """The age of each document's bucket, or -1 for one that is part of every bucket."""
    weights: Floats
    """The weight of the bucket of each age."""
    class_count: int

    def from_contingencies(self) -> Floats:
        """Equation 2: weight the buckets' tables, then take χ²."""
        return chi_squared(*self._table(self.vectors, self.classes, self._row_weights()))

    def from_scores(self) -> Floats:
        """Equation 3: weight each bucket's χ²."""
        scores = np.zeros((self.class_count, self.vectors.shape[1]))
        for age, weight in enumerate(self.weights):
            rows = np.flatnonzero((self.ages == age) | (self.ages < 0))
            columns, vectors = compact(self.vectors[rows])
            table = self._table(vectors, self.classes[rows], np.ones(len(rows)))
            scores[:, columns] += weight * chi_squared(*table)
        return scores

    def best(self, scores: Floats, count: int) -> NDArray[np.intp]:
        """Return the union of each class's `count` best columns, sorted.

        χ² is blind to direction, and would give two classes the same terms: each chooses among
        those that lean its way. With few examples most scores tie, and tf-idf decides.
        """
        present, sizes = self._table(self.vectors, self.classes, self._row_weights())
        leaning = present * sizes.sum() >= sizes[:, None] * present.sum(axis=0) * (1 - 1e-9)
        salience = self.salience()
        chosen = []
        for row in range(self.class_count):
            columns = np.flatnonzero(leaning[row] & (present[row] > 0))
            rounded = scores[row, columns].astype(np.float32)
            if len(columns) > count:
                close = rounded >= np.partition(rounded, -count)[-count]
                columns, rounded = columns[close], rounded[close]
            chosen.append(columns[np.lexsort((-salience[row, columns], -rounded))[:count]])
        return np.unique(np.concatenate(chosen))

    def salience(self) -> Floats:
        """Return each term's summed tf-idf in each class."""
        return self._sums(self.vectors, self.classes, self._row_weights())

    def _row_weights(self) -> Floats:
        return np.take(np.append(self.weights, 1.0), self.ages)

    def _table(
        self, vectors: csr_array, classes: NDArray[Any], weights: Floats
    ) -> tuple[Floats, Floats]:
        ones = csr_array((np.ones(vectors.nnz), vectors.indices, vectors.indptr), vectors.shape)
        sizes = np.bincount(classes, weights, self.class_count).astype(float)
        return self._sums(ones, classes, weights), sizes

    def _sums(self, vectors: csr_array, classes: NDArray[Any], weights: Floats) -> Floats:
        members = np.zeros((len(classes), self.class_count))
        members[np.arange(len(classes)), classes] = weights
        return np.ascontiguousarray((vectors.T @ members).T)
