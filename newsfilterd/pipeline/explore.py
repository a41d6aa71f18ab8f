"""Suggestions. A filter that shows nothing learns nothing, so a few rejects are offered a day."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from newsfilterd.config import Profile
from newsfilterd.pipeline import ceiling
from newsfilterd.pipeline.accept import Told, accept, suggestion_sinks
from newsfilterd.pipeline.timing import DAY
from newsfilterd.runtime import Runtime
from newsfilterd.store.decisions import Decision

_ENOUGH_LIKES = 10
_STARTERS_A_DAY = 30
_OLDEST = 2 * DAY
_NEAR_MISS_SHARE = 0.6
_COMPARED = 300
_FEWEST_TERMS = 4


def is_new(runtime: Runtime, profile: Profile) -> bool:
    """Whether the profile has too little to go on."""
    examples = sum(len(seeds.files) for seeds in (profile.seeds, *profile.topics.values()))
    return examples + runtime.store.judgements.counts(profile.name)["more"] < _ENOUGH_LIKES


def suggest(runtime: Runtime, profile: Profile) -> None:
    """Pick from the latest rejects, whenever the stream has moved on."""
    store, mark = runtime.store, f"explored {profile.name}"
    position = store.items.last_from_source()
    if not profile.explore or store.db.get(mark, 0) == position:
        return
    picks: list[Decision] = []
    if _explores(runtime, profile) and (room := _room(runtime, profile)) > 0:
        rejects = _rejects(runtime, profile)
        told = Told(runtime, profile, (decision.item for decision, _ in rejects))
        if is_new(runtime, profile):
            ranked = _spread_over_sources(rejects)
        else:
            ranked = _near_and_far(runtime, profile, [decision for decision, _ in rejects], room)
        for decision, note in ranked:
            if decision.item not in told and decision.reason != "explore":
                told.add(decision.item)
                decision.reason, decision.note = "explore", note
                picks.append(decision)
                if len(picks) == room:
                    break
    with store.transaction():
        now_accepted = store.decisions.about((pick.item for pick in picks), profile.name)
        requested = {decision.item for decision in now_accepted if decision.accepted}
        accept(runtime, profile, [pick for pick in picks if pick.item not in requested])
        store.db.put(mark, position)


def _explores(runtime: Runtime, profile: Profile) -> bool:
    can_ask = profile.explore and suggestion_sinks(runtime, profile)
    return bool(can_ask) and runtime.models.learns(profile)


def _room(runtime: Runtime, profile: Profile) -> int:
    today = ceiling.todays(runtime, profile)
    quota = profile.explore
    if is_new(runtime, profile):
        profiles = runtime.config.profiles.values()
        sharing = sum(1 for p in profiles if p.explore and p.sources and is_new(runtime, p))
        quota = max(1, _STARTERS_A_DAY // max(sharing, 1))
    room = quota - sum(decision.reason == "explore" for decision in today)
    return min(room, profile.per_day - len(today)) if profile.per_day else room


def _rejects(runtime: Runtime, profile: Profile) -> list[tuple[Decision, int]]:
    store = runtime.store
    first = store.items.first_since(runtime.now() - _OLDEST)
    rejects = store.decisions.rejects(profile.name, "classifier", first)
    never_delivered = store.decisions.last_accepted(profile.name) is None
    if rejects or not never_delivered or not runtime.config.backlog_is_default:
        return rejects
    # A first run on quiet feeds would show nothing at all, which the user did not ask for.
    sources = runtime.config.sources
    allowed = {id for name, id in runtime.channels["source"].items() if sources[name].backlog}
    old = [r for r in store.decisions.rejects(profile.name, "backlog", first) if r[1] in allowed]
    items = store.items.load(decision.item for decision, _ in old) if profile.never else {}
    return [r for r in old if not any(rule.matches(items[r[0].item]) for rule in profile.never)]


def _spread_over_sources(rejects: Sequence[tuple[Decision, int]]) -> Iterator[tuple[Decision, str]]:
    """Each source's best, then each source's second best, and so on."""
    taken: Counter[int] = Counter()
    rounds = []
    for decision, source in rejects:
        taken[source] += 1
        rounds.append((taken[source], decision))
    for _, decision in sorted(rounds, key=lambda pair: pair[0]):
        yield decision, "To help the filter get to know you"


def _near_and_far(
    runtime: Runtime, profile: Profile, rejects: Sequence[Decision], room: int
) -> Iterator[tuple[Decision, str]]:
    near = math.ceil(room * _NEAR_MISS_SHARE)
    for decision in rejects[:near]:
        yield decision, "A near miss"
    others = rejects[near :: max(1, len(rejects) // _COMPARED)]
    for decision in _strangest_first(runtime, profile, others)[: room - near]:
        yield decision, "Unlike anything that you have judged"
    for decision in rejects[near:]:
        yield decision, "A near miss"


def _strangest_first(
    runtime: Runtime, profile: Profile, decisions: Sequence[Decision]
) -> list[Decision]:
    if not decisions:
        return []
    models = runtime.models
    documents = models.documents.of([decision.item for decision in decisions])
    judged = [example.document for example in models.training(profile).examples]
    vectors = models.background().vectors
    nearest = (vectors(documents) @ vectors(judged).T).max(axis=1).toarray().ravel()
    # An item with next to no words is unlike everything, and teaches nothing.
    order = nearest.argsort(kind="stable")
    return [decisions[i] for i in order if len(documents[i].terms) >= _FEWEST_TERMS]
