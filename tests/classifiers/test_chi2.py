"""The χ² paper's formulas, on examples small enough to work out on paper."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from newsfilterd.api import UNWANTED, WANTED, Example, Shown, Training
from newsfilterd.learning import codec
from newsfilterd.testing.classifiers import FILTER, THEMES, TOPICS, Scene, document, statistics
from newsfilterd_plugins.classifiers import BayesOptions
from newsfilterd_plugins.classifiers.bayes import Chi2Bayes
from newsfilterd_plugins.classifiers.chi2 import Buckets, chi_squared, decay

NO_STREAM = statistics([])


def one_table(a, b, c, d):
    return chi_squared(np.array([[a], [b]], float), np.array([a + c, b + d], float))[0, 0]


def test_equation_1():
    # 10 × (3×4 − 1×2)² / (5 × 5 × 6 × 4)
    assert one_table(3, 1, 2, 4) == pytest.approx(1000 / 600)


@given(*[st.integers(0, 5000) | st.just(0)] * 4)
def test_equation_1_on_any_table_and_0_with_an_empty_margin(a, b, c, d):
    margins = (a + c) * (b + d) * (a + b) * (c + d)
    expected = (a + b + c + d) * (a * d - b * c) ** 2 / margins if margins else 0
    assert one_table(a, b, c, d) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("flat", [1, 1, 1, 0]),
        ("linear", [1, 0.5, 0, 0]),
        ("exponential", [1, math.exp(-1), math.exp(-2), 0]),
    ],
)
def test_decay_over_a_window_of_2(kind, expected):
    assert decay(kind, np.arange(4), 2) == pytest.approx(expected)


def two_buckets():
    """One term. Latest bucket: a=2 b=0 c=0 d=2. The one before, at half weight: 1, 1, 1, 1."""
    has_term = csr_array(np.array([[1, 1, 0, 0, 1, 0, 1, 0]], float).T)
    classes = np.array([0, 0, 1, 1] * 2)
    return Buckets(has_term, classes, np.repeat([0, 1], 4), np.array([1, 0.5]), 2)


def test_equation_2_weights_the_tables():
    # a' = d' = 2.5 and b' = c' = 0.5: 6 × (6.25 − 0.25)² / 3⁴
    assert two_buckets().from_contingencies()[0, 0] == pytest.approx(216 / 81)


def test_equation_3_weights_the_scores():
    # The latest bucket scores 4 × 4² / 2⁴ = 4, and the one before 0.
    assert two_buckets().from_scores()[0, 0] == pytest.approx(4)
    assert replace(two_buckets(), ages=np.repeat([1, 0], 4)).from_scores()[0, 0] == pytest.approx(2)


def lessons(*pairs, seeds=2):
    examples = [
        Example(document=document(text, str(n), n), label=label, judged_at=n * (n > seeds))
        for n, (label, text) in enumerate(pairs, 1)
    ]
    return Training(labels=("a", "b"), examples=examples)


def decide(training, text, **options):
    classifier = Chi2Bayes(BayesOptions(**options))
    model = classifier.fit(training, NO_STREAM, None)
    return classifier.score(model, [document(text)], NO_STREAM)[0]


def test_multinomial_bayes_with_priors_and_add_one_smoothing():
    training = lessons(("a", "apple apple"), ("b", "boat"), ("a", "apple"))
    a, b = 2 / 3 * (4 / 5) ** 2 * (1 / 5), 1 / 3 * (1 / 3) ** 2 * (2 / 3)
    assert decide(training, "apple apple boat stone").scores["a"] == pytest.approx(a / (a + b))


def test_terms_are_chosen_when_a_bucket_fills_or_by_default_after_every_vote():
    training = lessons(("a", "apple"), ("b", "boat"), ("a", "cherry"), ("b", "dinghy"))
    assert decide(training, "cherry", bucket_size=3).label is None
    assert decide(training, "cherry", bucket_size=2).label == "a"
    assert decide(training, "cherry").label == "a"
    assert decide(training, "cherry", adapt="static").label is None


def test_counts_follow_every_example_between_choices():
    training = lessons(("a", "apple"), ("b", "boat"), *[("b", "apple apple")] * 3)
    assert decide(training, "apple", bucket_size=100).label == "b"


@pytest.mark.parametrize("chi2", ["contingencies", "scores"])
@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"window": 10}, "apple"),
        ({"window": 1}, "cherry"),
        ({"window": 4, "decay": "linear"}, "cherry"),
        ({"window": 10, "decay": "exponential"}, "cherry"),
    ],
)
def test_decay_lets_a_topic_move_on_to_new_words(chi2, options, word):
    training = lessons(*[("a", "apple"), ("b", "boat")] * 4, *[("a", "cherry"), ("b", "boat")] * 2)
    options = options | {"chi2": chi2, "bucket_size": 2, "features": 1}
    assert [w for w in ("apple", "cherry") if decide(training, w, **options).label] == [word]


def with_stream(training, *texts):
    stream = [document(text, f"s{n}", n) for n, text in enumerate(texts, 10)]
    return replace(training, stream=lambda after: [d for d in stream if d.position > after])


def test_self_learns_new_words_from_its_own_labels():
    training = with_stream(lessons(("a", "apple"), ("b", "boat")), "apple cherry", "boat dinghy")
    assert decide(training, "cherry", adapt="self", bucket_size=2).label == "a"
    assert decide(training, "cherry", bucket_size=2).label is None


def test_confident_skips_a_guess_that_the_nearest_judged_item_disputes():
    seeds = lessons(("a", "apple apple apple pear plum fig"), ("b", "boat boat mast keel tide"))
    training = with_stream(seeds, *["apple mast keel tide"] * 5)
    assert decide(training, "apple", adapt="self", features=1).label == "a"
    assert decide(training, "apple boat", adapt="self", features=1).label == "a"
    assert decide(training, "apple boat", adapt="confident", features=1) == decide(
        seeds, "apple boat", features=1
    )


@pytest.mark.parametrize("adapt", ["self", "confident"])
def test_a_judgement_takes_the_place_of_a_guess(adapt):
    training = with_stream(lessons(("a", "apple"), ("b", "boat")), "apple cherry")
    correction = Example(document=training.stream(0)[0], label="b", judged_at=10)
    corrected = replace(training, examples=[*training.examples, correction])
    assert decide(corrected, "cherry", adapt=adapt).scores == {"a": 0, "b": 1}


@pytest.mark.parametrize("adapt", ["self", "confident"])
def test_following_the_stream_in_steps_gives_the_model_of_one_fit(adapt):
    scene, classifier = Scene(), Chi2Bayes(BayesOptions(adapt=adapt, bucket_size=7))
    training, model = scene.training(TOPICS), None
    for end in range(40, 121, 8):
        so_far = replace(training, stream=lambda after, end=end: scene.stream[after:end])
        model = classifier.fit(so_far, scene.background, model)
    assert codec.encode(model) == codec.encode(classifier.fit(training, scene.background, None))


def test_every_topic_of_a_profile_gets_through_its_filter():
    about = [Example(document=document(words), label=WANTED) for words in list(THEMES.values())[:4]]
    verdicts = Scene().decide(Chi2Bayes(BayesOptions()), Training(labels=FILTER, examples=about))
    assert [verdict.label for verdict in verdicts] == [WANTED] * 4 + [UNWANTED] * 2


def test_one_dislike_does_not_make_the_rest_of_the_stream_wanted():
    scene = Scene()
    examples = scene.training(FILTER, rounds=10).examples
    training = Training(labels=FILTER, examples=[examples[1], *examples[::2]])
    labels = [verdict.label for verdict in scene.decide(Chi2Bayes(BayesOptions()), training)]
    assert labels == [WANTED] + [UNWANTED] * 5


def test_deliveries_passed_over_raise_the_bar_only_for_someone_who_never_dislikes():
    scene, classifier = Scene(), Chi2Bayes(BayesOptions())
    weak = [Shown(document=document("kernel driver patch", f"w{n}", 1)) for n in range(5)]
    both = replace(scene.training(FILTER), unjudged=weak)
    likes = replace(both, examples=[e for e in both.examples if e.label == WANTED])
    found = [
        classifier.score(
            classifier.fit(training, scene.background, None), [weak[0].document], scene.background
        )[0].label
        for training in (both, replace(likes, unjudged=()), likes)
    ]
    assert found == [WANTED, WANTED, UNWANTED]
