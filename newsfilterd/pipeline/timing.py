"""When to try again."""

from newsfilterd.api import Gone, Unavailable
from newsfilterd.store.channels import Channel

MINUTE = 60
HOUR = 3600
DAY = 86400

LONGEST_WAIT = 2 * DAY


def is_due(not_before: float | None, now: float) -> bool:
    """No wait is set for longer than `LONGEST_WAIT`, so a longer one means the clock went back."""
    return not_before is None or not 0 < not_before - now <= LONGEST_WAIT


def next_poll(source: Channel, interval: float, now: float) -> float:
    """Return when a source is due, or 0 for at once.

    One failure is tried again soon: a machine that has just woken often has no network yet.
    """
    last = source.last_attempt
    if last is not None and last > now:  # the clock went back
        return 0.0
    wait = min(interval, MINUTE) if source.failures == 1 else interval
    due = 0.0 if last is None else last + wait
    return due if is_due(source.not_before, now) else max(due, source.not_before or due)


def bounded(time: float | None, now: float) -> float | None:
    return time and min(float(time), now + LONGEST_WAIT)


def retry_time(
    error: BaseException | None, failures: int, now: float, step: float, longest: float
) -> float:
    """Back off by doubling. `failures` counts the earlier ones, and the first costs no wait."""
    if isinstance(error, Gone):
        return now + DAY
    asked = bounded(error.retry_at, now) if isinstance(error, Unavailable) else None
    return asked or now + min(step * (2.0 ** min(failures, 30) - 1), longest)
