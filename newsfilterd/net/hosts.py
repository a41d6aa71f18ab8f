"""Politeness: few requests to a host at once, and none while it has asked for a pause."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from newsfilterd.api import Postponed, Unavailable

PER_HOST = 6
USUAL_PAUSE = 5 * 60
LONGEST_PAUSE = 24 * 3600


class Silent(Unavailable):
    """The host let the time run out without a word."""


@dataclass
class _Host:
    slots: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(PER_HOST))
    users: int = 0
    silences: int = 0
    dead_until: float = -math.inf


class Hosts:
    def __init__(self, now: Callable[[], float], holds: Mapping[str, float]) -> None:
        self._now = now
        self._holds = dict(holds)
        self._busy: dict[str, _Host] = {}
        self._lock = threading.Lock()

    def holds(self) -> dict[str, float]:
        now = self._now()
        with self._lock:
            # The cap is applied again in case the clock was set back.
            self._holds = {
                host: min(until, now + LONGEST_PAUSE)
                for host, until in self._holds.items()
                if until > now
            }
            return dict(self._holds)

    def keep(self, holds: Mapping[str, float]) -> None:
        with self._lock:
            self._holds = {**holds, **self._holds}

    def hold(self, host: str, headers: Mapping[str, str]) -> Unavailable:
        """Note a wish for a pause, and return the error that tells of it."""
        now = self._now()
        pause = min(max(_pause(headers, now), 0), LONGEST_PAUSE)
        with self._lock:
            until = self._holds[host] = max(now + pause, self._holds.get(host, 0))
        return Unavailable(f"{host} asks for a pause of {_spoken(pause)}; it will get one", until)

    @contextmanager
    def turn(self, name: str, timeout: float) -> Iterator[None]:
        with self._lock:
            host = self._busy.get(name) or self._busy.setdefault(name, _Host())
            host.users += 1
        try:
            with host.slots:
                self._admit(name, host)
                try:
                    yield
                except Silent:
                    # One full set of hanging requests may be the fault of those pages alone.
                    host.silences += 1
                    if host.silences > PER_HOST:
                        host.dead_until = time.monotonic() + timeout
                    raise
                host.silences, host.dead_until = 0, -math.inf
        finally:
            with self._lock:
                host.users -= 1
                if not host.users:
                    del self._busy[name]

    def _admit(self, name: str, host: _Host) -> None:
        if name in self._holds and (until := self.holds().get(name)):
            wait = _spoken(until - self._now())
            raise Postponed(f"{name} asked for a pause, which ends in {wait}", until)
        if time.monotonic() < host.dead_until:
            raise Unavailable(f"{name} is not answering; it will be tried again later")


def _pause(headers: Mapping[str, str], now: float) -> float:
    wish = headers.get("retry-after", "")
    try:
        seconds = float(wish)
    except ValueError:
        until = _instant(wish)
        # Measured by the server's own clock, which may differ from ours.
        return USUAL_PAUSE if until is None else until - (_instant(headers.get("date", "")) or now)
    return USUAL_PAUSE if math.isnan(seconds) else seconds


def _instant(date: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def _spoken(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 120 else f"{round(seconds / 60)} min"
