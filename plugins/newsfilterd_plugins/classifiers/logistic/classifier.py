"""Logistic regression on ltc vectors, against a weak sample of the stream."""

from collections.abc import Sequence

import numpy as np

from newsfilterd.api import (
    TERM_SPACE,
    UNWANTED,
    WANTED,
    Background,
    Document,
    Model,
    Options,
    Reasons,
    Training,
    Verdict,
)


class Logistic:
    version = 0

    def __init__(self, options: Options) -> None:
        pass

    def fit(self, training: Training, background: Background, previous: Model | None) -> Model:
        examples = training.examples[-1000:]
        known = {example.document.id for example in examples}
        sample = [d for d in background.sample[:100] if d.id not in known]
        vectors = background.vectors([e.document for e in examples] + sample)
        terms = np.unique(vectors.indices)
        vectors = vectors[:, terms]
        kernel = (vectors @ vectors.T).toarray() + 0.03
        costs = np.array([50.0] * len(examples) + [15.0] * len(sample))
        fitted = {}
        for label in (WANTED,) if training.filtering else training.labels:
            wanted = np.array([e.label == label for e in examples] + [False] * len(sample))
            if not wanted.any():
                continue
            dual = np.zeros(len(costs))
            for _ in range(10):
                margin = kernel @ dual
                chance = 1 / (1 + np.exp(-margin))
                slope = costs * chance * (1 - chance)
                dual = np.linalg.solve(
                    np.eye(len(dual)) + slope[:, None] * kernel,
                    slope * margin + costs * (wanted - chance),
                )
            fitted[label] = [(vectors.T @ dual).astype(np.float32), 0.03 * dual.sum()]
        return {"labels": list(training.labels), "terms": terms, "fitted": fitted}

    def score(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Verdict]:
        vectors = background.vectors(documents)[:, model["terms"]]
        chances = {label: np.zeros(len(documents)) for label in model["labels"]}
        for label, (weights, bias) in model["fitted"].items():
            chances[label] = 1 / (1 + np.exp(-(vectors @ weights + bias)))
        verdicts = []
        for row in range(len(documents)):
            scores = {label: float(column[row]) for label, column in chances.items()}
            best: str | None = max(scores, key=scores.__getitem__) if model["fitted"] else None
            if model["labels"] == [WANTED, UNWANTED]:
                scores[UNWANTED] = 1 - scores[WANTED]
                best = WANTED if scores[WANTED] > 1 / 3 else UNWANTED
            verdicts.append(Verdict(best, scores))
        return verdicts

    def explain(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Reasons]:
        weights = np.zeros(TERM_SPACE, np.float32)
        if WANTED in model["fitted"]:
            weights[model["terms"]] = model["fitted"][WANTED][0]
        reasons = []
        for document in documents:
            shares = background.vectors([document]).data * weights[document.terms]
            top = [i for i in np.argsort(-np.abs(shares))[:8] if shares[i]]
            reasons.append(Reasons(terms=[(int(document.terms[i]), float(shares[i])) for i in top]))
        return reasons
