"""Lays out stacked bars. Positions are percentages, so a chart fits any width."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from newsfilterd.report import wording
from newsfilterd.report.periods import Period

_FEWEST_PLACES = 7  # or one day's bar would fill the chart
_MOST_LABELS = 4


@dataclass(frozen=True)
class Piece:
    series: str
    top: float
    height: float


@dataclass(frozen=True)
class Bar:
    left: float
    width: float
    pieces: list[Piece]
    description: str
    label: str


@dataclass(frozen=True)
class Chart:
    title: str
    explanation: str
    legend: dict[str, str]
    """The name of each series, by its CSS class, from the bottom up."""
    ticks: dict[float, str]
    bars: list[Bar]
    nothing: str
    """Said in place of a chart that has no bars."""


def draw(periods: Sequence[Period]) -> list[Chart]:
    length = periods[-1].days
    unit = {1: "day", 7: "week"}.get(length, f"{length} days")
    return [
        _chart(
            periods,
            "Volume",
            "New items a day" + ("." if length == 1 else f", averaged over each {unit}."),
            {"chosen": "Delivered", "rest": "Filtered out"},
            lambda p: (p.counts.delivered, p.counts.new - p.counts.delivered),
            lambda p: p.days,
        ),
        _chart(
            periods,
            "Share delivered",
            f"Of each {unit}’s new items. Suggestions are rejects, offered to learn from.",
            {"chosen": "Chosen by the filter", "suggested": "Suggested"},
            lambda p: (p.counts.chosen, p.counts.suggested),
            lambda p: p.counts.new / 100,
            suffix="%",
            nothing="Nothing has been delivered yet.",
        ),
        _chart(
            periods,
            "Share liked",
            f"Of each {unit}’s delivered items. The rest got no vote.",
            {"liked": "More like this", "disliked": "Less like this"},
            lambda p: (p.counts.liked, p.counts.disliked),
            lambda p: p.counts.delivered / 100,
            suffix="%",
            nothing="No votes yet. Move an item to More or Less, or reply to a digest.",
        ),
    ]


def _chart(
    periods: Sequence[Period],
    title: str,
    explanation: str,
    legend: dict[str, str],
    counts: Callable[[Period], Sequence[int]],
    divisor: Callable[[Period], float],
    suffix: str = "",
    nothing: str = "",
) -> Chart:
    stacks = [[count and count / divisor(p) for count in counts(p)] for p in periods]
    highest = max(map(sum, stacks))
    if not highest:
        return Chart(title, explanation, legend, {}, [], nothing)
    values = _ticks(highest)
    ticks = {100 - 100 * v / values[-1]: f"{round(v, 9):,g}{suffix}" for v in values}

    width = 100 / max(len(periods), _FEWEST_PLACES)
    label_every = math.ceil(max(len(periods), _FEWEST_PLACES) / _MOST_LABELS)
    with_years = (periods[-1].last - periods[0].first).days > 366
    bars = []
    for index, (period, stack) in enumerate(zip(periods, stacks, strict=True)):
        top, pieces, figures = 100.0, [], []
        for (series, name), value in zip(legend.items(), stack, strict=True):
            height = 100 * value / values[-1]
            top -= height
            pieces += [Piece(series, top, height)] * bool(value)
            figures.append(f"{name}: {wording.number(value)}{suffix}")
        label = "" if index % label_every else wording.day(period.first, with_years)
        bars.append(Bar(index * width, width, pieces, "\n".join([str(period), *figures]), label))
    return Chart(title, explanation, legend, ticks, bars, nothing)


def _ticks(highest: float) -> list[float]:
    """Round values from zero to `highest` or just above."""
    highest *= 1 - 1e-9  # shares that add up to 100 may do so with a rounding error
    power: float = 10 ** math.floor(math.log10(highest / 5))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= highest)
    return [step * index for index in range(math.ceil(highest / step) + 1)]
