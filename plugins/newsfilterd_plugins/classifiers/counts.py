"""Multinomial Naive Bayes over a fixed set of terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfilterd.api import Document
from newsfilterd_plugins.classifiers.chi2 import Floats
from newsfilterd_plugins.classifiers.matrices import locate

NO_CLASS = -1


@dataclass
class Counts:
    """When filtering, class 0 is wanted and class 1 is not."""

    terms: NDArray[Any]
    occurrences: Floats
    """A row for each class and a column for each term."""
    sizes: Floats
    """The number of documents in each class."""

    def add(self, documents: Sequence[Document], classes: NDArray[Any]) -> None:
        rows, columns, repeats = self._find(documents)
        np.add.at(self.occurrences, (classes[rows], columns), repeats.astype(float))
        self.sizes += np.bincount(classes, minlength=len(self.sizes))

    def frequencies(self, documents: Sequence[Document]) -> Floats:
        rows, columns, repeats = self._find(documents)
        frequencies = np.zeros((len(documents), len(self.terms)))
        frequencies[rows, columns] = repeats
        return frequencies

    def log_likelihoods(self) -> Floats:
        smoothed = self.occurrences + 1
        likelihoods: Floats = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        return likelihoods

    def candidates(self, frequencies: Floats) -> NDArray[np.bool_]:
        """A class needs a term that it has seen.

        The prior alone would hand all that is unfamiliar to the largest class, and a classifier
        that teaches itself would learn from those blind guesses.
        """
        return frequencies @ self.occurrences.T > 0

    def log_joint(self, documents: Sequence[Document], filtering: bool) -> Floats:
        """Return ln P(class, document), but for a constant. -inf rules a class out."""
        frequencies = self.frequencies(documents)
        joint = frequencies @ self.log_likelihoods().T + np.log(np.maximum(self.sizes, 1))
        possible = self.candidates(frequencies)
        if filtering:
            possible[:, 1] = True
        return np.where(possible, joint, -np.inf)

    def classify(
        self, documents: Sequence[Document], filtering: bool, bar: float = 0.0
    ) -> tuple[NDArray[np.intp], Floats]:
        """Return each document's class, and the probability of every class.

        A wanted document needs log odds above `bar`.
        """
        joint = self.log_joint(documents, filtering)
        if filtering:
            joint[:, 1] += bar + 1e-9
        possible = np.isfinite(joint).any(axis=1)
        odds = np.exp(joint - np.where(possible, joint.max(axis=1), 0)[:, None])
        posteriors = odds / np.maximum(odds.sum(axis=1, keepdims=True), 1)
        return np.where(possible, joint.argmax(axis=1), NO_CLASS), posteriors

    def best_bar(self, documents: Sequence[Document], worth: Sequence[float]) -> float:
        """Return the lowest bar at which the documents that pass are worth most.

        Naive Bayes is so sure of itself that even odds let in a flood.
        """
        joint = self.log_joint(documents, filtering=True)
        odds = joint[:, 0] - joint[:, 1]
        bars = np.unique(np.append(odds[odds > 0], 0))
        passed = np.searchsorted(bars, odds)
        gains = np.bincount(passed, worth, len(bars))
        return float(bars[np.argmin(np.cumsum(gains))])

    def _find(self, documents: Sequence[Document]) -> tuple[NDArray[Any], ...]:
        """Return the row, the column and the count of each of the terms that a document has."""
        nothing = np.zeros(0, np.uint16)
        terms = np.concatenate([nothing, *(d.terms for d in documents)])
        found, columns = locate(terms, self.terms)
        rows = np.searchsorted(np.cumsum([len(d.terms) for d in documents]), found, side="right")
        return rows, columns, np.concatenate([nothing, *(d.counts for d in documents)])[found]
