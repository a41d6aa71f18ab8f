"""`all`: no filter. It loads numpy only for a profile that has topics to sort into."""

from collections.abc import Sequence

from newsfilterd.api import (
    UNWANTED,
    WANTED,
    Background,
    Classifier,
    Document,
    Model,
    Options,
    Reasons,
    Training,
    Verdict,
)
from newsfilterd_plugins.classifiers import logistic


class Everything:
    version = logistic.VERSION  # whose models sort the topics
    learns = False
    reads_text = False

    def __init__(self, options: Options) -> None:
        pass

    def fit(self, training: Training, background: Background, previous: Model | None) -> Model:
        return {} if training.filtering else _sorter().fit(training, background, previous)

    def score(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Verdict]:
        if model:
            return _sorter().score(model, documents, background)
        return [Verdict(WANTED, {WANTED: 1.0, UNWANTED: 0.0})] * len(documents)

    def explain(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Reasons]:
        if model:
            return _sorter().explain(model, documents, background)
        return [Reasons(note="this profile accepts everything")] * len(documents)


def _sorter() -> Classifier:
    from newsfilterd_plugins.classifiers.logistic.classifier import Logistic

    return Logistic(Options())
