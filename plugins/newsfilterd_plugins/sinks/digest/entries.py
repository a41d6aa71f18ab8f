"""Turn deliveries, which come per item and profile, into one entry per story or thread."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from newsfilterd.api import Delivery


@dataclass(frozen=True, eq=False)
class Entry:
    deliveries: Sequence[Delivery]
    """All that this entry stands for."""
    shown: Sequence[Delivery]
    """One for each profile that a vote counts for. The first is the one on the page."""
    score: float

    @property
    def lead(self) -> Delivery:
        return self.shown[0]

    @property
    def section(self) -> tuple[str, str] | None:
        """The profile and the topic; None for a suggestion."""
        lead = self.lead
        return None if lead.kind == "suggestion" else (lead.profile, lead.topic or "")

    @property
    def messages(self) -> int:
        return len({delivery.item.id for delivery in self.deliveries if delivery.item.mail})

    @property
    def other_publishers(self) -> list[str]:
        names = (name for d in self.deliveries for name in (d.item.publisher, *d.also_in))
        return [name for name in dict.fromkeys(names) if name and name != self.lead.item.publisher]


def arrange(deliveries: Sequence[Delivery], profiles: Sequence[str]) -> list[Entry]:
    """Return entries by profile and topic, best first within each, and then the suggestions."""
    entries = sorted(map(_entry, _stories(deliveries)), key=lambda entry: -entry.score)
    profile_order = {name: place for place, name in enumerate(profiles)}
    best_first = {s: place for place, s in enumerate(dict.fromkeys(e.section for e in entries))}

    def place(entry: Entry) -> tuple[int, str, bool, int]:
        if entry.section is None:
            return len(profiles) + 1, "", False, 0
        profile, topic = entry.section
        rank = profile_order.get(profile, len(profiles))
        return rank, profile, bool(topic), best_first[entry.section]

    return sorted(entries, key=place)


def by_turns(entries: Sequence[Entry]) -> list[Entry]:
    """Order arranged entries so that each section's best come first: scores do not compare."""
    sections = (section for _, section in groupby(entries, lambda entry: entry.section))
    ranked = [pair for section in sections for pair in enumerate(section)]
    return [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]


def _entry(deliveries: Sequence[Delivery]) -> Entry:
    # A profile that only wondered about a story must not learn from a vote meant for another.
    chosen = [d for d in deliveries if d.kind == "item"] or deliveries
    scores: dict[str, float] = {}
    earliest: dict[str, Delivery] = {}
    for delivery in sorted(chosen, key=_thread_order):
        earliest.setdefault(delivery.profile, delivery)
        scores[delivery.profile] = max(delivery.score, scores.get(delivery.profile, delivery.score))
    shown = sorted(earliest.values(), key=lambda delivery: -scores[delivery.profile])
    return Entry(deliveries, shown, max(scores.values()))


def _thread_order(delivery: Delivery) -> tuple[bool, float]:
    item = delivery.item
    return bool(item.mail and item.mail.references), item.published or item.seen


def _stories(deliveries: Sequence[Delivery]) -> list[list[Delivery]]:
    """Join the deliveries that share a name, however indirectly."""
    parents: dict[Hashable, Hashable] = {}

    def root(name: Hashable) -> Hashable:
        while (parent := parents.setdefault(name, name)) != name:
            parents[name] = parents[parent]
            name = parents[name]
        return name

    for delivery in deliveries:
        for name in _names(delivery):
            parents[root(name)] = root(delivery.item.id)
    stories: dict[Hashable, list[Delivery]] = {}
    for delivery in deliveries:
        stories.setdefault(root(delivery.item.id), []).append(delivery)
    return list(stories.values())


def _names(delivery: Delivery) -> Iterator[Hashable]:
    if delivery.story:
        yield "story", delivery.story
    # Only on lists: some newsletters refer to one made-up message in every issue.
    if (mail := delivery.item.mail) and mail.list_id:
        yield from (("message", name) for name in (mail.message_id, *mail.references) if name)
