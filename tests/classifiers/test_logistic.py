"""The default filter with users who are not assessors, on a stream of overlapping themes."""

import random
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import pytest

from newsfilterd.api import UNWANTED, WANTED, Example, Item, Training
from newsfilterd.config import build_classifier
from newsfilterd.evaluation import batches
from newsfilterd.evaluation.replay import Profile
from newsfilterd.evaluation.tasks import Tasks
from newsfilterd.evaluation.users import User
from newsfilterd.testing.classifiers import FILTER, statistics
from newsfilterd.text.analysis import analyse

THEMES, START, END = 12, 600, 4200
HALF = (START + END) // 2


def theme_of(id):
    return int(id) % THEMES


def text(number, drift):
    """Each theme shares a third of its words with the next. With `drift`, all are replaced."""
    chance = random.Random(number)
    first = theme_of(number) * (1000 if drift else 40) + drift * number // 30
    own = [f"t{first + chance.randrange(60)}x" for _ in range(12)]
    return " ".join(own + [f"any{chance.randrange(400)}x" for _ in range(25)])


@cache
def stream(drift=False):
    documents = [analyse(Item(id=str(n), text=text(n, drift)), n + 1) for n in range(END)]
    return documents, list(batches(Tasks("adaptive", documents, START, []), 50))


def replay(user, wants=lambda id: theme_of(id) == 3, themes=(3,), drift=False):
    """Return the numbers of the delivered items."""
    documents, steps = stream(drift)
    seeds = [d for d in documents[START - 3 * THEMES : START] if theme_of(d.id) in themes]
    profile = Profile(
        "p",
        build_classifier("logistic", {}),
        FILTER,
        [Example(document=document, label=WANTED) for document in seeds],
        user,
        lambda id: WANTED if wants(id) else UNWANTED,
    )
    for batch, background in steps:
        profile.step(batch, background)
    return [int(id) for id in profile.delivered[WANTED]]


def recall(delivered, theme, start):
    return sum(theme_of(n) == theme for n in delivered if n >= start) / ((END - start) / THEMES)


@dataclass(frozen=True, kw_only=True)
class Traveller(User):
    def judges(self, profile, id, label):
        return label == WANTED and not 1200 < int(id) < 3600


@pytest.mark.parametrize(
    "user",
    [
        User(),
        User(delay=500),
        User(likes_only=True),
        User(judged=0.3),
        User(judged=0.3, likes_only=True),
        Traveller(),
    ],
    ids=repr,
)
def test_no_kind_of_user_is_flooded_or_left_in_silence(user):
    delivered = replay(user)
    assert recall(delivered, 3, HALF) > 0.7
    assert sum(theme_of(n) == 3 for n in delivered) > 0.7 * len(delivered)


def test_a_dropped_interest_fades_and_the_other_stays():
    def wants(id):
        return theme_of(id) == 3 or (theme_of(id) == 8 and int(id) < HALF)

    delivered = replay(User(), wants, themes=(3, 8))
    assert sum(theme_of(n) == 8 for n in delivered if n < HALF) > 100
    assert sum(theme_of(n) == 8 for n in delivered if n >= HALF) <= 15
    assert recall(delivered, 3, HALF) > 0.9


def test_an_interest_comes_back_after_a_bad_day():
    delivered = replay(User(), lambda id: theme_of(id) == 3 and not 1500 <= int(id) < 1900)
    assert sum(1700 <= n < 1900 for n in delivered) < 5
    assert recall(delivered, 3, END - 600) > 0.9


def test_it_follows_an_interest_whose_words_all_change():
    assert recall(replay(User(), drift=True), 3, END - 600) > 0.9


def decide(items, liked, disliked=(), about=""):
    """Return the verdict on each item that was not judged."""
    documents = [analyse(item, position) for position, item in enumerate(items, 1)]
    labels = dict.fromkeys(liked, WANTED) | dict.fromkeys(disliked, UNWANTED)
    examples = [Example(document=analyse(Item(text=about)), label=WANTED)] if about else []
    examples += [Example(document=documents[n], label=label) for n, label in labels.items()]
    classifier, background = build_classifier("logistic", {}), statistics(documents)
    model = classifier.fit(Training(labels=FILTER, examples=examples), background, None)
    verdicts = classifier.score(model, documents, background)
    return {n: verdict for n, verdict in enumerate(verdicts) if n not in labels}


def accepted(verdicts):
    return {n for n, verdict in verdicts.items() if verdict.label == WANTED}


def filler(count):
    return [Item(id=str(n), text=text(n, False)) for n in range(count)]


@pytest.mark.parametrize(
    ("about", "wanted", "other"),
    [
        (
            "Wärmepumpe, Heizung",
            "Die Förderung für Wärmepumpen und neue Heizungen wird gekürzt",
            "Die Förderung für Theater und neue Museen wird gekürzt",
        ),
        (
            "élection municipale",
            "Les élections municipales sont reportées dans la capitale",
            "Les travaux du métro sont reportés dans la capitale",
        ),
        (
            "半導体の工場",
            "熊本で新しい半導体工場の建設が始まる",
            "熊本で新しい美術館の建設が始まる",
        ),
    ],
)
def test_a_few_words_start_a_profile_in_any_language(about, wanted, other):
    items = [Item(title=wanted), Item(title=other), *filler(100)]
    assert accepted(decide(items, (), about=about)) == {0}


def test_nothing_is_delivered_from_a_stream_that_is_never_about_the_subject():
    assert not accepted(decide(filler(1500), (), about="kernels"))


def test_a_short_mail_of_ones_own_counts_like_any_other_like():
    documents = stream()[0][:300]
    background, classifier = statistics(documents), build_classifier("logistic", {})

    def scores(position):
        like = analyse(Item(id="note", text=text(3, False)[:120]), position)
        examples = [Example(document=like, label=WANTED, judged_at=301)]
        model = classifier.fit(Training(labels=FILTER, examples=examples), background, None)
        return [
            verdict.scores[WANTED] for verdict in classifier.score(model, documents, background)
        ]

    assert scores(0) == pytest.approx(scores(301))


@pytest.mark.parametrize("likes", [30, 100])
def test_many_unrelated_likes_and_no_dislike_bring_no_flood(likes):
    items = [Item(id=str(n), text=text(n * 7, True)) for n in range(1000)]
    verdicts = decide(items, liked=random.Random(0).sample(range(1000), likes))
    assert len(accepted(verdicts)) < 0.15 * len(verdicts)


def chances(examples):
    """Return the mean score of the later items of theme 3, and whether any is delivered."""
    documents, steps = stream()
    classifier, background = build_classifier("logistic", {}), steps[-1][1]
    model = classifier.fit(Training(labels=FILTER, examples=examples), background, None)
    verdicts = classifier.score(model, documents[END - 600 + 3 :: THEMES], background)
    return fmean(v.scores[WANTED] for v in verdicts), any(v.label == WANTED for v in verdicts)


def votes(numbers, label, score=None):
    return [
        Example(document=stream()[0][n], label=label, judged_at=END, score=score) for n in numbers
    ]


def test_disliking_many_undelivered_items_takes_nothing_from_the_likes():
    likes = votes(range(3, 1200, THEMES), WANTED, 0.8)
    dislikes = votes([*range(2, 2400, THEMES), *range(4, 2400, THEMES)], UNWANTED)
    assert chances(likes + dislikes)[0] > 0.8 * chances(dislikes + likes)[0]


def test_a_dropped_interest_stays_away_through_hundreds_of_other_votes():
    dropped = votes(range(3, 1200, THEMES), WANTED, 0.8)
    dropped += votes(range(1203, 1350, THEMES), UNWANTED, 0.9)
    others = votes([n for n in range(1400, 3600) if theme_of(n) in (7, 8, 9)], WANTED, 0.8)
    assert chances(dropped[:100] + others)[1]
    assert not chances(dropped + others)[1]


def test_a_liked_suggestion_lets_a_profile_whose_bets_all_missed_bet_again():
    def allowance(examples):
        training = Training(labels=FILTER, examples=examples)
        model = build_classifier("logistic", {}).fit(training, stream()[1][-1][1], None)
        return model["bar"]["allowance"]

    stalled = votes([3], WANTED) + votes(range(4, 4 + 7 * THEMES, THEMES), UNWANTED, 0.1)
    assert allowance(stalled) == 0 < allowance(stalled + votes([15, 27], WANTED))


def test_an_author_counts_where_the_words_say_nothing():
    items = filler(300)
    for number, item in enumerate(items):
        item.author = f"writer {number % 7}"
    verdicts = decide(items, liked=range(0, 140, 7), disliked=range(1, 140, 7))
    scores = [[v.scores[WANTED] for n, v in verdicts.items() if n % 7 == k] for k in (0, 1)]
    assert sum(scores[0]) > 1.5 * sum(scores[1])
