"""Tells the user, through their own sinks, of sources that stay broken."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import urlsplit

from msgspec import json

from newsfilterd.api import Item
from newsfilterd.history import has_stopped_working
from newsfilterd.runtime import Runtime
from newsfilterd.store.channels import Channel
from newsfilterd.store.outbox import Parcel


def report_lasting_failures(runtime: Runtime) -> None:
    report_sources(runtime, [c for c in _failing_sources(runtime) if has_stopped_working(c)])


def report_sources(runtime: Runtime, broken: Sequence[Channel]) -> None:
    """Send one notice for all of them, and none for a host that the user was already told of."""
    broken = [channel for channel in broken if not channel.reported]
    if not broken:
        return
    store = runtime.store
    told = {_host(runtime, channel) for channel in _failing_sources(runtime) if channel.reported}
    news = [channel for channel in broken if _host(runtime, channel) not in told]
    parcels = []
    for sink, id in runtime.channels["sink"].items():
        if theirs := [channel for channel in news if _concerns(runtime, channel.name, sink)]:
            token = runtime.token(
                "notice", str(id), repr([(c.id, c.failing_since) for c in theirs])
            )
            payload = json.encode(_notice(runtime, theirs)).decode()
            parcels.append(Parcel(token, id, None, payload=payload))
    with store.transaction():
        store.outbox.add(parcels, runtime.now())
        for channel in broken:
            store.channels.mark_reported(channel.id)


def _failing_sources(runtime: Runtime) -> list[Channel]:
    return [
        channel
        for channel in runtime.store.channels.failing()
        if channel.role == "source" and channel.name in runtime.config.sources
    ]


def _host(runtime: Runtime, channel: Channel) -> str:
    key = str(getattr(runtime.links["source"][channel.name].plugin, "key", ""))
    return (key.startswith("http") and urlsplit(key).hostname) or channel.name


def _concerns(runtime: Runtime, source: str, sink: str) -> bool:
    private = runtime.config.sources[source].plugin.private
    return any(
        sink in (profile.sinks_for_private if private else profile.sinks)
        for profile in runtime.config.profiles.values()
        if source in profile.sources
    )


def _notice(runtime: Runtime, broken: Sequence[Channel]) -> Item:
    lines = []
    for channel in broken:
        since = datetime.fromtimestamp(channel.failing_since or 0, runtime.config.timezone)
        lines.append(f"{channel.name}, since {since:%Y-%m-%d}: {channel.error}")
    advice = "newsfilterd keeps trying, and `newsfilterd status` tells more."
    subject = f"{broken[0].name} has" if len(broken) == 1 else f"{len(broken)} sources have"
    return Item(
        title=f"{subject} stopped working",
        text="\n\n".join([*lines, advice]),
        publisher="newsfilterd",
        published=runtime.now(),
        seen=runtime.now(),
    )
