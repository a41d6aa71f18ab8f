"""What the core expects of every classifier.

class TestMine(ClassifierContract):
    @pytest.fixture
    def build(self):
        return lambda: Mine(MyOptions())
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import pytest

from newsfilterd.api import (
    UNWANTED,
    WANTED,
    Background,
    Classifier,
    Document,
    Example,
    Item,
    Model,
    Training,
    Verdict,
)
from newsfilterd.learning import codec
from newsfilterd.learning.background import StreamBackground
from newsfilterd.text.analysis import analyse

Build = Callable[[], Classifier]

FILTER = (WANTED, UNWANTED)
THEMES = {
    "kernel": "kernel scheduler filesystem driver syscall module patch interrupt",
    "baking": "bread flour dough yeast oven crust starter knead",
    "sailing": "boat mast harbour anchor keel rudder tide regatta",
    "music": "violin sonata chord tempo melody concert quartet piano",
    "garden": "compost seedling prune mulch tomato hedge weed spade",
    "chess": "bishop gambit endgame pawn rook checkmate opening knight",
}
TOPICS = ("kernel", "baking", "sailing")
_ANYWHERE = "week report people story plan question idea place group change result reason"


def document(text: str, id: str = "", position: int = 0) -> Document:
    return analyse(Item(id=id or text, text=text), position)


def statistics(documents: Sequence[Document]) -> Background:
    return StreamBackground.refreshed(None, len(documents), lambda count: documents[-count:])


def themed(theme: str, position: int) -> Document:
    chance = random.Random(position)
    words = chance.sample(THEMES[theme].split(), 6) + chance.sample(_ANYWHERE.split(), 3)
    return document(" ".join(words), f"{theme}-{position}", position)


class Scene:
    """A stream in which the themes take turns, and one new item of each."""

    def __init__(self, rounds: int = 20) -> None:
        self.stream = [themed(theme, n) for n, theme in enumerate(list(THEMES) * rounds, 1)]
        self.new = [themed(theme, n) for n, theme in enumerate(THEMES, len(self.stream) + 1)]
        self.background = statistics([*self.stream, *self.new])

    def training(self, labels: tuple[str, ...], rounds: int = 5) -> Training:
        """Like `kernel` and dislike `baking`, or sort the topics. The first round is the seeds."""
        label_of = dict(zip(TOPICS, labels, strict=False))
        examples = [
            Example(document=d, label=label, judged_at=d.position * (d.position > len(THEMES)))
            for d in self.stream[: rounds * len(THEMES)]
            if (label := label_of.get(d.id.partition("-")[0]))
        ]
        return Training(
            labels=labels,
            examples=examples,
            position=max((example.judged_at for example in examples), default=0),
            stream=lambda after: self.stream[after:],
        )

    def decide(
        self, classifier: Classifier, training: Training, previous: Model | None = None
    ) -> list[Verdict]:
        model = classifier.fit(training, self.background, previous)
        return list(classifier.score(model, self.new, self.background))


_shared_scene = cache(Scene)


def _assert_alike(some: Sequence[Verdict], others: Sequence[Verdict]) -> None:
    assert [v.label for v in some] == [v.label for v in others], (some, others)
    for one, other in zip(some, others, strict=True):
        assert one.scores == pytest.approx(other.scores, abs=1e-3), (one, other)


def _assert_well_formed(verdicts: Sequence[Verdict], labels: tuple[str, ...], count: int) -> None:
    assert len(verdicts) == count, verdicts
    for verdict in verdicts:
        assert verdict.label in (labels if labels == FILTER else (*labels, None)), verdict
        assert set(verdict.scores) == set(labels), verdict
        assert all(type(s) is float and math.isfinite(s) for s in verdict.scores.values()), verdict


class ClassifierContract:
    examples_to_fill = 6000
    """More examples than the model has room for."""

    @pytest.fixture
    def build(self) -> Build:
        raise NotImplementedError("return a function that builds the classifier")

    @pytest.fixture
    def scene(self) -> Scene:
        return _shared_scene()

    @pytest.fixture(params=[FILTER, TOPICS], ids=["filtering", "sorting"])
    def labels(self, request: pytest.FixtureRequest) -> tuple[str, ...]:
        return tuple(request.param)

    @pytest.mark.parametrize("stream", [0, 1, 40])
    @pytest.mark.parametrize("examples", [0, 1])
    def test_works_untrained_and_on_a_tiny_stream(
        self, build: Build, scene: Scene, labels: tuple[str, ...], stream: int, examples: int
    ) -> None:
        classifier, background = build(), statistics(scene.stream[:stream])
        training = Training(labels=labels, examples=scene.training(labels).examples[:examples])
        model = classifier.fit(training, background, None)
        _assert_well_formed(classifier.score(model, scene.new, background), labels, len(scene.new))
        assert len(classifier.explain(model, scene.new, background)) == len(scene.new)

    @pytest.mark.parametrize("texts", [[], [""], ["zyxwv qwrtp", "", "日本語のニュース"]])
    def test_takes_unseen_terms_and_empty_input(
        self, build: Build, scene: Scene, labels: tuple[str, ...], texts: list[str]
    ) -> None:
        classifier, strangers = build(), [document(text) for text in texts]
        training = scene.training(labels)
        blank = Example(document=document("", "blank"), label=labels[0])
        training = replace(training, examples=[blank, *training.examples])
        model = classifier.fit(training, scene.background, None)
        verdicts = classifier.score(model, strangers, scene.background)
        _assert_well_formed(verdicts, labels, len(texts))
        assert len(classifier.explain(model, strangers, scene.background)) == len(texts)

    def test_accepts_what_is_like_the_likes(self, build: Build, scene: Scene) -> None:
        classifier = build()
        if not getattr(classifier, "learns", True):
            pytest.skip("it does not learn")
        liked, *others = scene.decide(classifier, scene.training(FILTER))
        assert (liked.label, others[0].label) == (WANTED, UNWANTED), (liked, others)
        assert all(liked.scores[WANTED] > other.scores[WANTED] for other in others), others

    def test_sorts_by_a_sentence_for_each_topic(self, build: Build, scene: Scene) -> None:
        about = [Example(document=document(THEMES[topic]), label=topic) for topic in TOPICS]
        verdicts = scene.decide(build(), Training(labels=TOPICS, examples=about))
        assert tuple(verdict.label for verdict in verdicts[:3]) == TOPICS, verdicts

    def test_sorts_into_a_single_topic(self, build: Build, scene: Scene) -> None:
        assert scene.decide(build(), scene.training(TOPICS[:1]))[0].label == TOPICS[0]

    def test_scoring_changes_nothing(
        self, build: Build, scene: Scene, labels: tuple[str, ...]
    ) -> None:
        classifier = build()
        model = classifier.fit(scene.training(labels), scene.background, None)
        saved, first = codec.encode(model), classifier.score(model, scene.new, scene.background)
        classifier.score(model, scene.stream, scene.background)
        classifier.explain(model, scene.stream, scene.background)
        assert codec.encode(model) == saved
        _assert_alike(classifier.score(model, scene.new, scene.background), first)

    def test_a_saved_and_loaded_model_decides_the_same(
        self, build: Build, scene: Scene, labels: tuple[str, ...]
    ) -> None:
        training = scene.training(labels)
        loaded = codec.decode(codec.encode(build().fit(training, scene.background, None)))
        expected = scene.decide(build(), training)
        _assert_alike(build().score(loaded, scene.new, scene.background), expected)
        _assert_alike(scene.decide(build(), training, loaded), expected)

    def test_a_withdrawn_vote_leaves_no_trace(
        self, build: Build, scene: Scene, labels: tuple[str, ...]
    ) -> None:
        classifier, training = build(), scene.training(labels)
        slip = Example(document=scene.stream[-1], label=labels[0], judged_at=len(scene.stream))
        mistaken = replace(training, examples=[*training.examples, slip])
        previous = classifier.fit(mistaken, scene.background, None)
        _assert_alike(scene.decide(classifier, training, previous), scene.decide(build(), training))

    def test_reasons_name_the_items_own_terms_and_real_examples(
        self, build: Build, scene: Scene, labels: tuple[str, ...]
    ) -> None:
        classifier, training = build(), scene.training(labels)
        model = classifier.fit(training, scene.background, None)
        judged = {example.document.id for example in training.examples}
        reasons = classifier.explain(model, scene.new, scene.background)
        if training.filtering:
            assert reasons[0].terms or reasons[0].examples or reasons[0].note, reasons[0]
        for item, reason in zip(scene.new, reasons, strict=True):
            assert {term for term, _ in reason.terms} <= {*item.terms, *item.facets}, reason
            assert {id for id, _ in reason.examples} <= judged, reason

    def test_the_model_is_bounded(self, build: Build, scene: Scene) -> None:
        """Every example brings new words, and yet twice as many must not double the model."""
        examples = [
            Example(document=document(f"kernel w{n}a w{n}b", f"{n}", n), label=label, judged_at=n)
            for n, label in enumerate(FILTER * self.examples_to_fill, 1)
        ]
        sizes = []
        for count in self.examples_to_fill, len(examples):
            training = Training(labels=FILTER, examples=examples[:count], position=count)
            sizes.append(len(codec.encode(build().fit(training, scene.background, None))))
        assert sizes[1] <= 1.5 * sizes[0], sizes
