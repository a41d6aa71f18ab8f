"""Replays of labelled streams: against baselines, for each kind of user, and calibration."""

import time
from statistics import fmean, quantiles

import numpy as np

from benchmarks.quality.tasks import STREAMS, bundled, generated
from newsfilterd.api import WANTED
from newsfilterd.config import build_classifier
from newsfilterd.evaluation import batches, evaluate
from newsfilterd.evaluation.users import User

SILENCE = 1 / 3
USERS = {
    "--delay 500": User(delay=500),
    "--likes-only": User(likes_only=True),
    "--judged 0.3": User(judged=0.3),
    "--judged 0.3 --likes-only": User(judged=0.3, likes_only=True),
    "--seeds 1": User(seeds=1),
}
BANDS = 0, 0.05, 0.1, 0.2, 1 / 3, 0.5, 0.7, 0.9, 1


class Watched:
    """The default classifier, with a note of every verdict, in the order of the topics."""

    def __init__(self):
        self._classifier = build_classifier("logistic", {})
        self.fit = self._classifier.fit
        self.batches = []

    def score(self, model, documents, background):
        verdicts = self._classifier.score(model, documents, background)
        self.batches.append((documents, np.array([v.scores[WANTED] for v in verdicts])))
        return verdicts

    def outcomes(self, topics):
        for turn, (documents, scores) in enumerate(self.batches):
            relevant = topics[turn % len(topics)].relevant
            yield np.column_stack([scores, [document.id in relevant for document in documents]])


def task_sets(folder, kinds):
    for kind in kinds:
        for stream in STREAMS:
            if kind == "bundled":
                tasks = bundled(folder, stream)
            else:
                tasks = generated(folder, stream, titles=kind == "titles")
            yield f"{stream} {kind}", tasks, list(batches(tasks))


def report(name, who, tasks, classifier, steps, user=None):
    started = time.process_time()
    result = evaluate(tasks, classifier, user, steps=steps)
    scores = [topic.t11su for topic in result.topics]
    low, middle, high = quantiles(scores)
    print(
        f"{name:21} {who:26} T11SU {fmean(scores):.3f}  quartiles {low:.2f} {middle:.2f} {high:.2f}"
        f"  worst {min(scores):.2f}  precision {result.mean['precision']:.2f}"
        f"  recall {result.mean['recall']:.2f}  {time.process_time() - started:3.0f} s CPU",
        flush=True,
    )
    return result


def default(folder, kinds):
    """The default filter, and how often items with a given score were wanted."""
    outcomes = []
    for name, tasks, steps in task_sets(folder, kinds):
        watched = Watched()
        report(name, "logistic", tasks, watched, steps)
        outcomes += watched.outcomes(tasks.topics)
    scores, wanted = np.vstack(outcomes).T
    bands = np.digitize(scores, BANDS[1:-1])
    for band in np.unique(bands):
        within = bands == band
        print(
            f"scores {BANDS[band]:.2f} to {BANDS[band + 1]:.2f}: {within.sum():8} items,"
            f" mean score {scores[within].mean():.3f}, wanted {wanted[within].mean():.3f}"
        )


def baselines(folder, kinds):
    """Yang's recipe at several intercepts, and scikit-learn's classifiers."""
    from benchmarks.quality.baselines import SCIKIT_LEARN, YANG

    for name, tasks, steps in task_sets(folder, kinds):
        for who, classifier in (YANG | SCIKIT_LEARN).items():
            report(name, who, tasks, classifier, steps)


def users(folder, kinds):
    """Users who judge late, little or only one way, and the share of the gain that they keep."""
    classifier, gains = build_classifier("logistic", {}), {}
    for name, tasks, steps in task_sets(folder, kinds):
        for who, user in {"judges all": None, **USERS}.items():
            result = report(name, who, tasks, classifier, steps, user)
            gains[who] = gains.get(who, 0) + result.mean["t11su"] - SILENCE
    for who in USERS:
        print(f"{who:26} keeps {gains[who] / gains['judges all']:.0%} of the gain over silence")


def dropped(folder, kinds):
    """An interest dropped half way: the dislikes it takes, and what becomes of the other one."""
    for name, tasks, steps in task_sets(folder, kinds):
        user = User(drop_interest=True)
        result = report(
            name, "--drop-interest", tasks, build_classifier("logistic", {}), steps, user
        )
        late = {d.id for d in tasks.documents[(tasks.start + len(tasks.documents)) // 2 :]}
        dislikes, before, after = [], [], []
        for topic, own in zip(result.topics, tasks.topics, strict=True):
            dislikes.append(len(topic.dropped.unwanted.intersection(topic.delivered)))
            for recalls, relevant in (before, own.relevant - late), (after, own.relevant & late):
                if relevant:
                    recalls.append(len(relevant.intersection(topic.delivered)) / len(relevant))
        offered = fmean(len(topic.dropped.unwanted) for topic in result.topics)
        print(
            f"  of {offered:.0f} later items of the dropped interest, delivered: quartiles"
            f" {' '.join(f'{q:.0f}' for q in quantiles(dislikes))}, most {max(dislikes)};"
            f" recall of the other: {fmean(before):.2f} before, {fmean(after):.2f} after"
        )
