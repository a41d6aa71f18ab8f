"""Picks the mail that a source with `move_rejected_to` is to set aside."""

from newsfilterd.pipeline.explore import is_new
from newsfilterd.runtime import Runtime
from newsfilterd.store.decisions import Decision
from newsfilterd.store.outbox import Parcel


def queue_rejected(runtime: Runtime) -> None:
    store = runtime.store
    if not store.arrivals.has_triage():
        return
    ready = {name for name, p in runtime.config.profiles.items() if not is_new(runtime, p)}

    def rejects(decision: Decision) -> bool:
        if decision.accepted or decision.waiting or decision.reason == "backlog":
            return False
        if store.judgements.standing(decision.item, decision.profile)[0] == "more":
            return False
        # A classifier's reject has a note only if it was wanted, and found no room under per_day.
        return decision.reason == "rule" or (decision.profile in ready and not decision.note)

    with store.transaction():
        parcels = []
        for item, channel, location in store.arrivals.take_triage():
            decisions = store.decisions.about([item])
            if decisions and all(map(rejects, decisions)):
                token = runtime.token("triage", store.items.ids([item])[item], str(channel))
                parcels.append(Parcel(token, channel, item, payload=location))
        store.outbox.add(parcels, runtime.now())
