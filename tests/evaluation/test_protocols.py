import pytest

from newsfilterd.api import UNWANTED, WANTED, Verdict
from newsfilterd.config import build_classifier
from newsfilterd.evaluation import User, evaluate, load_tasks, t11su
from tests.support.data import corpus

CLASSIFIERS = [
    ("logistic", {}),
    ("alpha-beta", {}),
    ("knn", {}),
    ("chi2-bayes", {}),
    ("chi2-bayes", {"adapt": "confident", "bucket_size": 10}),
]


@pytest.mark.parametrize(
    ("hits", "misses", "relevant", "expected"),
    [
        (10, 0, 10, 1),
        (0, 0, 10, 1 / 3),
        (6, 4, 10, 0.6),
        (1, 2, 10, 1 / 3),
        (0, 10, 10, 0),
        (0, 500, 10, 0),
        (0, 0, 0, 1 / 3),
        (0, 1, 0, 0),
    ],
)
def test_t11su(hits, misses, relevant, expected):
    assert t11su(hits, misses, relevant) == pytest.approx(expected)


def deliveries(files, classifier, **options):
    result = evaluate(load_tasks(files.write()), build_classifier(*classifier), batch=10, **options)
    return [topic.delivered for topic in result.topics]


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=str)
def test_the_labels_of_undelivered_items_change_nothing(files, classifier):
    before = deliveries(files, classifier)
    later = {item["id"] for item in files.items[files.tasks["start"] :]}
    for topic, delivered in zip(files.tasks["topics"], before, strict=True):
        assert delivered and later - set(delivered)
        topic["relevant"] = sorted(set(topic["relevant"]) ^ (later - set(delivered)))
    assert deliveries(files, classifier) == before


@pytest.mark.parametrize("protocol", ["adaptive", "tracking"])
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=str)
def test_later_text_changes_no_earlier_decision(files, classifier, protocol):
    files.tasks["protocol"] = protocol
    earlier = {item["id"] for item in files.items[:90]}
    before = deliveries(files, classifier)
    for item in files.items[90:]:
        item["text"] = "kernel scheduler bread flour boat mast violin compost bishop"
    after = deliveries(files, classifier)
    assert after != before
    assert [earlier.intersection(d) for d in after] == [earlier.intersection(d) for d in before]


@pytest.mark.parametrize("adapt", ["static", "self", "confident", "feedback"])
def test_only_feedback_sees_true_labels_in_tracking(files, adapt):
    files.tasks["protocol"] = "tracking"
    classifier = ("chi2-bayes", {"adapt": adapt})
    before = deliveries(files, classifier)
    first, second = files.tasks["topics"][:2]
    first["relevant"], second["relevant"] = second["relevant"], first["relevant"]
    assert (deliveries(files, classifier) != before) == (adapt == "feedback")


class Spy:
    """Delivers kernel and baking items, and notes what it is told."""

    def __init__(self):
        self.trainings = []

    def fit(self, training, background, previous):
        self.trainings.append(training)
        return {}

    def score(self, model, documents, background):
        assert background.version <= documents[-1].position
        assert max(d.position for d in background.sample) <= documents[-1].position
        return [
            Verdict(WANTED if d.id.startswith(("kernel", "baking")) else UNWANTED, {WANTED: 0.75})
            for d in documents
        ]


def told(files, batch=10, **habits):
    spy = Spy()
    evaluate(load_tasks(files.write()), spy, User(**habits), batch=batch, only=["kernel"])
    return spy.trainings


def test_labels_arrive_after_the_batch_with_the_score_at_delivery(files):
    first, second = told(files)[:2]
    assert [(e.document.position, e.judged_at, e.score) for e in first.examples] == [
        (1, 0, None),
        (7, 0, None),
        (13, 0, None),
    ]
    assert [(e.document.position, e.label, e.judged_at, e.score) for e in second.examples[3:]] == [
        (31, WANTED, 40, 0.75),
        (32, UNWANTED, 40, 0.75),
        (37, WANTED, 40, 0.75),
        (38, UNWANTED, 40, 0.75),
    ]
    assert (first.position, second.position, second.unjudged) == (0, 40, ())


def test_nothing_is_refitted_without_news(files):
    assert len(told(files, batch=1)) < 60  # 50 deliveries and a few new backgrounds, in 150 polls


def test_a_late_label_is_an_unjudged_delivery_until_it_arrives(files):
    last = told(files, delay=25)[-1]
    assert all(25 <= e.judged_at - e.document.position < 35 for e in last.examples[3:])
    assert [shown.document.position for shown in last.unjudged] == [
        146,
        151,
        152,
        157,
        158,
        163,
        164,
        169,
        170,
    ]


def test_likes_only_leaves_the_rest_unjudged(files):
    last = told(files, likes_only=True)[-1]
    assert {example.label for example in last.examples} == {WANTED}
    assert {shown.document.id[:6] for shown in last.unjudged} == {"baking"}


def test_the_same_fraction_is_judged_whatever_the_batch(files):
    ones, tens = (
        {
            e.document.id
            for e in told(files, batch, judged=0.5)[-1].examples[3:]
            if e.judged_at <= 170
        }
        for batch in (1, 10)
    )
    assert ones == tens
    assert 14 < len(ones) < 34  # of 48


@pytest.mark.parametrize(("seeds", "positions"), [(0, []), (1, [13]), (9, [1, 7, 13])])
def test_fewer_seeds_are_the_last_ones(files, seeds, positions):
    assert [e.document.position for e in told(files, seeds=seeds)[0].examples] == positions


def test_a_dropped_interest_is_liked_until_half_way(files):
    examples = told(files, drop_interest=True)[-1].examples
    baking = [e for e in examples if e.document.id.startswith("baking")]
    assert [e.judged_at for e in baking[:3]] == [0, 0, 0]
    assert all((e.label == WANTED) == (e.document.position <= 105) for e in baking)
    assert baking[-1].label == UNWANTED


def test_alpha_beta_is_near_the_papers_figure_on_reuters():
    tasks = load_tasks(corpus("streams/reuters.adaptive.json"))
    assert evaluate(tasks, build_classifier("alpha-beta", {})).mean["t11su"] >= 0.41


@pytest.mark.parametrize("seeds", [1, 2])
def test_confident_beats_static_and_self_on_reuters(seeds):
    tasks = load_tasks(corpus(f"streams/reuters12.tracking{seeds}.json"))
    accuracy = {
        adapt: evaluate(tasks, build_classifier("chi2-bayes", {"adapt": adapt}), batch=100).accuracy
        for adapt in ("static", "self", "confident")
    }
    assert accuracy["confident"] > max(accuracy["static"], accuracy["self"])
