"""Sorts the sources by whether they earn their place."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime

from newsfilterd.runtime import Runtime
from newsfilterd.store.statistics import Counts, SourceFacts

_DAY = 86400
_TRIAL_ITEMS, _TRIAL_DAYS = 30, 14
_FEWEST_DISLIKES = 3
# High, because a source is worth its few good items: the filter removes the rest.
_DISLIKES_PER_LIKE = 10
_SILENT_DAYS = 30

_GROUPS = {
    "earning": (
        "Earning their place",
        "You liked their items, or the filter keeps choosing them. "
        "The bar shows what was delivered, and the part that you liked.",
    ),
    "noise": (
        "Mostly noise",
        f"Nothing chosen or liked in {_TRIAL_ITEMS} items or more, or hardly a vote but dislikes. "
        "The bar shows what was new, and the part that you disliked.",
    ),
    "silent": (
        "Failing or silent",
        f"Their last poll failed, or nothing has come for {_SILENT_DAYS} days.",
    ),
    "open": ("Too early to tell", "Too few items, days or votes so far."),
}


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    counts: Counts
    last_item: date | None
    is_failing: bool

    @property
    def liked(self) -> int:
        return self.counts.liked + self.counts.rescued


@dataclass(frozen=True)
class Group:
    kind: str
    title: str
    explanation: str
    rows: list[Row]


def rank(
    runtime: Runtime,
    facts: Mapping[int, SourceFacts],
    counts: Mapping[int, Counts],
    profile: str | None,
) -> list[Group]:
    config = runtime.config
    groups = {kind: Group(kind, *words, []) for kind, words in _GROUPS.items()}
    for name, channel in runtime.channels["source"].items():
        known = facts.get(channel)
        if not known or not known.was_polled:
            continue
        if profile is not None and name not in config.profiles[profile].sources:
            continue
        source, last = config.sources[name], known.last_item
        row = Row(
            name,
            # A mail folder's publisher is only whoever wrote last.
            source.title or ("" if source.plugin.private else known.publisher) or name,
            counts.get(channel, Counts()),
            None if last is None else datetime.fromtimestamp(last, config.timezone).date(),
            known.is_failing,
        )
        is_quiet = last is None or runtime.now() - last > _SILENT_DAYS * _DAY
        is_silent = known.is_failing or (is_quiet and not row.liked)
        age = 0 if known.first_item is None else runtime.now() - known.first_item
        groups["silent" if is_silent else _verdict(row, age)].rows.append(row)

    groups["earning"].rows.sort(key=lambda r: (-r.liked, -r.counts.chosen, r.counts.new))
    groups["noise"].rows.sort(key=lambda r: (r.liked - r.counts.disliked, -r.counts.new))
    groups["silent"].rows.sort(key=lambda r: (not r.is_failing, -r.liked, -r.counts.new))
    groups["open"].rows.sort(key=lambda r: -r.counts.new)
    return [group for group in groups.values() if group.rows]


def _verdict(row: Row, age: float) -> str:
    counts = row.counts
    if counts.disliked >= max(_FEWEST_DISLIKES, _DISLIKES_PER_LIKE * row.liked):
        return "noise"
    if row.liked or counts.chosen > max(1, 2 * counts.disliked):
        return "earning"
    had_its_chance = counts.new >= _TRIAL_ITEMS and age >= _TRIAL_DAYS * _DAY
    return "noise" if had_its_chance and not counts.chosen else "open"
