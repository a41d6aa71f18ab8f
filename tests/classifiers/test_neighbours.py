"""Algorithm 1 of the αβ paper, on examples whose similarity to the new item is given."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from newsfilterd.api import TERM_SPACE, UNWANTED, WANTED, Example, Training
from newsfilterd.config import build_classifier
from newsfilterd.testing.classifiers import FILTER, THEMES, TOPICS, Scene, document, themed
from newsfilterd_plugins.classifiers import AlphaBetaOptions, KnnOptions, condensing
from newsfilterd_plugins.classifiers.neighbours import AlphaBeta, Knn

NEW = document("", "0 1")


class Angles:
    """A background in which the document "N S" has the cosine S with `NEW`."""

    def vectors(self, documents):
        numbers = [d.id.split() for d in documents]
        weights = [w for _, s in numbers for w in (float(s), math.sqrt(1 - float(s) ** 2))]
        terms = [term for n, _ in numbers for term in (0, int(n) + 1)]
        starts = np.arange(len(documents) + 1) * 2
        return csr_array((np.float32(weights), terms, starts), (len(documents), TERM_SPACE))


def fitted(classifier, *similarities, labels=FILTER):
    pairs = [(s, label) for label, some in zip(labels, similarities, strict=True) for s in some]
    examples = [
        Example(document=document("", f"{n} {s}"), label=label)
        for n, (s, label) in enumerate(pairs, 1)
    ]
    return classifier.fit(Training(labels=labels, examples=examples), Angles(), None)


def verdict(classifier, *similarities, labels=FILTER):
    return classifier.score(fitted(classifier, *similarities, labels=labels), [NEW], Angles())[0]


PAPER = AlphaBeta(AlphaBetaOptions())


@pytest.mark.parametrize(
    ("liked", "disliked", "expected"),
    [
        pytest.param([], [], UNWANTED, id="no examples"),
        pytest.param([0.2], [], WANTED, id="at beta"),
        pytest.param([0.199, 0.199], [], UNWANTED, id="below beta"),
        pytest.param([0.25], [0.2, 0.2], UNWANTED, id="foes at beta vote"),
        pytest.param([0.25], [0.199, 0.199], WANTED, id="within alpha but below beta"),
        pytest.param([0.5], [0.36, 0.36], UNWANTED, id="at max - alpha"),
        pytest.param([0.5], [0.359, 0.359], WANTED, id="beyond max - alpha"),
        pytest.param([0.36, 0.36], [0.5], WANTED, id="the sum beats the nearest"),
        pytest.param([0.3, 0.4], [0.35, 0.35], UNWANTED, id="a tie rejects"),
        pytest.param([0.3, 0.401], [0.35, 0.35], WANTED, id="just past a tie"),
    ],
)
def test_alpha_beta_boundaries(liked, disliked, expected):
    assert verdict(PAPER, liked, disliked).label == expected


hundredths = st.lists(st.integers(0, 100), max_size=6)


@given(hundredths, hundredths, st.integers(0, 100), st.integers(0, 100))
def test_alpha_beta_agrees_with_the_algorithm_in_exact_arithmetic(liked, disliked, alpha, beta):
    least = max(beta, max(liked + disliked, default=0) - alpha)
    wanted = sum(s for s in liked if s >= least) > sum(s for s in disliked if s >= least)
    classifier = AlphaBeta(AlphaBetaOptions(alpha=alpha / 100, beta=beta / 100))
    found = verdict(classifier, [s / 100 for s in liked], [s / 100 for s in disliked])
    assert (found.label == WANTED) == wanted == (found.scores[WANTED] > 0.5)


@pytest.mark.parametrize(
    ("k", "liked", "disliked", "expected"),
    [
        pytest.param(3, [0.01], [], WANTED, id="no beta"),
        pytest.param(3, [0, 0], [], UNWANTED, id="similarity 0 has no vote"),
        pytest.param(3, [0.5], [0.2, 0.2, 0.2], WANTED, id="only k vote"),
        pytest.param(4, [0.5], [0.2, 0.2, 0.2], UNWANTED, id="the k-th votes"),
        pytest.param(1, [0.5], [0.5], UNWANTED, id="of equals the latest"),
    ],
)
def test_knn_boundaries(k, liked, disliked, expected):
    assert verdict(Knn(KnnOptions(k=k)), liked, disliked).label == expected


def test_near_misses_rank_above_other_rejects():
    cases = ([0.19], [0.02]), ([0.19], [0.19]), ([0.05], [0.02]), ([0], [0.02])
    scores = [verdict(PAPER, *case).scores[WANTED] for case in cases]
    assert 0.5 > scores[0] > scores[1] > scores[2] > scores[3]


def test_sorting_takes_the_nearest_topic_even_below_beta():
    assert verdict(PAPER, [0.05], [0.1], [0], labels=TOPICS).label == TOPICS[1]
    assert verdict(PAPER, [0], [0], [0], labels=TOPICS).label is None


def test_reasons_are_the_voters_nearest_first():
    [reasons] = PAPER.explain(fitted(PAPER, [0.4, 0.21], [0.5]), [NEW], Angles())
    assert [id for id, _ in reasons.examples] == ["3 0.5", "1 0.4"]
    assert reasons.terms == [(0, pytest.approx(0.4 - 0.5))]


@pytest.mark.parametrize("block", [2000, 50])
def test_condensing_keeps_a_rare_interest_among_many_repeats(block, monkeypatch):
    monkeypatch.setattr(condensing, "BLOCK", block)
    scene = Scene()
    themes = ["music", *["kernel", "baking"] * 60]
    examples = [
        Example(document=themed(theme, n), label=UNWANTED if theme == "baking" else WANTED)
        for n, theme in enumerate(themes, 1000)
    ]
    classifier = build_classifier("alpha-beta", {"max_examples": 30})
    training = Training(labels=FILTER, examples=examples)
    assert len(classifier.fit(training, scene.background, None)["ids"]) == 30
    verdicts = scene.decide(classifier, training)
    accepted = {theme for theme, v in zip(THEMES, verdicts, strict=True) if v.label == WANTED}
    assert accepted == {"kernel", "music"}
