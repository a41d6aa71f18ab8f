"""Numbers and dates as the page shows them."""

from datetime import date


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{round(value, 1):g}"


def share(part: int, whole: int) -> str:
    if not whole:
        return "–"
    percent = 100 * part / whole
    if 0 < percent < 0.1:
        return "<0.1%"
    return ">99%" if 99 < percent < 100 else f"{number(percent)}%"


def day(value: date, year: bool = True) -> str:
    return f"{value.day} {value:%b}" + f" {value.year}" * year
