"""Simulated users: what they want, and which of their verdicts they give."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from newsfilterd.api import UNWANTED, ConfigError, Document
from newsfilterd.evaluation.tasks import Tasks, Topic


@dataclass(frozen=True, kw_only=True)
class User:
    """By default a TREC assessor, who judges every delivery at once."""

    judged: float | None = None
    """The fraction judged. None means all, or none for a classifier that `teaches_itself`."""
    delay: int = 0
    """How many items go by before a judgement arrives."""
    likes_only: bool = False
    seeds: int | None = None
    """Start from only this many of each topic's seeds, the last ones."""
    drop_interest: bool = False
    """Also want another topic, until half way."""

    def judges(self, profile: str, id: str, label: str) -> bool:
        """The same for an item whatever the classifier, the batch size and the other items."""
        if self.likes_only and label == UNWANTED:
            return False
        if self.judged is None:
            return True
        draw = hashlib.blake2b(f"{profile}\n{id}".encode(), digest_size=4).digest()
        return int.from_bytes(draw) < self.judged * 2**32

    def seeded(self, topic: Topic) -> Topic:
        return (
            topic
            if self.seeds is None
            else replace(topic, seeds=topic.seeds[::-1][: self.seeds][::-1])
        )


@dataclass(frozen=True)
class Dropped:
    """A second interest, which the user has lost."""

    name: str
    unwanted: frozenset[str]
    """Its items from then on."""


def with_passing_interest(tasks: Tasks, topic: Topic, user: User) -> tuple[Topic, Dropped]:
    """Add to a topic, for the first half of the replay, the next one that overlaps it least."""
    index = tasks.topics.index(topic)
    others = [*tasks.topics[index + 1 :], *tasks.topics[:index]]
    if not others:
        raise ConfigError("--drop-interest needs a task file with at least two topics")
    other = min(others, key=lambda other: len(other.relevant & topic.relevant))
    early = other.relevant & _ids(tasks.documents[: (tasks.start + len(tasks.documents)) // 2])
    seeds = dict.fromkeys([*user.seeded(topic).seeds, *user.seeded(other).seeds])
    return (
        replace(topic, seeds=list(seeds), relevant=topic.relevant | early),
        Dropped(other.name, other.relevant - early - topic.relevant),
    )


def _ids(documents: Sequence[Document]) -> set[str]:
    return {document.id for document in documents}
