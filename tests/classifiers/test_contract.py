import subprocess
import sys

import pytest

from newsfilterd.api import WANTED, Example, Training
from newsfilterd.config import build_classifier
from newsfilterd.testing.classifiers import FILTER, THEMES, ClassifierContract, Scene, document

VARIANTS = [
    ("logistic", {}),
    ("all", {}),
    ("alpha-beta", {}),
    ("alpha-beta", {"max_examples": 6}),
    ("knn", {}),
    ("chi2-bayes", {}),
    ("chi2-bayes", {"adapt": "static"}),
    ("chi2-bayes", {"adapt": "self", "bucket_size": 10, "decay": "linear"}),
    ("chi2-bayes", {"adapt": "confident"}),
    ("chi2-bayes", {"chi2": "scores", "bucket_size": 5, "decay": "exponential"}),
]


class TestBundled(ClassifierContract):
    @pytest.fixture(params=VARIANTS, ids=lambda v: "-".join([v[0], *map(str, v[1].values())]))
    def build(self, request):
        return lambda: build_classifier(*request.param)


@pytest.mark.parametrize("name", ["alpha-beta", "knn", "chi2-bayes"])
def test_one_sentence_starts_a_profile_on_a_few_dozen_items(name):
    about = Example(document=document(THEMES["kernel"]), label=WANTED)
    verdicts = Scene(4).decide(
        build_classifier(name, {}), Training(labels=FILTER, examples=[about])
    )
    assert [verdict.label == WANTED for verdict in verdicts] == [True] + [False] * 5


def test_all_filters_without_numpy():
    program = """
import sys
from newsfilterd.api import Training
from newsfilterd.config import build_classifier
everything = build_classifier("all", {})
model = everything.fit(Training(labels=("wanted", "unwanted"), examples=[]), None, None)
print(everything.score(model, [None], None)[0].label, "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "wanted False\n"
