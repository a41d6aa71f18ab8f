"""The plugin: a ranker, followed by a decision to deliver or by a choice of topic."""

from collections.abc import Sequence

import numpy as np

from newsfilterd.api import Background, Document, Model, Options, Reasons, Training, Verdict
from newsfilterd_plugins.classifiers.logistic import VERSION, filtering, sorting
from newsfilterd_plugins.classifiers.logistic.features import Features
from newsfilterd_plugins.classifiers.logistic.memory import Memory
from newsfilterd_plugins.classifiers.logistic.ranker import Ranker
from newsfilterd_plugins.classifiers.logistic.reasons import reasons


class Logistic:
    version = VERSION

    def __init__(self, options: Options) -> None:
        pass

    def fit(self, training: Training, background: Background, previous: Model | None) -> Model:
        task = filtering if training.filtering else sorting
        model: Model = task.fit(training, background)
        return model | {"filtering": training.filtering, "labels": list(training.labels)}

    def score(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Verdict]:
        features = Features(documents, background)
        ranks = Ranker(**model["ranker"]).ranks(features)
        if model["filtering"]:
            return filtering.verdicts(model, ranks, features)
        return sorting.verdicts(model, ranks)

    def explain(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Reasons]:
        features, ranker = Features(documents, background), Ranker(**model["ranker"])
        if model["filtering"]:
            blend = filtering.blend(model, features)
        else:
            blend = np.eye(len(model["labels"]))[ranker.ranks(features).argmax(axis=1)]
        return reasons(ranker, Memory(**model["memory"]), features, blend)
