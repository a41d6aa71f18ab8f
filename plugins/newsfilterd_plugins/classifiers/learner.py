"""Keeps the counts, and the choice of terms, up to date as examples arrive one by one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsfilterd.api import UNWANTED, Background, Document, Example
from newsfilterd_plugins.classifiers import BayesOptions
from newsfilterd_plugins.classifiers.chi2 import Buckets, decay
from newsfilterd_plugins.classifiers.counts import Counts
from newsfilterd_plugins.classifiers.matrices import compact

DEFAULT_BUCKET = 100
GIVEN_TERMS = 12
GIVEN_DOCUMENTS = 200


class Learner:
    """Takes stand-ins, then seeds, then the rest. It computes nothing until asked for counts."""

    def __init__(
        self, options: BayesOptions, labels: Sequence[str], background: Background
    ) -> None:
        self._options = options
        self._bucket_size = options.bucket_size or DEFAULT_BUCKET
        self._labels = labels
        self._background = background
        self._documents: list[Document] = []
        self._classes: list[int] = []
        self._stand_ins = self._started = self._choose_from = self._counted = 0
        self._counts: Counts | None = None

    def stand_in(self, documents: Sequence[Document]) -> None:
        """Take unwanted documents that belong to every bucket, and never grow old."""
        self._documents += documents
        self._classes += [self._labels.index(UNWANTED) for _ in documents]
        self._stand_ins = len(documents)

    def start(self, seeds: Sequence[Example]) -> None:
        """Take the seeds, which make up the first bucket."""
        self._documents += [seed.document for seed in seeds]
        self._classes += [self._labels.index(seed.label) for seed in seeds]
        self._started = len(self._documents)
        self._choose_again()

    def judge(self, example: Example) -> None:
        self.assume(example.document, self._labels.index(example.label))
        if self._options.bucket_size is None:
            self._choose_again()

    def assume(self, document: Document, class_: int) -> None:
        self._documents.append(document)
        self._classes.append(class_)
        if (len(self._documents) - self._started) % self._bucket_size == 0:
            self._choose_again()

    def counts(self) -> Counts:
        if self._counts is None:
            terms, classes = self._chosen_terms(), len(self._labels)
            self._counts = Counts(terms, np.zeros((classes, len(terms))), np.zeros(classes))
            self._counted = 0
        new = slice(self._counted, None)
        self._counts.add(self._documents[new], np.array(self._classes[new], int))
        self._counted = len(self._documents)
        return self._counts

    def _choose_again(self) -> None:
        self._choose_from = len(self._documents)
        self._counts = None

    def _chosen_terms(self) -> NDArray[Any]:
        options = self._options
        rows = np.arange(self._choose_from)
        numbers = np.maximum((rows - self._started) // self._bucket_size + 1, 0)
        latest = numbers.max(initial=0)
        weights = decay(options.decay, np.arange(latest + 1), options.window)
        weights = weights[weights > 0]
        ages = np.where(rows < self._stand_ins, -1, latest - numbers)
        rows = rows[ages < len(weights)]
        terms, vectors = compact(self._background.vectors([self._documents[i] for i in rows]))
        classes = np.array(self._classes, int)[rows]
        buckets = Buckets(vectors, classes, ages[rows], weights, len(self._labels))
        scores = buckets.from_scores() if options.chi2 == "scores" else buckets.from_contingencies()
        chosen = terms[buckets.best(scores, options.features)]
        return chosen if options.bucket_size else np.union1d(chosen, self._given_terms())

    def _given_terms(self) -> NDArray[np.int32]:
        """Return the weightiest terms of each `about` and example file.

        The user chose these, and a profile may have more interests than a class has terms.
        """
        given = [d for d in self._documents[self._stand_ins : self._started] if not d.position]
        vectors = self._background.vectors(given[-GIVEN_DOCUMENTS:])
        heaviest = [
            vectors.indices[
                start + np.argsort(-vectors.data[start:end], kind="stable")[:GIVEN_TERMS]
            ]
            for start, end in pairwise(vectors.indptr)
        ]
        return np.concatenate([np.zeros(0, np.int32), *heaviest], dtype=np.int32)
