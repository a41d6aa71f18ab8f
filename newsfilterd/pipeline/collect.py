"""Collect: poll the sources, and store what is new together with each source's cursor."""

import logging
import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from newsfilterd import identity
from newsfilterd.api import Batch, Cursor, Gone, Item, NewsfilterdError, Postponed
from newsfilterd.pipeline import notices, stories, timing
from newsfilterd.pipeline.parallel import PATIENCE, in_parallel
from newsfilterd.pipeline.tally import Tally, count
from newsfilterd.pipeline.tidy import tidy
from newsfilterd.registry import describe
from newsfilterd.runtime import Link, Runtime
from newsfilterd.store.channels import Channel

log = logging.getLogger(__name__)

_POLLS_AT_ONCE = 200
_LONGEST_BACK_OFF = 6 * timing.HOUR
_UNDATED_IN_BACKLOG = 5
_ENRICHMENTS_AT_ONCE = 4
_ENRICHMENT_TIME = 180


@dataclass
class _Poll:
    link: Link
    channel: Channel
    cursor: Cursor


@dataclass
class _Harvest:
    batch: Batch
    keys: set[int] = field(default_factory=set)
    items: list[Item] = field(default_factory=list)
    backlog: set[str] = field(default_factory=set)
    """Ids of the items that are stored but too old to deliver."""


def collect(runtime: Runtime, names: Collection[str], tally: Tally, *, eager: bool) -> None:
    """`eager` ignores back-off and the sources' hints; a host's wish to wait always holds."""
    store, now = runtime.store, runtime.now()
    links = [runtime.links["source"][name] for name in names]
    polls = [_prepare(runtime, link) for link in links]
    polls = [poll for poll in polls if eager or timing.is_due(poll.channel.not_before, now)]
    deadline = time.monotonic() + PATIENCE
    with tally.progress("Polling", len(polls)) as advance:
        while polls:
            unfinished = []
            for poll, result in in_parallel(
                lambda poll: _harvest(runtime, poll), polls, _POLLS_AT_ONCE, runtime.stopping
            ):
                more = _conclude(runtime, poll, result, tally)
                if more:
                    unfinished.append(_prepare(runtime, poll.link))
                advance(0 if more else 1)
            # A source that always has more must not keep the daemon from the other stages.
            polls = unfinished if eager or time.monotonic() < deadline else []
    if links and runtime.http.holds != store.db.get("holds", {}):
        store.db.put("holds", dict(runtime.http.holds))


def _prepare(runtime: Runtime, link: Link) -> _Poll:
    channels, id = runtime.store.channels, runtime.channel(link)
    return _Poll(link, channels.get(id), channels.cursor(id))


def _harvest(runtime: Runtime, poll: _Poll) -> _Harvest:
    """Runs in a thread of its own, and writes nothing."""
    batch = poll.link.plugin.poll(poll.cursor)
    if not isinstance(batch, Batch):
        raise TypeError(f"poll returned {type(batch).__name__}, not a Batch")
    offered = list(batch.items)
    harvest = _Harvest(replace(batch, items=(), warnings=list(batch.warnings)))
    if not offered:
        return harvest
    if not all(isinstance(i, Item) and i.keys and not isinstance(i.keys, str) for i in offered):
        raise TypeError("poll must return Items, each with a tuple of keys")
    source, now = runtime.config.sources[poll.link.name], runtime.now()
    hashes = [{identity.number(poll.channel.key, key) for key in item.keys} for item in offered]
    known = runtime.store.items.known_keys(set().union(*hashes))
    for item, keys in zip(offered, hashes, strict=True):
        if keys.isdisjoint(known) and keys.isdisjoint(harvest.keys):
            try:
                item = tidy(item, identity.item_id(item, poll.channel.key), now, source.name)
            except (TypeError, ValueError, AttributeError) as error:
                log.warning("%s: an item was passed over: %s", poll.link, describe(error))
                continue
            item.publisher = source.title or item.publisher
            harvest.items.append(item)
        # A known item's new keys count too: the next change may leave only those.
        harvest.keys |= keys - known
    harvest.backlog = _backlog(runtime, poll, harvest.items)
    if hasattr(poll.link.plugin, "enrich"):
        _enrich(runtime, poll.link, harvest)
    return harvest


def _backlog(runtime: Runtime, poll: _Poll, items: Sequence[Item]) -> set[str]:
    age, old = runtime.config.sources[poll.link.name].backlog, set()
    if not poll.channel.started and age < math.inf:
        cutoff = runtime.now() - age if age else math.inf
        old |= {item.id for item in items if item.published is not None and item.published < cutoff}
        # Of a feed without dates, only the entries at its top can be taken for recent.
        undated = [item.id for item in items if item.published is None]
        old.update(undated[_UNDATED_IN_BACKLOG if age else 0 :])
    if poll.channel.restored is not None:
        old |= {item.id for item in items if (item.published or 0) < int(poll.channel.restored)}
    return old


def _enrich(runtime: Runtime, link: Link, harvest: _Harvest) -> None:
    deadline = time.monotonic() + _ENRICHMENT_TIME

    def enrich(index: int) -> Item:
        item = harvest.items[index]
        if time.monotonic() > deadline:
            raise NewsfilterdError(f"the poll's {_ENRICHMENT_TIME} s for this are used up")
        return tidy(link.plugin.enrich(replace(item)), item.id, item.seen, item.publisher)

    wanted = [index for index, item in enumerate(harvest.items) if item.id not in harvest.backlog]
    for index, result in in_parallel(enrich, wanted, _ENRICHMENTS_AT_ONCE, runtime.stopping):
        if isinstance(result, Item):
            harvest.items[index] = result
        else:
            id = harvest.items[index].id
            log.info("%s: %s goes on without its full text: %s", link, id, describe(result))


def _conclude(
    runtime: Runtime, poll: _Poll, result: _Harvest | BaseException, tally: Tally
) -> bool:
    """Record how a poll went, and return whether the source has more."""
    channels, link = runtime.store.channels, poll.link
    if isinstance(result, Postponed):
        log.info("%s: %s", link, describe(result))
        channels.postpone(poll.channel.id, timing.bounded(result.retry_at, runtime.now()))
        return False
    if isinstance(result, _Harvest):
        try:
            _commit(runtime, poll, result)
        except Exception as error:  # a cursor that cannot be stored, say
            return _conclude(runtime, poll, error, tally)
        _report(link, result, tally)
        return bool(result.batch.more) and result.batch.cursor != poll.cursor
    problem, now = tally.fail(link, result), runtime.now()
    interval = runtime.config.sources[link.name].interval
    retry = timing.retry_time(result, poll.channel.failures, now, interval, _LONGEST_BACK_OFF)
    channels.failed(poll.channel.id, now, problem, retry)
    if isinstance(result, Gone):
        notices.report_sources(runtime, [channels.get(poll.channel.id)])
    return False


def _commit(runtime: Runtime, poll: _Poll, harvest: _Harvest) -> None:
    store, channel, batch, now = runtime.store, poll.channel, harvest.batch, runtime.now()
    with store.transaction():
        if harvest.keys:
            store.items.add_keys(harvest.keys)
        if harvest.items:
            _queue(runtime, poll, harvest)
        store.channels.set_cursor(channel.id, batch.cursor)
        store.channels.succeeded(channel.id, now, timing.bounded(batch.not_before, now))
        if not batch.more and (not channel.started or channel.restored):
            store.channels.mark_started(channel.id)


def _queue(runtime: Runtime, poll: _Poll, harvest: _Harvest) -> None:
    store, name = runtime.store, poll.link.name
    # Oldest first. Feeds list the newest first, which decides among equal dates.
    items = harvest.items[::-1]
    items.sort(key=lambda item: item.published or item.seen)
    private = runtime.config.sources[name].plugin.private or any(item.mail for item in items)
    arrived = dict(
        zip(store.items.add(items, poll.channel.id, private=private), items, strict=True)
    )
    if not private:
        stories.link(store, poll.channel.id, arrived)
    old = harvest.backlog.union(store.db.get("handled", ()))
    queue = [(seq, item.id in old) for seq, item in arrived.items()]
    for profile in runtime.config.profiles.values():
        if name in profile.sources:
            store.arrivals.add(queue, profile.name)
    if name in runtime.links["triage"] and poll.channel.started:
        store.arrivals.add_triage(
            runtime.channels["triage"][name],
            (
                (seq, item.mail.location)
                for seq, item in arrived.items()
                if item.mail and not item.mail.involves_user and item.id not in old
            ),
        )


def _report(link: Link, harvest: _Harvest, tally: Tally) -> None:
    for warning in harvest.batch.warnings:
        log.warning("%s: %s", link, warning)
    log.debug("%s: %s", link, count(len(harvest.items), "new item"))
    tally.polled += not harvest.batch.more
    tally.new += len(harvest.items)
    tally.backlog += len(harvest.backlog)
