"""One cycle, and the chores around it."""

import logging
from collections.abc import Collection

from newsfilterd.pipeline import notices
from newsfilterd.pipeline.collect import collect
from newsfilterd.pipeline.decide import decide
from newsfilterd.pipeline.deliver import deliver
from newsfilterd.pipeline.learn import learn
from newsfilterd.pipeline.tally import Tally
from newsfilterd.pipeline.timing import DAY, MINUTE
from newsfilterd.runtime import Runtime
from newsfilterd.store import retention

log = logging.getLogger(__name__)

_UNINDEXED = 5000
"""How many items `list --search` may find still waiting to be indexed."""


def begin(runtime: Runtime) -> None:
    """Bring the store in line with the config. Only the holder of the run lock may."""
    store = runtime.store
    ids = [id for named in runtime.channels.values() for id in named.values()]
    with store.transaction():
        store.channels.retire_all_but(ids)
        store.arrivals.keep_only(runtime.config.profiles)
    runtime.http.keep_holds(store.db.get("holds", {}))


def cycle(runtime: Runtime, sources: Collection[str], tally: Tally, *, eager: bool) -> None:
    """`eager` tries everything now, whatever its back-off."""
    _follow_clock(runtime)
    failing = runtime.store.channels.failing()
    learn(runtime, tally, eager=eager)
    collect(runtime, sources, tally, eager=eager)
    notices.report_lasting_failures(runtime)
    decide(runtime, tally)
    deliver(runtime, tally, eager=eager)
    for channel in failing:
        if not runtime.store.channels.get(channel.id).error:
            log.info("%s %s works again", channel.role, channel.name)
    if not runtime.stopping.is_set():
        _tidy_up(runtime)


def _follow_clock(runtime: Runtime) -> None:
    """When the clock was set back, no wait grows longer by that."""
    store, now = runtime.store, runtime.now()
    if (setback := store.db.get("last_cycle", now) - now) > MINUTE:
        with store.transaction():
            store.channels.bring_forward(setback)
            store.outbox.bring_forward(setback)
            store.db.put("last_cycle", now)


def _tidy_up(runtime: Runtime) -> None:
    store, now = runtime.store, runtime.now()
    store.db.put("last_cycle", now)
    store.listing.index(tolerated=_UNINDEXED)
    last = store.db.get("last_pruned")
    if last is not None and abs(now - last) < DAY:
        return
    if last is not None:
        from newsfilterd.learning.background import WINDOW

        store.listing.index()
        retention.prune(store.db, now, runtime.config.keep_text, WINDOW)
        runtime.models.drop_unused()
    store.db.put("last_pruned", now)
