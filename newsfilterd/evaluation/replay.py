"""One profile during a replay: what the daemon would know of it, and when it would refit."""

from collections import deque
from collections.abc import Callable, Sequence

from newsfilterd.api import (
    UNWANTED,
    WANTED,
    Background,
    Classifier,
    Document,
    Example,
    Model,
    Shown,
    Training,
    Verdict,
)
from newsfilterd.evaluation.users import User
from newsfilterd.learning.background import UNJUDGED_WINDOW, WINDOW


class Profile:
    def __init__(
        self,
        name: str,
        classifier: Classifier,
        labels: tuple[str, ...],
        seeds: Sequence[Example],
        user: User,
        truth: Callable[[str], str | None],
    ) -> None:
        self.delivered: dict[str, list[str]] = {label: [] for label in labels}
        self._name = name
        self._classifier = classifier
        self._labels = labels
        self._filtering = labels == (WANTED, UNWANTED)
        self._user = user
        self._truth = truth
        self._examples = list(seeds)
        self._unjudged: dict[str, Shown] = {}
        self._coming: deque[tuple[Shown, str]] = deque()
        self._recent: deque[Document] = deque(maxlen=WINDOW)
        self._position = 0
        self._model: Model | None = None
        self._fitted_on: object = None

    def step(self, batch: Sequence[Document], background: Background) -> None:
        """Decide a batch, then hear from the user."""
        verdicts = self._classifier.score(self._current(background), batch, background)
        for document, verdict in zip(batch, verdicts, strict=True):
            if verdict.label == WANTED or not self._filtering:
                self._deliver(document, verdict, batch[-1].position)
        if getattr(self._classifier, "follows_stream", False):
            self._recent += batch
        self._hear(batch[-1].position)

    def _current(self, background: Background) -> Model:
        followed = self._recent[-1].position if self._recent else 0
        state = (background.version, self._position, followed)
        if self._model is None or state != self._fitted_on:
            training = Training(
                labels=self._labels,
                examples=tuple(self._examples),
                unjudged=tuple(self._unjudged.values())[-UNJUDGED_WINDOW:],
                position=self._position,
                stream=lambda after: [d for d in self._recent if d.position > after],
            )
            self._model = self._classifier.fit(training, background, self._model)
            self._fitted_on = state
        return self._model

    def _deliver(self, document: Document, verdict: Verdict, now: int) -> None:
        if verdict.label is not None:
            self.delivered[verdict.label].append(document.id)
        shown = Shown(document=document, score=verdict.scores[WANTED] if self._filtering else None)
        if self._filtering:
            self._unjudged[document.id] = shown
            self._position = now
        label = self._truth(document.id)
        if label is not None and self._user.judges(self._name, document.id, label):
            self._coming.append((shown, label))

    def _hear(self, now: int) -> None:
        while self._coming and self._coming[0][0].document.position + self._user.delay <= now:
            shown, label = self._coming.popleft()
            self._unjudged.pop(shown.document.id, None)
            self._examples.append(
                Example(document=shown.document, label=label, judged_at=now, score=shown.score)
            )
            self._position = now
