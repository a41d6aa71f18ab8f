"""The first stage: a linear model that puts documents in order, one column for each label."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from newsfilterd.api import Background
from newsfilterd_plugins.classifiers.logistic.features import (
    Array,
    Features,
    look_up,
    sample_of,
    with_values,
)

_COST = 2.0
"""How much a judgement weighs against keeping the weights small."""
_LATENT_SHARE = 0.36
_AMPLE_TOPICS = 40
_FACET_SHARE = 0.06
_STRESS = 2.2
_TOLERANCE = 3e-4
_MOST_STEPS = 50


@dataclass(frozen=True)
class Ranker:
    terms: Array
    stress: Array
    word_weights: Array
    latent_weights: Array
    facet_terms: Array
    facet_weights: Array
    intercept: Array

    def ranks(self, features: Features) -> Array:
        """Return about 1 for what is like a label's examples, and about 0 for the rest."""
        stress, words, facets = self.weights_for(features)
        ranks: Array = (features.words @ words) / features.lengths(stress)[:, None]
        ranks += features.latent @ self.latent_weights + features.facets @ facets + self.intercept
        return ranks

    def weights_for(self, features: Features) -> tuple[Array, Array, Array]:
        """Return the stress and weights of the features' terms, and the weights of their facets."""
        return (
            look_up(features.terms, self.terms, self.stress, default=1),
            look_up(features.terms, self.terms, self.word_weights),
            look_up(features.facet_terms, self.facet_terms, self.facet_weights),
        )


def fit_ranker(
    features: Features,
    stress: Array,
    targets: Array,
    weights: Array,
    blanks: float,
    background: Background,
) -> Ranker:
    """Return the ridge regression of `targets` on the features.

    `blanks` is the weight of one more row, with no features and a target of zero.
    """
    values = features.words.data * stress.take(features.words.indices)
    values /= np.repeat(features.lengths(stress), np.diff(features.words.indptr))
    words, latent, facets = with_values(features.words, values), features.latent, features.facets
    by_word, by_facet = words.T, facets.T

    # A facet that the whole stream has, such as the only source, says nothing.
    sample = sample_of(background)
    rarity = 1 - look_up(features.facet_terms, sample.facet_terms, sample.facet_shares)[:, None]
    # The few topics of a short stream are too coarse to be trusted as much.
    share = _LATENT_SHARE * min(latent.shape[1] / _AMPLE_TOPICS, 1)
    freedom = 1 / (blanks * _COST + 0.3)

    def primal(dual: Array) -> tuple[Array, Array, Array, Array]:
        return (
            by_word @ (dual * (1 - share)),
            latent.T @ (dual * share),
            (by_facet @ dual) * (rarity * _FACET_SHARE),
            dual.sum(axis=0) * freedom,
        )

    def ranks(dual: Array) -> Array:
        of_words, of_latent, of_facets, intercept = primal(dual)
        total: Array = words @ of_words + latent @ of_latent + facets @ of_facets + intercept
        return total

    root = np.sqrt(weights * _COST, dtype=np.float32)[:, None]
    dual = root * _solve(lambda x: x + root * ranks(root * x), (root * targets).astype(np.float32))
    of_words, of_latent, of_facets, intercept = primal(dual)
    return Ranker(
        features.terms,
        stress,
        of_words * stress[:, None],
        of_latent,
        features.facet_terms,
        of_facets,
        intercept,
    )


def stress_on(features: Features, members: Array, rivals: Array, background: Background) -> Array:
    """Return a factor for each term: above 1 for one that a label's examples keep using.

    Ridge regression spreads its weight over all of an example's words, while many interests hang
    on a few. The factor is the term's part in the divergence of the members from the stream, less
    what their rivals share. Both give a weight for each of the features' top rows and each label.
    """
    judged = features.words[: len(members)]
    present = with_values(judged, np.ones_like(judged.data)).T
    counts, contested = present @ members.astype(np.float32), present @ rivals.astype(np.float32)
    shares = np.maximum(counts - 0.5, 1e-6) / (members.sum(axis=0, dtype=np.float32) + 1)
    divergence = shares * np.log(shares / background.shares(features.terms)[:, None])
    divergence *= (counts + 1) / (counts + 1 + contested)
    stress: Array = 1 + _STRESS * divergence.max(axis=1, initial=0)
    return stress


def _solve(times: Callable[[Array], Array], goal: Array) -> Array:
    """Conjugate gradients for all columns at once, which scipy's solvers cannot do."""
    solution, residual, direction = np.zeros_like(goal), goal.copy(), goal.copy()
    error = (residual**2).sum(axis=0)
    enough = error * _TOLERANCE
    for _ in range(_MOST_STEPS):
        if (error <= enough).all():
            break
        image = times(direction)
        step = error / ((direction * image).sum(axis=0) + 1e-20)
        solution += step * direction
        residual -= step * image
        error, before = (residual**2).sum(axis=0), error
        direction = residual + error / (before + 1e-20) * direction
    return solution
