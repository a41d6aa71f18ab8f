"""The daemon. APScheduler says what is due; the main thread runs the cycles, one at a time."""

import logging
import queue
import signal
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from enum import Enum, auto

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from newsfilterd.api import ConfigError, NewsfilterdError
from newsfilterd.config import load_config
from newsfilterd.pipeline import cycle
from newsfilterd.pipeline.tally import Tally, count
from newsfilterd.registry import describe
from newsfilterd.runtime import Runtime
from newsfilterd.store import StoreError
from newsfilterd.systemd import Notifier

log = logging.getLogger(__name__)

TICK = 60.0
"""The longest time between two cycles, each of which reads feedback and tries the outbox."""
_CLOCK_JUMP = 30.0
_GATHERING = 0.05


class _Call(Enum):
    TICK = auto()
    RELOAD = auto()
    STOP = auto()


class Daemon:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._notifier = Notifier()
        # Holds calls, and the names of sources that are due. Safe to fill from a signal handler.
        self._calls: queue.SimpleQueue[_Call | str] = queue.SimpleQueue()
        self._stopped = False
        self._clock_offset = 0.0
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": DebugExecutor()},  # a job only leaves a note; it needs no pool
            # However much was missed in a suspend, each source is polled once for it.
            job_defaults={"coalesce": True, "misfire_grace_time": None},
        )

    def run(self) -> None:
        signal.signal(signal.SIGTERM, self._stop)
        signal.signal(signal.SIGINT, self._stop)
        signal.signal(signal.SIGHUP, lambda *_: self._calls.put(_Call.RELOAD))
        cycle.begin(self._runtime)
        self._schedule()
        self._scheduler.start()
        self._announce("started")
        try:
            while not self._stopped:
                self._serve(self._gather())
        finally:
            self._notifier.send("STOPPING=1")
            self._scheduler.shutdown()
            self._runtime.close()
        log.info("stopped")

    def _stop(self, *_: object) -> None:
        self._stopped = True
        self._runtime.stopping.set()
        self._calls.put(_Call.STOP)

    def _gather(self) -> set[_Call | str]:
        """Wait for a call, and take along those that come with it."""
        calls = set()
        wait = min(TICK, self._notifier.watchdog / 4 or TICK)
        try:
            calls.add(self._calls.get(timeout=wait))
            time.sleep(_GATHERING)
            while True:
                calls.add(self._calls.get_nowait())
        except queue.Empty:
            return calls

    def _serve(self, calls: set[_Call | str]) -> None:
        self._notifier.alive()
        try:
            if _Call.RELOAD in calls and not self._stopped:
                self._reload()
            # The scheduler sleeps through a suspend, and would wait out a clock that was set back.
            if abs(time.time() - time.monotonic() - self._clock_offset) > _CLOCK_JUMP:
                log.info("the clock jumped, or the machine slept; catching up")
                self._schedule()
            if calls and not self._stopped:
                self._cycle([name for name in self._runtime.config.sources if name in calls])
        except StoreError as error:
            log.error("%s; trying again shortly", describe(error))

    def _cycle(self, sources: list[str]) -> None:
        tally = Tally(progress=self._progress)
        cycle.cycle(self._runtime, sources, tally, eager=False)
        if tally.new or tally.delivered or tally.votes or tally.failed:
            log.info("%s", tally)
            self._notifier.send(f"STATUS=Last news: {tally}")

    def _progress(self, label: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
        return nullcontext(lambda steps: self._notifier.alive())

    def _schedule(self) -> None:
        """Due times follow from the store, so a restart neither skips nor repeats a poll."""
        runtime, now = self._runtime, time.time()
        jobs: list[tuple[_Call | str, float, float]] = [(_Call.TICK, TICK, now)]
        for name, source in runtime.config.sources.items():
            last = runtime.store.channels.get(runtime.channels["source"][name]).last_attempt
            due = now if last is None or last > now else last + source.interval
            # Sources that fall due within a tick share it, and so one cycle.
            step = min(TICK, source.interval)
            jobs.append((name, source.interval, now + max(0, -((now - due) // step)) * step))
        self._clock_offset = now - time.monotonic()
        self._scheduler.remove_all_jobs()
        for call, interval, first in jobs:
            start = datetime.fromtimestamp(first, UTC)
            self._scheduler.add_job(
                self._calls.put,
                "interval",
                args=[call],
                seconds=interval,
                start_date=start,
                next_run_time=start,
            )

    def _reload(self) -> None:
        self._notifier.reloading()
        old, new = self._runtime, None
        try:
            new = Runtime(load_config(old.config.path))
            if new.config.data_dir != old.config.data_dir:
                raise ConfigError("daemon.data_dir changes only with a restart")
            cycle.begin(new)
        except (NewsfilterdError, OSError) as error:
            if new is not None:
                new.close()
            for problem in str(error).splitlines():
                log.error("%s", problem)
            self._announce("the new config was refused, and the old one stays")
            return
        self._runtime = new
        old.close()
        self._schedule()
        self._announce("reloaded")

    def _announce(self, event: str) -> None:
        config = self._runtime.config
        for warning in config.warnings:
            log.warning("%s", warning)
        sizes = [(config.sources, "source"), (config.profiles, "profile"), (config.sinks, "sink")]
        status = f"{event}: {', '.join(count(len(named), noun) for named, noun in sizes)}"
        log.info("%s", status)
        self._notifier.send("READY=1", f"STATUS={status}")
