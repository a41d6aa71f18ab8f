"""Ranking wanted mail above spam, beside bogofilter trained on the same judgements."""

import random
import subprocess
import tempfile
from statistics import fmean

from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from newsfilterd.api import UNWANTED, WANTED, Example, NewsfilterdError, Training
from newsfilterd.api.markup import html_to_text
from newsfilterd.api.messages import read_message
from newsfilterd.config import build_classifier
from newsfilterd.learning.background import StreamBackground
from newsfilterd.text.analysis import analyse

JUDGEMENTS = 20, 200
DRAWS = 5


def load(folder):
    """Return each mail's path and document, and whether it is wanted, in date order."""
    mails = []
    for path in sorted(folder.glob("*/*.txt")):
        try:
            item = read_message(path.read_bytes())
        except NewsfilterdError:
            continue
        item = replace(item, id=str(path), text=item.text or html_to_text(item.html))
        mails.append((item.published or 0, path, item))
    return [
        (path, analyse(item, position), "ham" in path.parent.name)
        for position, (_, path, item) in enumerate(sorted(mails, key=lambda mail: mail[:2]), 1)
    ]


def ours(judged, later, seen):
    documents = [document for _, document, _ in seen]
    background = StreamBackground.refreshed(None, len(documents), lambda n: documents[-n:])
    examples = [
        Example(document=document, label=WANTED if wanted else UNWANTED, judged_at=len(seen))
        for _, document, wanted in judged
    ]
    training = Training(labels=(WANTED, UNWANTED), examples=examples, position=len(seen))
    classifier = build_classifier("logistic", {})
    model = classifier.fit(training, background, None)
    verdicts = classifier.score(model, [document for _, document, _ in later], background)
    return [verdict.scores[WANTED] for verdict in verdicts]


def bogofilter(judged, later):
    with tempfile.TemporaryDirectory() as words:

        def run(flag, paths):
            command = ["bogofilter", "-C", "-d", words, flag, "-B", *paths]
            return subprocess.run(command, capture_output=True, text=True).stdout

        run("-n", [path for path, _, wanted in judged if wanted])
        run("-s", [path for path, _, wanted in judged if not wanted])
        lines = run("-TT", [path for path, _, _ in later]).splitlines()
    scores = {line.split()[0]: -float(line.split()[-1]) for line in lines}
    return [scores[str(path)] for path, _, _ in later]


def ways_to_judge(mails, count):
    """Yield a name, the judged mails, and where the mails to rank begin."""
    half = len(mails) // 2
    for draw in range(DRAWS):
        chosen = random.Random(draw).sample(mails[:half], count)
        yield "drawn from the first half", sorted(chosen, key=lambda m: m[1].position), half
    for start in range(len(mails) // 6, 2 * len(mails) // 3, len(mails) // 10):
        yield "in a row", mails[start : start + count], start + count
    first = [[mail for mail in mails if mail[2] == kind][: count // 2] for kind in (True, False)]
    judged = sorted(first[0] + first[1], key=lambda mail: mail[1].position)
    yield "the first of each kind", judged, judged[-1][1].position


def spam(folder):
    """The area under the ROC curve on all later mail: 1 is perfect, 0.5 is chance."""
    mails = load(folder)
    for count in JUDGEMENTS:
        areas = {}
        for name, judged, start in ways_to_judge(mails, count):
            if len({wanted for _, _, wanted in judged}) == 2:
                later = mails[start:]
                truth = [wanted for _, _, wanted in later]
                both = ours(judged, later, mails[:start]), bogofilter(judged, later)
                areas.setdefault(name, []).append([roc_auc_score(truth, one) for one in both])
        for name, pairs in areas.items():
            mine, theirs = map(fmean, zip(*pairs, strict=True))
            print(
                f"{count:4} judgements, {name:26} logistic {mine:.4f}  bogofilter {theirs:.4f}"
                f"  ahead in {sum(a >= b for a, b in pairs)} of {len(pairs)}",
                flush=True,
            )
