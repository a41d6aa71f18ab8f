import random

import numpy as np
import pytest

from newsfilterd.learning import codec
from newsfilterd.learning.background import WINDOW, StreamBackground
from newsfilterd.testing.classifiers import Scene, document, statistics


def test_vectors_are_ltc():
    background = statistics([document(text) for text in ["oak elm", "oak ash", "oak elm", "fir"]])
    vector = background.vectors([document("oak oak elm yew")])
    expected = np.array([(1 + np.log(2)) * np.log(6 / 3), np.log(6 / 2), np.log(6 / 1)])
    assert sorted(vector.data) == pytest.approx(sorted(expected / np.linalg.norm(expected)))


def test_latent_topics_relate_words_that_never_meet_in_the_two_texts():
    background = Scene().background
    texts = "kernel driver", "syscall patch", "flour yeast", "zyxwv"
    kernel, syscall, flour, unknown = background.latent([document(text) for text in texts])
    assert kernel @ syscall > 0.3 > kernel @ flour
    assert not unknown.any()


@pytest.mark.parametrize("size", [0, 1, 5, 60])
@pytest.mark.parametrize("text", ["", "always the same words", "word{0} word{1} news"])
def test_any_stream_gives_statistics_that_survive_storing(size, text):
    stream = [document(text.format(n % 7, n % 5), f"{n}", n + 1) for n in range(size)]
    background = statistics(stream)
    loaded = StreamBackground.load(codec.decode(codec.encode(background.dump())))
    asked = [document(""), document("word1 same"), document("")]
    assert np.array_equal(loaded.latent(asked), background.latent(asked))
    assert np.isfinite(loaded.latent(asked)).all()
    assert loaded.vectors(asked).power(2).sum(axis=1) == pytest.approx([0, 1, 0])
    assert sorted(d.position for d in loaded.sample) == list(range(1, size + 1))


@pytest.mark.parametrize("size", [40, 1200])
def test_the_order_in_which_sources_answer_changes_nothing(size):
    chance = random.Random(0)
    texts = [" ".join(f"word{chance.randrange(300)}x" for _ in range(12)) for _ in range(size)]
    first, second = (
        statistics([document(text, text, position) for position, text in enumerate(order, 1)])
        for order in (texts, texts[::-1])
    )
    asked = [document(text) for text in texts[:10]]
    assert np.array_equal(first.latent(asked), second.latent(asked))
    assert [d.id for d in first.sample] == [d.id for d in second.sample]


def test_statistics_are_renewed_rarely_and_follow_the_stream():
    old, new = document("gramophone record"), document("podcast record")
    background, versions = None, set()
    for position in range(100, 3 * WINDOW, 100):
        latest = old if position < WINDOW else new
        background = StreamBackground.refreshed(
            background, position, lambda count, d=latest, n=position: [d] * min(count, n)
        )
        versions.add(background.version)
    assert 10 < len(versions) < 25
    assert background.shares(document("podcast").terms) > 0.9
    assert background.shares(document("gramophone").terms) < 0.001
