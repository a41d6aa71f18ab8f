from msgspec.structs import replace

from newsfilterd.api import UNWANTED, WANTED, Example, Training, Verdict
from newsfilterd.config import build_classifier
from newsfilterd.evaluation.history import compare
from newsfilterd.testing.classifiers import FILTER, Scene


class Parrot:
    """Perfect on what it was taught, and blind otherwise."""

    def fit(self, training, background, previous):
        return {e.document.id: e.label for e in training.examples}

    def score(self, model, documents, background):
        labels = [model.get(d.id, UNWANTED) for d in documents]
        return [Verdict(label, {WANTED: float(label == WANTED)}) for label in labels]


def test_a_judgement_is_foretold_only_from_earlier_ones():
    scene = Scene()
    rivals = {"parrot": Parrot(), "knn": build_classifier("knn", {})}
    comparison = compare(rivals, scene.training(FILTER, rounds=20), scene.background)
    assert [(t.classifier, t.ranking) for t in comparison.trials] == [("knn", 1), ("parrot", 0.5)]
    assert (comparison.against, comparison.contenders) == ("dislikes", ["knn"])


def test_only_the_classifier_that_gave_the_scores_is_told_them():
    class Listener(Parrot):
        def fit(self, training, background, previous):
            self.scores = {example.score for example in training.examples}
            return {}

    scene = Scene()
    examples = [replace(e, score=0.9) for e in scene.training(FILTER, rounds=20).examples]
    rivals = {"present": Listener(), "rival": Listener()}
    compare(rivals, Training(labels=FILTER, examples=examples), scene.background, "present")
    assert [rival.scores for rival in rivals.values()] == [{0.9}, {None}]


def test_equals_are_too_close_to_tell():
    scene = Scene()
    rivals = {"one": Parrot(), "other": Parrot()}
    comparison = compare(rivals, scene.training(FILTER, rounds=20), scene.background)
    assert comparison.contenders == ["one", "other"]


def test_likes_with_nothing_to_rank_them_against_tell_nothing():
    scene = Scene()
    likes = [Example(document=d, label=WANTED, judged_at=d.position) for d in scene.stream]
    training = Training(labels=FILTER, examples=likes)
    assert not compare({"parrot": Parrot()}, training, scene.background).trials


def test_starting_examples_do_not_count_as_judgements():
    scene = Scene()
    seeds = [Example(document=document, label=WANTED) for document in scene.stream]
    training = Training(labels=FILTER, examples=seeds)
    assert not compare({"parrot": Parrot()}, training, scene.background).as_json()["enough"]
