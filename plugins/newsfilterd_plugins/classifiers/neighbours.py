"""`alpha-beta` and `knn`: a vote among the judged items nearest to a new one.

After Fonseca-Bruzón, Gil-García and Pons-Porrata, "Using the αβ-Neighborhood for Adaptive
Document Filtering". The two differ only in who may vote.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfilterd.api import (
    UNWANTED,
    Background,
    Document,
    Model,
    Reasons,
    Training,
    Verdict,
)
from newsfilterd_plugins.classifiers import AlphaBetaOptions, KnnOptions
from newsfilterd_plugins.classifiers.condensing import condense
from newsfilterd_plugins.classifiers.matrices import compact, restrict

Similarities = NDArray[np.float32]
"""A row for each document and a column for each example."""

ROUNDING = 1e-6
"""Cosines are single precision: closer than this is equal, so boundaries hold as written."""
CHUNK = 500
"""Documents compared at once, which bounds memory."""


class Neighbours(ABC):
    version = 1

    def __init__(self, max_examples: int) -> None:
        self._max_examples = max_examples

    @abstractmethod
    def voters(self, similarities: Similarities, filtering: bool) -> NDArray[np.bool_]:
        """Say which examples vote on each document."""

    def fit(self, training: Training, background: Background, previous: Model | None) -> Model:
        examples = training.examples
        classes = np.array([training.labels.index(e.label) for e in examples], np.int32)
        terms, vectors = compact(background.vectors([e.document for e in examples]))
        if len(examples) > self._max_examples:
            kept, vectors = condense(vectors, classes, self._max_examples)
            examples, classes = [examples[i] for i in kept], classes[kept]
            used, vectors = compact(vectors)
            terms = terms[used]
        postings = vectors.tocsc()
        return {
            "labels": list(training.labels),
            "filtering": training.filtering,
            "ids": [example.document.id for example in examples],
            "classes": classes,
            "terms": terms,
            "postings": [
                postings.data.astype(np.float32),
                postings.indices.astype(np.int32),
                postings.indptr.astype(np.int32),
            ],
        }

    def score(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Verdict]:
        labels = model["labels"]
        names = [*labels, UNWANTED if model["filtering"] else None]
        verdicts = []
        for _, similarities in _compare(model, documents, background):
            winners = _winners(self._votes(model, similarities))
            scores = _scores(model, similarities, winners)
            verdicts += [
                Verdict(names[winner], dict(zip(labels, row, strict=True)))
                for winner, row in zip(winners.tolist(), scores.tolist(), strict=True)
            ]
        return verdicts

    def explain(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Reasons]:
        postings = _postings(model)
        reasons = []
        for vectors, similarities in _compare(model, documents, background):
            voters = self.voters(similarities, model["filtering"])
            winners = _winners(self._votes(model, similarities))
            for row, similarity in enumerate(similarities):
                span = slice(*vectors.indptr[row : row + 2])
                columns = vectors.indices[span]
                voted = voters[row].any()
                counted = voters[row] if voted else _most_similar(similarity[None], 1)[0]
                favoured = 0 if model["filtering"] else winners[row]
                sides = np.where(model["classes"] == favoured, 1.0, -1.0) * counted
                shares = vectors.data[span] * (postings[columns] @ sides)
                strongest = np.argsort(-np.abs(shares), kind="stable")[:10]
                nearest = np.argsort(-similarity * counted, kind="stable")[:5]
                reasons.append(
                    Reasons(
                        terms=[
                            (int(model["terms"][columns[i]]), float(shares[i]))
                            for i in strongest
                            if shares[i]
                        ],
                        examples=[
                            (model["ids"][i], float(similarity[i])) for i in nearest if counted[i]
                        ],
                        note="" if voted else "no judged item is similar enough",
                    )
                )
        return reasons

    def _votes(self, model: Model, similarities: Similarities) -> Similarities:
        """Return the summed similarity of the voters of each class."""
        ballots = np.eye(len(model["labels"]), dtype=np.float32)[model["classes"]]
        votes: Similarities = (
            similarities * self.voters(similarities, model["filtering"])
        ) @ ballots
        return votes


class AlphaBeta(Neighbours):
    def __init__(self, options: AlphaBetaOptions) -> None:
        super().__init__(options.max_examples)
        self._alpha = options.alpha
        self._beta = options.beta

    def voters(self, similarities: Similarities, filtering: bool) -> NDArray[np.bool_]:
        # β keeps strangers out. What is sorted has been let in, and needs its nearest topic.
        beta = self._beta if filtering else 0.0
        highest = similarities.max(axis=1, keepdims=True, initial=0)
        least = np.maximum(highest - self._alpha, beta) - ROUNDING
        voters: NDArray[np.bool_] = similarities > np.maximum(least, 0)
        return voters


class Knn(Neighbours):
    def __init__(self, options: KnnOptions) -> None:
        super().__init__(options.max_examples)
        self._k = options.k

    def voters(self, similarities: Similarities, filtering: bool) -> NDArray[np.bool_]:
        return _most_similar(similarities, self._k)


def _most_similar(similarities: Similarities, k: int) -> NDArray[np.bool_]:
    """Mark each row's `k` highest similarities above 0. Of equals, the latest judged goes first."""
    left = similarities[:, ::-1].copy()
    rows = np.arange(len(left))
    for _ in range(min(k, left.shape[1])):
        left[rows, left.argmax(axis=1)] = -1
    return (left[:, ::-1] < 0) & (similarities > 0)


def _postings(model: Model) -> csr_array:
    return csr_array(tuple(model["postings"]), (len(model["terms"]), len(model["ids"])))


def _compare(
    model: Model, documents: Sequence[Document], background: Background
) -> Iterator[tuple[csr_array, Similarities]]:
    postings = _postings(model)
    for start in range(0, len(documents), CHUNK):
        vectors = restrict(background.vectors(documents[start : start + CHUNK]), model["terms"])
        yield vectors, np.minimum((vectors @ postings).toarray(), 1, dtype=np.float32)


def _winners(votes: Similarities) -> NDArray[np.intp]:
    """Return the class with more votes than any other, or -1."""
    highest = votes.max(axis=1, keepdims=True)
    alone = (votes >= highest - ROUNDING).sum(axis=1) == 1
    return np.where(alone & (highest[:, 0] > 0), votes.argmax(axis=1), -1)


def _scores(model: Model, similarities: Similarities, winners: NDArray[np.intp]) -> Similarities:
    """Score the winner above one half, and every class by how near and unrivalled it is.

    The vote alone cannot rank: most rejected items get none at all.
    """
    classes = np.arange(len(model["labels"]))
    nearest = np.stack(
        [similarities[:, model["classes"] == c].max(axis=1, initial=0) for c in classes], axis=1
    )
    closeness = nearest**2 / (nearest.sum(axis=1, keepdims=True) + ROUNDING)
    scores: Similarities = (closeness + (winners[:, None] == classes)) / 2
    return scores
