"""The bundled classifiers: their names and options."""

from typing import Annotated, Literal

from msgspec import Meta

from newsfilterd.api import Options, Plugin, hookimpl
from newsfilterd_plugins.classifiers import logistic

Similarity = Annotated[float, Meta(ge=0, le=1)]


class NeighbourOptions(Options, frozen=True, kw_only=True):
    max_examples: Annotated[int, Meta(ge=2, le=20_000)] = 5000
    """Past this many, the model keeps the examples that best stand for the rest."""


class AlphaBetaOptions(NeighbourOptions, frozen=True, kw_only=True):
    alpha: Similarity = 0.14
    """How much less similar than the nearest example a voter may be."""
    beta: Similarity = 0.2
    """The least similarity that earns a vote."""


class KnnOptions(NeighbourOptions, frozen=True, kw_only=True):
    k: Annotated[int, Meta(ge=1, le=1000)] = 3


class BayesOptions(Options, frozen=True, kw_only=True):
    features: Annotated[int, Meta(ge=1, le=1000)] = 8
    """Terms chosen for each class."""
    chi2: Literal["contingencies", "scores"] = "contingencies"
    decay: Literal["flat", "linear", "exponential"] = "flat"
    window: Annotated[int, Meta(ge=1, le=10_000)] = 10
    """In buckets."""
    bucket_size: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    """If set, terms are chosen as in the paper. If not, also after every judgement."""
    adapt: Literal["static", "feedback", "self", "confident"] = "feedback"


@hookimpl
def newsfilterd_classifiers() -> list[Plugin]:
    return [
        logistic.PLUGIN,
        Plugin(
            "alpha-beta",
            f"{__name__}.neighbours:AlphaBeta",
            AlphaBetaOptions,
            "Accepts what closely resembles an item that you liked",
        ),
        Plugin(
            "knn",
            f"{__name__}.neighbours:Knn",
            KnnOptions,
            "Follows the most similar judged items, however distant",
        ),
        Plugin(
            "chi2-bayes",
            f"{__name__}.bayes:Chi2Bayes",
            BayesOptions,
            "Naive Bayes over a few telling words for each class, chosen anew as topics drift",
        ),
        Plugin("all", f"{__name__}.everything:Everything", summary="Accepts every item"),
    ]
