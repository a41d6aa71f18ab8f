"""What one cycle did."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import TypeAlias

from newsfilterd.api import NewsfilterdError
from newsfilterd.registry import describe
from newsfilterd.runtime import Link
from newsfilterd.store import StoreError

log = logging.getLogger(__name__)

Progress: TypeAlias = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]
"""Takes a label and a number of steps, and gives a function to call as steps are done."""


def no_progress(label: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda steps: None)


@dataclass
class Tally:
    progress: Progress = no_progress
    votes: int = 0
    polled: int = 0
    new: int = 0
    backlog: int = 0
    sent: set[object] = field(default_factory=set)
    """Each notice, and each item with its profile: once, however many sinks took it."""
    failed: set[str] = field(default_factory=set)

    @property
    def delivered(self) -> int:
        return len(self.sent)

    def fail(self, link: Link, error: BaseException, prefix: str = "") -> str:
        """Log a plugin's failure and return it in words. The store's is raised instead."""
        if isinstance(error, StoreError):
            raise error
        problem = prefix + describe(error)
        unexpected = not isinstance(error, NewsfilterdError) and log.isEnabledFor(logging.DEBUG)
        log.error("%s: %s", link, problem, exc_info=error if unexpected else None)
        self.failed.add(str(link))
        return problem

    def __str__(self) -> str:
        backlog = f" ({self.backlog} older than the backlog)" if self.backlog else ""
        parts = [
            f"{count(self.polled, 'source')} polled",
            count(self.new, "new item") + backlog,
            f"{self.delivered} delivered",
        ]
        parts += [f"{count(self.votes, 'vote')} learned"] * bool(self.votes)
        parts += [f"{len(self.failed)} failed"] * bool(self.failed)
        return ", ".join(parts)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
