"""Comparing classifiers on the user's own judgements, each foretold from the earlier ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from newsfilterd.api import UNWANTED, WANTED, Background, Classifier, Document, Training

ENOUGH = 15
"""Likes needed to compare at all, and dislikes needed to rank against them."""
_ROUNDS = 12
_STREAM_SAMPLE = 300


@dataclass(frozen=True)
class Trial:
    classifier: str
    standings: NDArray[np.float64]
    """For each like, the share of the dislikes, or else of the stream, that it outranks."""
    likes_accepted: float
    dislikes_accepted: float | None
    stream_accepted: float | None

    @property
    def ranking(self) -> float:
        """The area under the ROC curve: 1 is perfect, and 0.5 is chance."""
        return float(self.standings.mean())

    def beats(self, other: "Trial") -> bool:
        """By more than two standard errors."""
        gaps = self.standings - other.standings
        return bool(gaps.mean() > 2 * gaps.std(ddof=1) / np.sqrt(len(gaps)))


@dataclass(frozen=True)
class Comparison:
    likes: int
    dislikes: int
    trials: Sequence[Trial]
    """The best first. Empty when there are too few judgements to tell."""

    @property
    def against(self) -> str:
        return "dislikes" if self.dislikes >= ENOUGH else "stream"

    @property
    def contenders(self) -> list[str]:
        """The best, and those that it does not clearly beat."""
        return [trial.classifier for trial in self.trials if not self.trials[0].beats(trial)]

    def as_json(self) -> dict[str, Any]:
        measures = "ranking", "likes_accepted", "dislikes_accepted", "stream_accepted"
        return {
            "likes": self.likes,
            "dislikes": self.dislikes,
            "enough": bool(self.trials),
            "ranked_against": self.against,
            "contenders": self.contenders,
            "classifiers": [
                {"name": trial.classifier, **{key: getattr(trial, key) for key in measures}}
                for trial in self.trials
            ],
        }


def compare(
    classifiers: Mapping[str, Classifier],
    training: Training,
    background: Background,
    scorer: str | None = None,
) -> Comparison:
    """`scorer` names the classifier that the training's scores are from. No other is told them."""
    labels = [example.label for example in training.examples if example.judged_at]
    empty = Comparison(labels.count(WANTED), labels.count(UNWANTED), ())
    judged = {example.document.id for example in training.examples}
    stream = [d for d in background.sample if d.id not in judged][-_STREAM_SAMPLE:]
    if empty.likes < ENOUGH or max(empty.dislikes, len(stream)) < ENOUGH:
        return empty
    unscored = replace(
        training,
        examples=[structs.replace(example, score=None) for example in training.examples],
        unjudged=[structs.replace(shown, score=None) for shown in training.unjudged],
    )
    trials = []
    for name, classifier in classifiers.items():
        told = training if name == scorer else unscored
        trials.append(_trial(name, classifier, told, background, stream, empty.against))
    return replace(empty, trials=sorted(trials, key=lambda trial: -trial.ranking))


def _trial(
    name: str,
    classifier: Classifier,
    training: Training,
    background: Background,
    stream: Sequence[Document],
    against: str,
) -> Trial:
    examples = sorted(training.examples, key=lambda example: example.judged_at)
    # Something must be known before anything can be foretold.
    first = max(sum(not example.judged_at for example in examples), 1)
    scores: list[float] = []
    accepted: list[bool] = []
    stream_accepted: list[bool] = []
    above_stream: list[float] = []
    for rows in np.array_split(np.arange(first, len(examples)), _ROUNDS):
        model = classifier.fit(
            _before(replace(training, examples=examples), rows[0]), background, None
        )
        verdicts = classifier.score(model, [examples[row].document for row in rows], background)
        others = classifier.score(model, stream, background)
        scores += [verdict.scores[WANTED] for verdict in verdicts]
        accepted += [verdict.label == WANTED for verdict in verdicts]
        stream_accepted += [verdict.label == WANTED for verdict in others]
        above_stream += list(_outranked(scores[-len(rows) :], [v.scores[WANTED] for v in others]))
    liked = np.array([example.label == WANTED for example in examples[first:]])
    if against == "dislikes":
        standings = _outranked(np.compress(liked, scores), np.compress(~liked, scores))
    else:
        standings = np.compress(liked, above_stream)
    return Trial(
        name,
        standings,
        float(np.compress(liked, accepted).mean()),
        _share(np.compress(~liked, accepted)),
        _share(stream_accepted),
    )


def _before(training: Training, count: int) -> Training:
    """Return what was known when only the first `count` examples were."""
    now = training.examples[count - 1].judged_at
    return replace(
        training,
        examples=training.examples[:count],
        unjudged=[shown for shown in training.unjudged if shown.document.position <= now],
        position=now,
        stream=lambda after: [d for d in training.stream(after) if d.position <= now],
    )


def _outranked(scores: Any, rivals: Any) -> NDArray[np.float64]:
    """Return the share of the rivals below each score. A tie counts half."""
    ordered = np.sort(rivals)
    below = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
    return np.asarray(below / max(2 * len(ordered), 1))


def _share(flags: Any) -> float | None:
    return float(np.mean(flags)) if len(flags) else None
