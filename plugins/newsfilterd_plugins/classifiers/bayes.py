"""`chi2-bayes`: multinomial Naive Bayes over the few terms that χ² chooses for each class."""

import hashlib
from collections.abc import Sequence

import numpy as np

from newsfilterd.api import (
    UNWANTED,
    WANTED,
    Background,
    Document,
    Example,
    Model,
    Reasons,
    Training,
    Verdict,
)
from newsfilterd_plugins.classifiers import AlphaBetaOptions, BayesOptions
from newsfilterd_plugins.classifiers.counts import NO_CLASS, Counts
from newsfilterd_plugins.classifiers.learner import Learner
from newsfilterd_plugins.classifiers.neighbours import AlphaBeta

STAND_INS = 200
"""Random items count as unwanted, until as many dislikes have taken their places."""
SELF_TAUGHT = 3000
"""How many of the stream's latest items `self` and `confident` learn from."""


class Chi2Bayes:
    version = 1

    def __init__(self, options: BayesOptions) -> None:
        self._options = options
        self.follows_stream = self.teaches_itself = options.adapt in ("self", "confident")

    def fit(self, training: Training, background: Background, previous: Model | None) -> Model:
        static = self._options.adapt == "static"
        judged = [e for e in training.examples if not (static and e.judged_at)]
        learner = Learner(self._options, training.labels, background)
        learner.stand_in(_stand_ins(judged, background) if training.filtering else [])
        learner.start([example for example in judged if not example.judged_at])
        model: Model = {"labels": list(training.labels), "filtering": training.filtering}
        if self.follows_stream:
            model |= self._teach_itself(learner, training, background, previous or {})
        else:
            for example in judged:
                if example.judged_at:
                    learner.judge(example)
        counts = learner.counts()
        bar = counts.best_bar(*_worth(judged, training)) if training.filtering else 0.0
        return model | {"counts": vars(counts), "bar": bar}

    def _teach_itself(
        self, learner: Learner, training: Training, background: Background, previous: Model
    ) -> Model:
        """Learn from judgements and guesses in the order they came. Return the guesses."""
        basis = self._basis(training, background)
        earlier = previous["guesses"].tolist() if previous.get("basis") == basis else [[], []]
        guesses: dict[int, int] = dict(zip(*earlier, strict=True))
        judged = {example.document.id for example in training.examples}
        stream = [d for d in training.stream(0)[-SELF_TAUGHT:] if d.id not in judged]
        new = [document for document in stream if document.position not in guesses]
        trusted = dict(zip(new, self._trusted(training, new, background), strict=True))
        waiting = [example for example in reversed(training.examples) if example.judged_at]
        for document in stream:
            while waiting and waiting[-1].judged_at < document.position:
                learner.judge(waiting.pop())
            if document in trusted:
                [guess], _ = learner.counts().classify([document], training.filtering)
                kept = guess != NO_CLASS and training.labels[guess] in trusted[document]
                guesses[document.position] = guess if kept else NO_CLASS
            if guesses[document.position] != NO_CLASS:
                learner.assume(document, guesses[document.position])
        while waiting:
            learner.judge(waiting.pop())
        positions = [document.position for document in stream]
        table = np.array([positions, [guesses[position] for position in positions]], np.int64)
        return {"basis": basis, "guesses": table}

    def _trusted(
        self, training: Training, documents: Sequence[Document], background: Background
    ) -> Sequence[Sequence[str | None]]:
        """Return the labels that each document may be learnt under.

        Naive Bayes is as sure of its mistakes as of the rest. So `confident` asks the nearest
        judged items, which see every word and none of the guesses.
        """
        if self._options.adapt == "self":
            return [training.labels] * len(documents)
        return [[label] for label in _by_neighbours(training, documents, background)]

    def _basis(self, training: Training, background: Background) -> bytes:
        """Digest all that the guesses follow from, besides the stream."""
        judgements = [(e.document.id, e.label, e.judged_at) for e in training.examples]
        digest = hashlib.sha256(
            repr((self._options, training.labels, background.version, judgements)).encode()
        )
        for example in training.examples:  # an edited `about` keeps its id
            digest.update(example.document.terms.tobytes() + example.document.counts.tobytes())
        return digest.digest()

    def score(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Verdict]:
        labels, counts = model["labels"], Counts(**model["counts"])
        winners, posteriors = counts.classify(documents, model["filtering"], model["bar"])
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
        joint = counts.log_joint(documents, model["filtering"])
        reasons = []
        for frequencies, row in zip(counts.frequencies(documents), joint, strict=True):
            favoured, *rivals = [0, 1] if model["filtering"] else np.argsort(-row, kind="stable")
            rival = likelihoods[rivals[0]] if rivals else likelihoods[favoured] - 1
            shares = frequencies * (likelihoods[favoured] - rival)
            strongest = np.argsort(-np.abs(shares), kind="stable")[:10]
            reasons.append(
                Reasons(
                    terms=[
                        (int(counts.terms[i]), float(shares[i])) for i in strongest if shares[i]
                    ],
                    note="" if np.isfinite(row[favoured]) else "it has none of the telling words",
                )
            )
        return reasons


def _worth(examples: Sequence[Example], training: Training) -> tuple[list[Document], list[float]]:
    """Return what delivering each document was worth: as in T11U, 2 a like and -1 a dislike.

    Someone who never dislikes says no by passing over an item on the way to a later like.
    """
    documents = [example.document for example in examples]
    worth = [2.0 if example.label == WANTED else -1.0 for example in examples]
    if all(example.label == WANTED for example in examples):
        read_to = max((e.document.position for e in examples if e.judged_at), default=0)
        documents += [s.document for s in training.unjudged if s.document.position < read_to]
    return documents, worth + [-1.0] * (len(documents) - len(worth))


def _stand_ins(examples: Sequence[Example], background: Background) -> list[Document]:
    """Return random items to count as unwanted, leaving out those close to a like.

    Dislikes are near misses: alone, a few would make the rest of the stream look wanted.
    """
    judged = {example.document.id for example in examples}
    dislikes = sum(example.label == UNWANTED for example in examples)
    unjudged = [document for document in background.sample if document.id not in judged]
    drawn = unjudged[: max(STAND_INS - dislikes, 0)]
    training = Training(labels=(WANTED, UNWANTED), examples=examples[-STAND_INS:])
    labels = _by_neighbours(training, drawn, background)
    return [document for document, label in zip(drawn, labels, strict=True) if label != WANTED]


def _by_neighbours(
    training: Training, documents: Sequence[Document], background: Background
) -> list[str | None]:
    if not documents:
        return []
    witness = AlphaBeta(AlphaBetaOptions())
    model = witness.fit(training, background, None)
    return [verdict.label for verdict in witness.score(model, documents, background)]
