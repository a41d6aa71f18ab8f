"""A plugin of each kind, which goes wrong in the way and at the step that its options name."""

import sys
import time

from newsfilterd.api import (
    WANTED,
    Batch,
    Item,
    Options,
    Plugin,
    Reasons,
    Retry,
    Verdict,
    Vote,
    Votes,
    hookimpl,
)

NONSENSE = {
    "poll": [
        None,
        Batch(["text"]),
        Batch([Item(title="no keys")]),
        Batch([Item(keys=(1,), title="a key that is no text")]),
        Batch(cursor=object()),
        Batch(not_before="soon"),
        Batch(warnings=7),
    ],
    "deliver": [None, [], ["sent"], [Retry("later", at="soon")]],
    "read": [None, Votes(["more"]), Votes(cursor=object()), Votes([Vote(kind="more", item_id=7)])],
    "fit": [{"weights": object()}],
    "score": [[], [Verdict(WANTED, {WANTED: float("nan")})], [Verdict("maybe", {WANTED: 1})]],
    "explain": [None, ["because"], [Reasons(terms=["word"])]],
}


class Fault(Options, frozen=True, kw_only=True):
    step: str
    way: str | int


class Faulty:
    def __init__(self, fault):
        self._fault = fault
        self._do("build", None)

    def _do(self, step, result):
        way = self._fault.way
        if step != self._fault.step:
            return result
        if way == "raise":
            raise RuntimeError("out of order\n\udc80")
        if way == "exit":
            sys.exit(0)
        if way == "endless":
            return Batch(cursor=time.monotonic(), more=True)
        if way == "hang":
            time.sleep(60)
        return None if isinstance(way, str) else NONSENSE[step][way]

    def fit(self, training, background, previous):
        return self._do("fit", {})

    def score(self, model, documents, background):
        return self._do("score", [Verdict(WANTED, {WANTED: 1.0}) for _ in documents])

    def explain(self, model, documents, background):
        return self._do("explain", [Reasons() for _ in documents])


def plugin(method):
    def factory(name, options, context):
        faulty = Faulty(options)
        setattr(faulty, method, lambda argument: faulty._do(method, None))
        return faulty

    return [Plugin("faulty", factory, Fault)]


@hookimpl
def newsfilterd_sources():
    return plugin("poll")


@hookimpl
def newsfilterd_sinks():
    return plugin("deliver")


@hookimpl
def newsfilterd_feedback():
    return plugin("read")


@hookimpl
def newsfilterd_classifiers():
    return [Plugin("faulty", Faulty, Fault)]
