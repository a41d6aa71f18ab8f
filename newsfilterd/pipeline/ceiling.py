"""`per_day`: wanted items wait for room, and the best go first.

A place is free again a day after it was taken, and goes to the best item then waiting. So a good
item that comes late in a full day is put off, and only the weakest are never delivered.
"""

import math

from newsfilterd.config import Profile
from newsfilterd.pipeline.accept import Told, accept, mark_duplicate
from newsfilterd.pipeline.timing import DAY, HOUR
from newsfilterd.runtime import Runtime
from newsfilterd.store.decisions import Decision

_WINDOW = DAY - HOUR // 2  # a little short, so that a daily run finds yesterday's places free
_LONGEST_WAIT = 36 * HOUR
_OVERDRAFT = 0.25
"""The share by which items that beat all of the day's may exceed the ceiling."""


def todays(runtime: Runtime, profile: Profile) -> list[Decision]:
    """Return the last day's deliveries, but for those that rules or the user asked for."""
    decisions = runtime.store.decisions.accepted_since(profile.name, runtime.now() - _WINDOW)
    recent = [d for d in decisions if (d.accepted_at or 0) < runtime.now() + DAY]  # clock set back
    return [decision for decision in recent if decision.chosen or decision.reason == "explore"]


def release(runtime: Runtime, profile: Profile) -> None:
    store = runtime.store
    if not store.decisions.waiting(profile.name):
        return
    with store.transaction():
        waiting = store.decisions.waiting(profile.name)
        # Suggestions only fill places that are left over; they never keep a wanted item out.
        scores = [decision.score for decision in todays(runtime, profile) if decision.chosen]
        limit = profile.per_day or math.inf
        first = store.items.first_since(runtime.now() - _LONGEST_WAIT)
        told = Told(runtime, profile, (decision.item for decision in waiting))
        best = max(scores, default=math.inf)
        released: list[Decision] = []
        for decision in waiting:
            taken = len(scores) + len(released)
            if decision.item in told:
                mark_duplicate(decision)
            elif taken < limit or (decision.score > best and taken < limit * (1 + _OVERDRAFT)):
                released.append(decision)
                told.add(decision.item)
            elif decision.item < first:
                decision.waiting, decision.topic = False, None
                decision.note = "Wanted, but better items took the places under per_day"
        accept(runtime, profile, released)
        store.decisions.save(d for d in waiting if not d.waiting and not d.accepted)
