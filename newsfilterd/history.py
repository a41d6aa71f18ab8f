"""The store as plugins may see it. It is opened only when one of them asks."""

from collections.abc import Callable, Sequence
from typing import Any

from newsfilterd.api import Delivery, Trouble
from newsfilterd.store import Store
from newsfilterd.store.channels import Channel

_PATIENCE = 86400
_FAILURES = 3


def has_stopped_working(channel: Channel) -> bool:
    """Any source fails now and then; only a day of nothing else is worth the user's attention."""
    if channel.failing_since is None or channel.last_attempt is None:
        return False
    lasting = channel.last_attempt - channel.failing_since >= _PATIENCE
    return channel.reported or (lasting and channel.failures >= _FAILURES)


class StoredMemory:
    def __init__(self, store: Callable[[], Store], channel: Callable[[], int]) -> None:
        self._store = store
        self._channel = channel

    def get(self, key: str) -> Any:
        return self._store().channels.recall(self._channel(), key)

    def put(self, key: str, value: Any) -> None:
        self._store().channels.remember(self._channel(), key, value)


class StoredHistory:
    def __init__(self, store: Callable[[], Store]) -> None:
        self._store = store

    def knows(self, item_id: str) -> bool:
        return bool(self._store().items.find([item_id]))

    def delivered(self, token: str) -> tuple[str, str] | None:
        return self._store().outbox.find(token)

    def count_rejected(self, profiles: Sequence[str], since: float) -> int:
        store = self._store()
        return store.decisions.count_rejected(profiles, store.items.first_since(since))

    def closest_rejects(
        self, profiles: Sequence[str], since: float, limit: int
    ) -> Sequence[Delivery]:
        store = self._store()
        first = store.items.first_since(since)
        rejects = [
            decision
            for profile in profiles
            for decision, _ in store.decisions.rejects(profile, "classifier", first)
        ]
        accepted = {d.item for p in profiles for d in store.decisions.accepted_since(p, since)}
        rejects = [decision for decision in rejects if decision.item not in accepted]
        best = sorted(rejects, key=lambda decision: -decision.score)[:limit]
        items = store.items.load((decision.item for decision in best), "brief")
        return [
            Delivery(
                token="",
                item=items[decision.item],
                kind="suggestion",
                profile=decision.profile,
                score=decision.score,
                reason="Among the closest of the items that were filtered out",
                story=items[decision.item].id,
            )
            for decision in best
        ]

    def troubles(self) -> Sequence[Trouble]:
        return [
            Trouble(channel.name, channel.error or "", channel.failing_since or 0.0)
            for channel in self._store().channels.failing()
            if channel.role == "source" and has_stopped_working(channel)
        ]
