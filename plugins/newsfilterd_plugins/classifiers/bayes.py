"""`chi2-bayes`: multinomial Naive Bayes over the few terms that χ² chooses for each class."""

import hashlib
from collections.abc import Sequence

import numpy as np

from newsfilterd.api import (
    UNWANTED,
    Background,
    Document,
    Example,
    Model,
    Reasons,
    Training,
    Verdict,
)
from newsfilterd_plugins.classifiers import BayesOptions
from newsfilterd_plugins.classifiers.learner import NO_CLASS, Counts, Learner, term_counts

STAND_INS = 200
"""Random items count as unwanted, until as many dislikes have taken their places."""
SELF_TAUGHT = 3000
"""How many of the stream's latest items `self` and `confident` learn from."""
CONFIDENT = 0.99


class Chi2Bayes:
    version = 1
    learner = Learner

    def __init__(self, options: BayesOptions) -> None:
        self._options = options
        self.learns = options.adapt != "static"
        self.follows_stream = self.teaches_itself = options.adapt in ("self", "confident")

    def fit(self, training: Training, background: Background, previous: Model | None) -> Model:
        judged = [e for e in training.examples if self.learns or not e.judged_at]
        learner = self.learner(self._options, training.labels, background)
        learner.stand_in(_stand_ins(judged, background) if training.filtering else [])
        learner.start([example for example in judged if not example.judged_at])
        later = [example for example in judged if example.judged_at]
        model: Model = {"labels": list(training.labels), "filtering": training.filtering}
        if self.follows_stream:
            model["basis"] = self._basis(training, background)
            earlier = previous if previous and previous.get("basis") == model["basis"] else {}
            guesses = self._teach_itself(learner, training, later, earlier)
            model["guesses"] = np.array([list(guesses), list(guesses.values())], np.int64)
        else:
            for example in later:
                learner.judge(example)
        return model | {"counts": vars(learner.counts())}

    def _teach_itself(
        self, learner: Learner, training: Training, later: list[Example], earlier: Model
    ) -> dict[int, int]:
        """Learn from judgements and guesses in the order they came. Return the guesses."""
        known = dict(zip(*earlier["guesses"].tolist(), strict=True)) if earlier else {}
        judged = {example.document.id for example in training.examples}
        waiting = later[::-1]
        guesses = {}
        for document in training.stream(0)[-SELF_TAUGHT:]:
            while waiting and waiting[-1].judged_at < document.position:
                learner.judge(waiting.pop())
            if document.id in judged:
                continue
            guess = known.get(document.position)
            if guess is None:
                guess = self.guess(learner.counts(), document, training.filtering)
            guesses[document.position] = guess
            if guess != NO_CLASS:
                learner.assume(document, guess)
        while waiting:
            learner.judge(waiting.pop())
        return guesses

    def guess(self, counts: Counts, document: Document, filtering: bool) -> int:
        """Return the class to learn an unjudged document as, or `NO_CLASS`."""
        [winner], [posterior] = counts.classify([document], filtering)
        if self._options.adapt == "confident" and posterior.max() < CONFIDENT:
            return NO_CLASS
        return int(winner)

    def _basis(self, training: Training, background: Background) -> bytes:
        """Digest all that earlier guesses followed from, besides the stream."""
        judgements = [(e.document.id, e.label, e.judged_at) for e in training.examples]
        basis = repr((self._options, training.labels, background.version, judgements))
        return hashlib.sha256(basis.encode()).digest()

    def score(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Verdict]:
        labels = model["labels"]
        winners, posteriors = Counts(**model["counts"]).classify(documents, model["filtering"])
        return [
            Verdict(
                None if winner == NO_CLASS else labels[winner], dict(zip(labels, row, strict=True))
            )
            for winner, row in zip(winners.tolist(), posteriors.tolist(), strict=True)
        ]

    def explain(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Reasons]:
        counts = Counts(**model["counts"])
        likelihoods = counts.log_likelihoods()
        reasons = []
        for document in documents:
            posterior = counts.classify([document], model["filtering"])[1][0]
            ranked = [0, 1] if model["filtering"] else np.argsort(-posterior, kind="stable")
            _, columns, repeats = term_counts([document], counts.terms)
            rival = likelihoods[ranked[1]] if len(ranked) > 1 else -np.log(len(counts.terms) + 1)
            shares = repeats * (likelihoods[ranked[0]] - rival)[columns]
            reasons.append(
                Reasons(
                    terms=[
                        (int(counts.terms[columns[i]]), float(shares[i]))
                        for i in np.argsort(-np.abs(shares), kind="stable")[:10]
                    ],
                    note="" if posterior[ranked[0]] else "it has none of the telling words",
                )
            )
        return reasons


def _stand_ins(examples: Sequence[Example], background: Background) -> list[Document]:
    """Dislikes are near misses: alone, a few would make the rest of the stream look wanted."""
    judged = {example.document.id for example in examples}
    dislikes = sum(example.label == UNWANTED for example in examples)
    unjudged = [document for document in background.sample if document.id not in judged]
    return unjudged[: max(STAND_INS - dislikes, 0)]
