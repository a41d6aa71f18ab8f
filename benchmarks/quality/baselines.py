"""The best published recipe, and what one would write with scikit-learn.

All get the product's own terms and ltc weights, and 30 random items as their first negatives.
"""

import numpy as np
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from newsfilterd.api import UNWANTED, WANTED, Verdict
from newsfilterd_plugins.classifiers.matrices import compact, restrict

RANDOM_NEGATIVES = 30
HOPELESS = 1500
"""Dislikes after which a baseline with ten times as many dislikes as likes is not refitted."""

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


class Baseline:
    """Delivers above a probability of 1/3, which is best for T11SU."""

    def __init__(self, estimator):
        self._estimator = estimator

    def fit(self, training, background, previous):
        documents = [example.document for example in training.examples]
        wanted = [example.label == WANTED for example in training.examples]
        if previous and wanted.count(False) > max(HOPELESS, 10 * sum(wanted)):
            return previous
        others = [d for d in background.sample[:RANDOM_NEGATIVES] if d not in documents]
        terms, vectors = compact(background.vectors(documents + others))
        labels = np.array(wanted + [False] * len(others))
        return {"terms": terms, "fitted": self._estimator().fit(vectors, labels)}

    def score(self, model, documents, background):
        vectors = restrict(background.vectors(documents), model["terms"])
        chances = model["fitted"].predict_proba(vectors)[:, 1].tolist()
        return [Verdict(WANTED if p > 1 / 3 else UNWANTED, {WANTED: p}) for p in chances]


def yang(intercept):
    """Yang, Yoo, Zhang and Kisiel (SIGIR 2005), with the intercept shrunk by this much."""
    return Baseline(
        lambda: LogisticRegression(C=50, solver="liblinear", intercept_scaling=intercept)
    )


YANG = {f"Yang {intercept}": yang(intercept) for intercept in (0.1, 0.17, 0.3)}
SCIKIT_LEARN = {
    "LogisticRegression": Baseline(lambda: LogisticRegression(solver="liblinear")),
    "MultinomialNB": Baseline(lambda: MultinomialNB(alpha=0.1)),
}
