"""The one way into the outbox for an item."""

from collections.abc import Iterable, Iterator, Sequence

from newsfilterd.config import Profile
from newsfilterd.runtime import Runtime
from newsfilterd.store.decisions import Decision
from newsfilterd.store.outbox import Parcel


def accept(runtime: Runtime, profile: Profile, decisions: Sequence[Decision]) -> None:
    """Store the decisions as accepted, together with their deliveries."""
    if not decisions:
        return
    store, now = runtime.store, runtime.now()
    for decision in decisions:
        decision.accepted_at, decision.waiting = now, False
    with store.transaction():
        store.decisions.save(decisions)
        store.outbox.add(_parcels(runtime, profile, decisions), now)


def suggestion_sinks(runtime: Runtime, profile: Profile) -> set[str]:
    """A suggestion is a question, so it goes only where the user can answer."""
    plugins = {name: runtime.links["sink"][name].plugin for name in profile.sinks}
    return {n for n, p in plugins.items() if getattr(p, "invites_votes", hasattr(p, "read"))}


def _parcels(runtime: Runtime, profile: Profile, decisions: Sequence[Decision]) -> Iterator[Parcel]:
    seqs = [decision.item for decision in decisions]
    ids, private = runtime.store.items.ids(seqs), runtime.store.items.private(seqs)
    asking = suggestion_sinks(runtime, profile)
    for decision in decisions:
        for name in profile.sinks_for_private if decision.item in private else profile.sinks:
            if decision.reason != "explore" or name in asking:
                channel = runtime.channels["sink"][name]
                token = runtime.token(ids[decision.item], profile.name, str(channel))
                yield Parcel(token, channel, decision.item, profile.name)


class Told:
    """Knows, for some items, whether the profile already has their story."""

    def __init__(self, runtime: Runtime, profile: Profile, items: Iterable[int]) -> None:
        self._twins = runtime.store.stories.twins(items)
        others = {twin for twins in self._twins.values() for twin in twins}
        earlier = runtime.store.decisions.about(others, profile.name) if others else []
        self._told = {decision.item for decision in earlier if decision.accepted}

    def __contains__(self, item: int) -> bool:
        return not self._told.isdisjoint(self._twins.get(item, ()))

    def add(self, item: int) -> None:
        self._told.add(item)


def mark_duplicate(decision: Decision) -> None:
    decision.reason, decision.waiting, decision.topic = "duplicate", False, None
    decision.note = "You got the same story from another feed"
