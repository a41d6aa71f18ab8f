"""The daemon. APScheduler says what is due; the main thread runs the cycles, one at a time."""

import faulthandler
import logging
import math
import queue
import signal
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from enum import Enum, auto

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from newsfilterd import process
from newsfilterd.api import ConfigError, NewsfilterdError
from newsfilterd.config import load_config
from newsfilterd.pipeline import cycle, timing
from newsfilterd.pipeline.tally import Tally, count
from newsfilterd.registry import describe
from newsfilterd.runtime import Runtime
from newsfilterd.store import StoreError
from newsfilterd.systemd import Notifier

log = logging.getLogger(__name__)

TICK = 60.0
"""The time between two cycles when no source is due. Each reads feedback and tries the outbox."""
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
        self._started = time.time()
        self._clock_offset = 0.0
        self._interrupted = False
        # Each job runs once and is then set anew from the store. So a restart neither skips nor
        # repeats a poll, and however much was missed, each source is polled once for it.
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": DebugExecutor()},  # a job only leaves a note; it needs no pool
            job_defaults={"misfire_grace_time": None},
        )

    def run(self) -> None:
        signal.signal(signal.SIGTERM, self._stop)
        signal.signal(signal.SIGINT, self._stop)
        signal.signal(signal.SIGHUP, lambda *_: self._calls.put(_Call.RELOAD))
        faulthandler.enable()  # when the watchdog aborts the daemon, the log shows where it hung
        cycle.begin(self._runtime)
        self._scheduler.start()
        self._start_afresh()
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
            end = time.monotonic() + _GATHERING
            while True:
                calls.add(self._calls.get(timeout=max(0, end - time.monotonic())))
        except queue.Empty:
            return calls

    def _serve(self, calls: set[_Call | str]) -> None:
        self._notifier.alive()
        if self._stopped:
            return
        if _Call.RELOAD in calls and self._reload():
            self._start_afresh()
        # The scheduler sleeps through a suspend, and would wait out a clock that was set back.
        elif abs(time.time() - time.monotonic() - self._clock_offset) > _CLOCK_JUMP:
            log.info("the clock jumped, or the machine slept; catching up")
            self._start_afresh()
        elif calls:
            self._cycle([name for name in self._runtime.config.sources if name in calls])

    def _start_afresh(self) -> None:
        self._clock_offset = time.time() - time.monotonic()
        self._scheduler.remove_all_jobs()
        self._calls.put(_Call.TICK)
        for name in self._runtime.config.sources:
            self._calls.put(name)

    def _cycle(self, called: list[str]) -> None:
        tally, sources = Tally(progress=self._progress), self._runtime.config.sources
        began = time.monotonic()
        try:
            now = time.time()
            due = [name for name, at in self._due_times(called, now).items() if at <= now]
            cycle.cycle(self._runtime, due, tally, eager=False)
            times = self._due_times(called, time.time())
            if self._interrupted:
                self._interrupted = False
                log.info("cycles run again")
                self._notifier.send("STATUS=Cycles run again")
        except (StoreError, OSError) as error:
            self._interrupted = True
            log.error("%s; trying again shortly", describe(error))
            self._notifier.send(f"STATUS={describe(error)}")
            times = {name: time.time() + min(TICK, sources[name].interval) for name in called}
        for name, at in times.items():
            # One that stays due, having put its poll off, must not make the daemon spin.
            self._call_at(name, max(at, time.time() + min(TICK, sources[name].interval) / 4))
        self._call_at(_Call.TICK, self._on_beat(time.time() + TICK, TICK))
        eventful = tally.new or tally.delivered or tally.votes or tally.failed
        level = logging.INFO if eventful else logging.DEBUG
        log.log(level, "%s in %.2f s", tally, time.monotonic() - began)
        if eventful:
            self._notifier.send(f"STATUS=Last news: {tally}")
        if not (tally.polled or eventful):
            self._runtime.rest()
        process.release_memory()

    def _progress(self, label: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
        return nullcontext(lambda steps: self._notifier.alive())

    def _due_times(self, names: Iterable[str], now: float) -> dict[str, float]:
        runtime, times = self._runtime, {}
        for name in names:
            interval = runtime.config.sources[name].interval
            channel = runtime.store.channels.get(runtime.channels["source"][name])
            at, beat = timing.next_poll(channel, interval, now), min(TICK, interval / 4)
            if at == channel.not_before:  # a host's wish to wait is never cut short
                at += beat / 2
            times[name] = now if at <= now - beat else self._on_beat(at, beat)
        return times

    def _on_beat(self, time: float, beat: float) -> float:
        """Round a time, so that what falls due at about the same time shares one cycle."""
        return self._started + math.floor((time - self._started) / beat + 0.5) * beat

    def _call_at(self, call: _Call | str, time: float) -> None:
        self._scheduler.add_job(
            self._calls.put,
            "date",
            args=[call],
            run_date=datetime.fromtimestamp(time, UTC),
            id=repr(call),
            replace_existing=True,
        )

    def _reload(self) -> bool:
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
            return False
        self._runtime = new
        old.close()
        self._announce("reloaded")
        return True

    def _announce(self, event: str) -> None:
        config = self._runtime.config
        for warning in config.warnings:
            log.warning("%s", warning)
        sizes = [(config.sources, "source"), (config.profiles, "profile"), (config.sinks, "sink")]
        status = f"{event}: {', '.join(count(len(named), noun) for named, noun in sizes)}"
        log.info("%s", status)
        self._notifier.send("READY=1", f"STATUS={status}")
