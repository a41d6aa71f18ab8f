"""Dates as feeds spell them."""

import calendar
import re
from contextlib import suppress
from datetime import UTC, datetime

_EARLIEST = 2 * 86400  # 1 January 1970, in any zone, stands for "unknown"
_LEEWAY = 2 * 86400
_MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec"
_MAIL_DATE = re.compile(
    r"(?ai)(?:[a-z]+,?\s+)?(\d\d?)\s+([a-z]{3})[a-z]*\s+(\d{4}|\d\d)\s+(\d\d?):(\d\d)(?::(\d\d))?"
    r"\s*(?:(?:GMT|UTC)?([+-])(\d\d):?(\d\d)|([a-z]*))"
)
# feedparser takes most of these for UTC. Names with several meanings, such as IST, are left out.
_ZONES_BY_HOUR = {
    -8: "PST", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT", -3: "BRT",
    0: "Z UT UTC GMT WET", 1: "WEST BST CET MEZ", 2: "CEST MESZ EET", 3: "EEST MSK",
    8: "HKT SGT AWST", 9: "JST KST", 10: "AEST", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_ZONES = {name: hour for hour, names in _ZONES_BY_HOUR.items() for name in names.split()} | {"": 0}


def instant(date: str) -> float | None:
    date = date.strip()[:100]
    if not date:
        return None
    with suppress(ValueError, KeyError, OverflowError):
        return _usual(date)
    from feedparser.datetimes import _parse_date

    with suppress(ValueError, IndexError, OverflowError):
        if parts := _parse_date(date.replace("/", "-") if date[4:5] == "/" else date):
            return float(calendar.timegm(parts))
    return None


def is_plausible(time: float, now: float) -> bool:
    return _EARLIEST < time < now + _LEEWAY


def _usual(date: str) -> float:
    match = _MAIL_DATE.fullmatch(date)
    if match is None:
        time = datetime.fromisoformat(date).replace(microsecond=0)
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    day, month, year, hour, minute, second, sign, hours, minutes, zone = match.groups()
    century = 0 if len(year) == 4 else 2000 if int(year) < 90 else 1900
    months, misaligned = divmod(_MONTHS.index(month.lower()), 3)
    if misaligned:
        raise ValueError
    clock = int(hour), int(minute), int(second or 0)
    time = datetime(century + int(year), months + 1, int(day), *clock, tzinfo=UTC)
    east = int(sign + hours) * 60 + int(sign + minutes) if sign else _ZONES[zone.upper()] * 60
    return time.timestamp() - east * 60
