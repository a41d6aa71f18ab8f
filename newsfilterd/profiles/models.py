"""Each profile's models: made from its judgements, cached in the store, refitted when stale."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from newsfilterd.api import (
    UNWANTED,
    WANTED,
    Classifier,
    Document,
    Example,
    Item,
    Model,
    NewsfilterdError,
    Reasons,
    Shown,
    Training,
    Verdict,
)
from newsfilterd.config import Config, PluginUse, Profile, Seeds
from newsfilterd.files import read_item
from newsfilterd.learning import codec
from newsfilterd.learning.background import UNJUDGED_WINDOW, WINDOW, StreamBackground
from newsfilterd.profiles.documents import Documents
from newsfilterd.registry import factory_of
from newsfilterd.store import Store
from newsfilterd.text import analysis

ABOUT_ID = "about:"
FILE_ID = "file:"
"""How the ids of the documents that a profile starts from begin."""


@dataclass(frozen=True)
class Fitted:
    """A classifier with its model. What a plugin returns is checked here."""

    classifier: Classifier
    model: Model
    background: StreamBackground
    labels: tuple[str, ...]

    def score(self, documents: Sequence[Document]) -> list[Verdict]:
        verdicts = list(self.classifier.score(self.model, documents, self.background))
        if len(verdicts) != len(documents) or not all(map(self._makes_sense, verdicts)):
            raise NewsfilterdError("score must return a Verdict with finite scores for each item")
        return verdicts

    def explain(self, documents: Sequence[Document]) -> list[Reasons]:
        reasons = list(self.classifier.explain(self.model, documents, self.background))
        if len(reasons) != len(documents) or not all(isinstance(r, Reasons) for r in reasons):
            raise NewsfilterdError("explain must return Reasons for each item")
        return reasons

    def _makes_sense(self, verdict: Verdict) -> bool:
        if not isinstance(verdict, Verdict) or verdict.label not in (None, *self.labels):
            return False
        return WANTED not in self.labels or math.isfinite(verdict.scores.get(WANTED, math.nan))


class Models:
    def __init__(self, config: Config, store: Store) -> None:
        self._config = config
        self._store = store
        self.documents = Documents(store)
        self._background: tuple[str, StreamBackground] | None = None
        self._classifiers: dict[int, Classifier] = {}
        self._seeds: dict[Seeds, list[Document]] = {}

    def background(self, *, refresh: bool = False) -> StreamBackground:
        """With `refresh`, take the statistics anew if the stream has outgrown them."""
        cache = self._store.cache
        if self._background is None or self._background[0] != cache.stamp("background"):
            row = cache.get("background")
            self._background = row and (row[0], StreamBackground.load(codec.decode(row[1])))
        current = self._background[1] if self._background else None
        if current is not None and not refresh:
            return current
        items = self._store.items
        fresh = StreamBackground.refreshed(
            current, items.position(), lambda count: self.documents.of(items.latest(count))
        )
        if fresh is not current:
            self._background = (str(fresh.version), fresh)
            cache.put("background", str(fresh.version), codec.encode(fresh.dump()))
        return fresh

    def rest(self) -> None:
        self._background = None
        analysis.forget_words()

    def learns(self, profile: Profile) -> bool:
        return bool(getattr(self._classifier(profile.classifier), "learns", True))

    def reads_text(self, profile: Profile) -> bool:
        return bool(getattr(self._classifier(profile.classifier), "reads_text", True))

    def filter(self, profile: Profile, *, refit: bool = True) -> Fitted:
        """Without `refit`, a model that lacks the latest votes will do."""
        labels, classifier = (WANTED, UNWANTED), self._classifier(profile.classifier)
        if self.reads_text(profile):
            return self._fitted("filter", profile, labels, self.training, refit)
        nothing = StreamBackground.refreshed(None, 0, lambda count: ())
        model = classifier.fit(Training(labels=labels, examples=()), nothing, None)
        return Fitted(classifier, model, nothing, labels)

    def sorter(self, profile: Profile) -> Fitted:
        """Sorts into the profile's topics."""
        return self._fitted("topics", profile, tuple(profile.topics), self._topic_training)

    def rebuild(self) -> None:
        """Drop every model. The background stays, as scores would move with a newer one."""
        with self._store.transaction():
            self._store.items.forget_terms()
            self._store.cache.keep_only(["background"])

    def drop_unused(self) -> None:
        names = self._config.profiles
        keys = [f"{purpose} {name}" for purpose in ("filter", "topics") for name in names]
        self._store.cache.keep_only(["background", *keys])

    def training(self, profile: Profile) -> Training:
        votes = self._store.judgements.votes(profile.name)
        voted = [vote.item for vote in votes]
        shown = self._store.decisions.unjudged(profile.name, UNJUDGED_WINDOW)
        # A former classifier's scores are on another scale, and would pass for this one's record.
        first = self._store.decisions.first_scored_by(profile.name, profile.classifier.name)
        decisions = [*self._store.decisions.about(voted, profile.name), *shown]
        scores = {d.item: d.score for d in decisions if d.chosen and d.item >= first}
        seeds = [d for s in (profile.seeds, *profile.topics.values()) for d in self._seed(s)]
        examples = [Example(document=document, label=WANTED) for document in seeds] + [
            Example(
                document=document,
                label=WANTED if vote.kind == "more" else UNWANTED,
                judged_at=vote.position,
                score=scores.get(vote.item),
            )
            for vote, document in zip(votes, self.documents.of(voted), strict=True)
        ]
        documents = self.documents.of([decision.item for decision in shown])
        return Training(
            labels=(WANTED, UNWANTED),
            examples=examples,
            unjudged=[
                Shown(document=document, score=scores.get(decision.item))
                for decision, document in zip(shown, documents, strict=True)
            ],
            position=max([0, *(v.position for v in votes), *(d.item for d in shown)]),
            stream=lambda after: self.documents.of(
                self._store.decisions.latest_items(profile.name, after, WINDOW)
            ),
        )

    def _topic_training(self, profile: Profile) -> Training:
        corrections = [
            correction
            for correction in self._store.judgements.corrections(profile.name)
            if correction.topic in profile.topics
        ]
        documents = self.documents.of([correction.item for correction in corrections])
        examples = [
            Example(document=document, label=topic)
            for topic, seeds in profile.topics.items()
            # A topic with nothing else to go on still has its name.
            for document in self._seed(seeds if seeds.about or seeds.files else Seeds(topic, ()))
        ] + [
            Example(document=document, label=str(c.topic), judged_at=c.position)
            for c, document in zip(corrections, documents, strict=True)
        ]

        def accepted(after: int) -> list[Document]:
            shown = self._store.decisions.unjudged(profile.name, WINDOW)
            return self.documents.of(sorted(d.item for d in shown if d.item > after))

        position = max([0, *(correction.position for correction in corrections)])
        return Training(
            labels=tuple(profile.topics), examples=examples, position=position, stream=accepted
        )

    def _fitted(
        self,
        purpose: str,
        profile: Profile,
        labels: tuple[str, ...],
        training: Callable[[Profile], Training],
        refit: bool = True,
    ) -> Fitted:
        use = profile.classifier
        classifier, background = self._classifier(use), self.background(refresh=refit)
        key = f"{purpose} {profile.name}"
        # A model is a warm start only for the same kind of model.
        kind = _digest(use.plugin.name, getattr(classifier, "version", 0), use.options, labels)
        old_stamp, blob = self._store.cache.get(key) or ("", b"")
        model = codec.decode(blob) if old_stamp.startswith(kind) else None
        # It makes sense only with the statistics it was fitted on, which any profile may renew.
        basis = kind + _digest(background.version)
        will_do = not refit and old_stamp.startswith(basis)
        stamp = old_stamp if will_do else basis + _digest(*self._news(profile, classifier))
        if model is None or stamp != old_stamp:
            blob = codec.encode(classifier.fit(training(profile), background, model))
            self._store.cache.put(key, stamp, blob)
            model = codec.decode(blob)  # so that a restart can change nothing
        return Fitted(classifier, model, background, labels)

    def _news(self, profile: Profile, classifier: Classifier) -> tuple[object, ...]:
        """Changes whenever the profile's training data does."""
        follows = getattr(classifier, "follows_stream", False)
        last = self._store.decisions.last_accepted(profile.name)
        return (
            [
                [analysis.pack(d) for d in self._seed(s)]
                for s in (profile.seeds, *profile.topics.values())
            ],
            self._store.judgements.version(profile.name),
            last and (last, self._store.decisions.count_accepted(profile.name, last - 1)),
            follows and self._store.decisions.latest_items(profile.name, 0, 1),
        )

    def _classifier(self, use: PluginUse) -> Classifier:
        if id(use) not in self._classifiers:
            self._classifiers[id(use)] = factory_of(use.plugin)(use.options)
        return self._classifiers[id(use)]

    def _seed(self, seeds: Seeds) -> list[Document]:
        if seeds not in self._seeds:
            items = [Item(id=ABOUT_ID, text=seeds.about)] if seeds.about else []
            items += [replace(read_item(file), id=FILE_ID + file.name) for file in seeds.files]
            self._seeds[seeds] = [analysis.analyse(item) for item in items]
        return self._seeds[seeds]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
