"""Sums the counts into as many bars as a phone can show."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo

from newsfilterd.report.wording import day
from newsfilterd.store.statistics import SLOT, Counts

_MOST_BARS = 53
_LENGTHS = (1, 7, 28, 91, 364)


@dataclass
class Period:
    first: date
    last: date
    counts: Counts

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        if self.days == 1:
            return day(self.last)
        return f"{day(self.first, self.first.year != self.last.year)} – {day(self.last)}"


def periods(by_slot: Mapping[int, Counts], today: date, zone: tzinfo) -> list[Period]:
    """From the first item's day until today. Only the first period may be shorter."""
    if not by_slot:
        return []

    def age(slot: int) -> int:
        return (today - datetime.fromtimestamp(slot * SLOT, zone).date()).days

    oldest = age(min(by_slot))
    length = next(days for days in _LENGTHS if oldest < days * _MOST_BARS)
    spans = [
        Period(today - timedelta(min(end + length - 1, oldest)), today - timedelta(end), Counts())
        for end in range(0, oldest + 1, length)
    ]
    for slot, counts in by_slot.items():
        spans[age(slot) // length].counts += counts
    return spans[::-1]
