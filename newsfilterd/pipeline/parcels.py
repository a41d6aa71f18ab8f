"""Turns rows of the outbox into what a sink is handed."""

from collections.abc import Sequence
from typing import Literal

from msgspec import json
from msgspec.structs import replace

from newsfilterd.api import Delivery, Item
from newsfilterd.store import Store
from newsfilterd.store.outbox import Parcel


def unpack(
    store: Store, parcels: Sequence[Parcel], extent: Literal["brief", "whole"]
) -> list[Delivery]:
    seqs = {parcel.item for parcel in parcels if parcel.item}
    items = store.items.load(seqs, extent)
    decisions = {(d.item, d.profile): d for d in store.decisions.about(seqs)}
    twins = store.stories.twins(seqs)
    others = store.items.load({twin for group in twins.values() for twin in group}, "brief")
    deliveries = []
    for parcel in parcels:
        retry = parcel.attempts > 0
        if parcel.item is None:
            notice = json.decode(parcel.payload, type=Item)
            deliveries.append(Delivery(token=parcel.token, item=notice, kind="notice", retry=retry))
            continue
        item = items[parcel.item]
        if item.mail and parcel.payload:
            item = replace(item, mail=replace(item.mail, location=parcel.payload))
        story = {parcel.item: item} | {twin: others[twin] for twin in twins.get(parcel.item, ())}
        delivery = Delivery(
            token=parcel.token,
            item=item,
            story=story[min(story)].id,
            also_in=tuple(sorted({twin.publisher for twin in story.values()} - {item.publisher})),
            retry=retry,
        )
        if decision := decisions.get((parcel.item, parcel.profile)):
            delivery = replace(
                delivery,
                kind="suggestion" if decision.reason == "explore" else "item",
                profile=decision.profile,
                topic=decision.topic,
                score=decision.score,
                reason=decision.note,
            )
        deliveries.append(delivery)
    return deliveries
