"""When digests are due, by the clock on the user's wall."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

_DAY = 24 * 3600
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_GROUPS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun"}
_TIME = re.compile(r"(\d\d?)(?:[:.]([0-5]\d)(?::00)?)? ?(am|pm)?")


@dataclass(frozen=True)
class Schedule:
    at: time
    weekdays: frozenset[int]
    timezone: tzinfo

    def day(self, moment: float) -> date:
        return datetime.fromtimestamp(moment, self.timezone).date()

    def latest(self, now: float) -> float:
        """Return the last time, up to `now`, for which a digest was set.

        A time that a night has twice means the first; one that it skips means an hour later.
        """
        days = (self.day(now) - timedelta(back) for back in range(15))
        times = (
            datetime.combine(day, self.at, self.timezone).timestamp()
            for day in days
            if day.weekday() in self.weekdays
        )
        return next(moment for moment in times if moment <= now)

    def owed(self, now: float, last: float | None, served: Collection[str]) -> bool:
        """Say whether a digest's time has passed since `last`, and today is not yet `served`."""
        latest = self.latest(now)
        if self.day(now).isoformat() in served:
            return False
        if last is None:
            return self.day(latest) == self.day(now)
        # A time far ahead was read from a wrong clock, and must not silence digests until then.
        return not latest <= last <= now + _DAY


def parse_time(text: str) -> time:
    if match := _TIME.fullmatch(text.strip().lower()):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if half and 1 <= hour <= 12:
            return time(hour % 12 + (12 if half == "pm" else 0), minute)
        if not half and hour < 24:
            return time(hour, minute)
    raise ValueError(f'`at` must be a time of day such as "07:00" or "6:30 pm", not {text!r}')


def parse_days(setting: Sequence[str] | str) -> frozenset[int]:
    """Read names and ranges of days. Monday is 0."""
    text = setting if isinstance(setting, str) else ",".join(setting)
    days: set[int] = set()
    for part in re.split(r"[,\s]+", re.sub(r"\s*[-–]\s*", "-", text.strip().lower())):
        start, dash, end = _GROUPS.get(part, part).partition("-")
        first, last = _weekday(start), _weekday(end if dash else start)
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return frozenset(days)


def _weekday(name: str) -> int:
    for number, weekday in enumerate(_WEEKDAYS):
        if len(name) >= 2 and weekday.startswith(name):
            return number
    raise ValueError(f'`days` takes names of days such as ["mon-fri", "sun"], not {name!r}')
