"""Deliver: hand the outbox to the sinks, each in a thread of its own."""

import logging
import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from newsfilterd import locks
from newsfilterd.api import NewsfilterdError, Outcome, Refused, Retry, Sent
from newsfilterd.pipeline import timing
from newsfilterd.pipeline.parallel import in_parallel
from newsfilterd.pipeline.parcels import unpack
from newsfilterd.pipeline.tally import Tally
from newsfilterd.registry import describe
from newsfilterd.runtime import Link, Runtime
from newsfilterd.store import Store
from newsfilterd.store.outbox import Parcel

log = logging.getLogger(__name__)

_BATCH = 200
_BATCH_BYTES = 20_000_000
_DOUBT_AFTER_RESTORE = 2 * timing.DAY
"""For so long, anything may be what the replaced database had delivered."""
_GRACE = 5.0
"""How long a delivery under way may take to finish when the program is stopped."""


def is_scheduled(link: Link) -> bool:
    return link.role == "sink" and hasattr(link.plugin, "due")


def deliver(runtime: Runtime, tally: Tally, *, eager: bool) -> None:
    """`eager` ignores back-off."""
    waiting = runtime.store.outbox.counts()
    links = [*runtime.links["sink"].values(), *runtime.links["triage"].values()]
    links = [link for link in links if is_scheduled(link) or runtime.channel(link) in waiting]
    total = sum(waiting[runtime.channel(link)] for link in links if not is_scheduled(link))
    with tally.progress("Delivering", total) as advance:

        def serve(link: Link) -> None:
            channel = runtime.store.channels.get(runtime.channel(link))
            if eager or timing.is_due(channel.not_before, runtime.now()):
                if is_scheduled(link):
                    send_scheduled(runtime, link, tally, only_if_due=True)
                else:
                    _drain(runtime, link, tally, eager, advance)

        # Every sink is waited for, come what may: one that went on into the next cycle would
        # send the same items there a second time.
        ended = list(
            in_parallel(serve, links, len(links) + 1, runtime.stopping, _GRACE, give_up=False)
        )
    for link, error in ended:
        if error is not None:
            record_failure(runtime, link, error, tally)


def send_scheduled(runtime: Runtime, link: Link, tally: Tally, *, only_if_due: bool) -> None:
    store, channel = runtime.store, runtime.channel(link)
    # The `digest` command sends beside the daemon.
    with locks.turn(runtime.config.data_dir, f"sink-{channel}"):
        last_sent = store.channels.get(channel).last_success
        if not only_if_due or link.plugin.due(runtime.now(), last_sent):
            _attempt(runtime, link, _waiting(runtime, link), tally)


def preview(runtime: Runtime, link: Link) -> str:
    parcels = runtime.store.outbox.waiting(runtime.channel(link))
    return str(link.plugin.preview(unpack(runtime.store, parcels, "brief")))


def record_failure(runtime: Runtime, link: Link, error: BaseException, tally: Tally) -> None:
    """The whole sink failed, and is left alone for a while."""
    problem, now = tally.fail(link, error), runtime.now()
    channel = runtime.store.channels.get(runtime.channel(link))
    retry = _retry_time(error, channel.failures, now)
    runtime.store.channels.failed(channel.id, now, problem, retry)


def _waiting(runtime: Runtime, link: Link) -> list[Parcel]:
    """Hold back private items that the config, as it is now, keeps from this sink."""
    store, config = runtime.store, runtime.config
    parcels = store.outbox.waiting(runtime.channel(link))
    if link.role != "sink" or config.sinks[link.name].plugin.private:
        return parcels
    naming = [p for p in config.profiles.values() if link.name in p.sinks_for_private]
    allowed = {name for profile in naming for name in (profile.name, profile.renamed_from)}
    private = store.items.private(p.item for p in parcels if p.item and p.profile not in allowed)
    return [p for p in parcels if p.profile in allowed or p.item not in private]


def _drain(
    runtime: Runtime, link: Link, tally: Tally, eager: bool, advance: Callable[[int], None]
) -> None:
    parcels = _waiting(runtime, link)
    parcels = [p for p in parcels if eager or timing.is_due(p.not_before, runtime.now())]
    while parcels and not runtime.stopping.is_set():
        batch = _next_batch(runtime.store, parcels)
        parcels = parcels[len(batch) :]
        outcomes = _attempt(runtime, link, batch, tally)
        advance(len(batch))
        if all(isinstance(outcome, Retry) for outcome in outcomes):
            return  # the rest would only fail the same way, one timeout after another


def _next_batch(store: Store, parcels: Sequence[Parcel]) -> list[Parcel]:
    sizes = store.items.sizes(parcel.item for parcel in parcels[:_BATCH] if parcel.item)
    batch: list[Parcel] = []
    total = 0
    for parcel in parcels[:_BATCH]:
        total += sizes.get(parcel.item or 0, 0)
        if batch and total > _BATCH_BYTES:
            break
        batch.append(parcel)
    return batch


def _attempt(runtime: Runtime, link: Link, parcels: list[Parcel], tally: Tally) -> list[Outcome]:
    whole = link.role == "sink" and not is_scheduled(link)
    deliveries = unpack(runtime.store, parcels, "whole" if whole else "brief")
    if runtime.now() < runtime.store.db.get("restored", -math.inf) + _DOUBT_AFTER_RESTORE:
        deliveries = [replace(delivery, retry=True) for delivery in deliveries]
    runtime.store.outbox.record_attempt(parcels)
    send = link.plugin.deliver if link.role == "sink" else link.plugin.set_aside
    outcomes = send(deliveries)
    if not (
        isinstance(outcomes, Sequence)
        and len(outcomes) == len(parcels)
        and all(isinstance(outcome, Sent | Retry | Refused) for outcome in outcomes)
    ):
        raise TypeError(f"{send.__name__} must return Sent, Retry or Refused for each delivery")
    _settle(runtime, link, list(zip(parcels, outcomes, strict=True)), tally)
    return list(outcomes)


def _settle(
    runtime: Runtime, link: Link, results: Sequence[tuple[Parcel, Outcome]], tally: Tally
) -> None:
    store, now = runtime.store, runtime.now()
    rows: list[tuple[str, str | None, float | None, int]] = []
    for parcel, outcome in results:
        if isinstance(outcome, Sent):
            rows.append(("sent", None, None, parcel.id))
            continue
        problem = outcome.problem and describe(NewsfilterdError(outcome.problem))
        if isinstance(outcome, Refused):
            rows.append(("refused", problem or "refused", None, parcel.id))
        else:
            at = timing.bounded(outcome.at, now) or _retry_time(None, parcel.attempts, now)
            rows.append(("waiting", problem, at, parcel.id))
    problems = list(dict.fromkeys(problem for _, problem, _, _ in rows if problem))
    for problem in problems[:5]:
        tally.fail(link, NewsfilterdError(problem))
    retries = [at for _, problem, at, _ in rows if problem and at]
    channel = runtime.channel(link)
    with store.transaction():
        store.outbox.settle(rows)
        # One good batch does not clear what an earlier one of this cycle reported.
        if not retries and (is_scheduled(link) or str(link) not in tally.failed):
            store.channels.succeeded(channel, now)
        if problems:
            wait = min(retries) if retries and is_scheduled(link) else None
            store.channels.failed(channel, now, problems[0], wait)
    if sent := [parcel for parcel, outcome in results if isinstance(outcome, Sent)]:
        log.debug("%s: %d sent", link, len(sent))
        if link.role == "sink":
            tally.sent.update((p.item, p.profile) if p.item else p.id for p in sent)


def _retry_time(error: BaseException | None, failures: int, now: float) -> float:
    return timing.retry_time(error, failures, now, timing.MINUTE, timing.HOUR)
