"""What the core hands a plugin when it builds it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from newsfilterd.api.http import Http
from newsfilterd.api.options import Account
from newsfilterd.api.sinks import Delivery

T = TypeVar("T")


class ProfileInfo(Struct, frozen=True):
    name: str
    topics: tuple[str, ...] = ()
    renamed_from: str | None = None
    sinks: tuple[str, ...] = ()
    """The names of the sinks that it delivers to."""


class Trouble(Struct, frozen=True):
    """A source that has stopped working."""

    source: str
    problem: str
    since: float


class Memory(Protocol):
    """A plugin's own notes, as JSON-like data. A write is on disk when it returns."""

    def get(self, key: str) -> Any:
        """Return None for an unknown key."""

    def put(self, key: str, value: Any) -> None:
        """None removes the key."""


class History(Protocol):
    """What the core remembers, read-only."""

    def knows(self, item_id: str) -> bool: ...

    def delivered(self, token: str) -> tuple[str, str] | None:
        """Return the item id and the profile of the delivery with this token."""

    def count_rejected(self, profiles: Sequence[str], since: float) -> int:
        """Count the items that these profiles decided on since then, and none accepted."""

    def closest_rejects(
        self, profiles: Sequence[str], since: float, limit: int
    ) -> Sequence[Delivery]:
        """Return the best of those as suggestions, best first. They have no token."""

    def troubles(self) -> Sequence[Trouble]: ...


class Share(Protocol):
    def __call__(self, key: Hashable, build: Callable[[], T]) -> T:
        """Return the one object that all plugins get for `key`, such as a connection.

        If it has `close()`, that is called when the config is reloaded or the program ends.
        """


@dataclass(frozen=True, kw_only=True)
class Context:
    """`memory` and `history` are for a plugin's roles; neither its factory nor `check` has them."""

    http: Http
    accounts: Mapping[str, Account]
    profiles: Mapping[str, ProfileInfo]
    timezone: tzinfo
    now: Callable[[], float]
    """The clock, in Unix seconds."""
    directory: Path
    """The folder of the config file."""
    backlog: float
    """For a source: a first poll need not bring items older than this many seconds (or `inf`)."""
    memory: Memory
    history: History
    share: Share
