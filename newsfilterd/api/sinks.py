"""Deliveries, and the plugins that make them."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias, runtime_checkable

from msgspec import Struct

from newsfilterd.api.sources import Item


class Delivery(Struct, frozen=True, kw_only=True):
    token: str
    """This delivery's identity: 26 unguessable characters of a-z and 2-7, the same on a retry."""
    item: Item
    kind: Literal["item", "suggestion", "notice"] = "item"
    """A notice is newsfilterd's own word to the user: a title and text, for no profile."""
    profile: str = ""
    topic: str | None = None
    score: float = 0.0
    reason: str = ""
    """One line on why the user gets this."""
    story: str = ""
    """The same for items that are one article in several feeds."""
    also_in: tuple[str, ...] = ()
    """Other publishers that carried the same story."""
    retry: bool = False
    """An earlier attempt may have arrived: look before sending again, where that can be done."""


class Sent(Struct, frozen=True):
    """It has arrived, and would survive a power cut."""


class Retry(Struct, frozen=True):
    """Keep it and offer it again: at `at`, or else with back-off.

    Without a `problem` it is simply not its turn yet, and nothing is reported.
    """

    problem: str = ""
    at: float | None = None


class Refused(Struct, frozen=True):
    """This delivery can never be made. It is reported, and not offered again."""

    problem: str


Outcome: TypeAlias = Sent | Retry | Refused


@runtime_checkable
class Sink(Protocol):
    def deliver(self, deliveries: Sequence[Delivery]) -> Sequence[Outcome]:
        """Return one outcome for each, in order. Raising means `Retry` for all of them."""


@runtime_checkable
class ScheduledSink(Sink, Protocol):
    """A sink that gets all that is waiting in one call when it is due, even if that is nothing.

    Its items come without `html` and `Mail.raw`, and with only the start of their text.
    """

    def due(self, now: float, last_sent: float | None) -> bool:
        """`last_sent` is when `deliver` last ended without raising or naming a problem to retry."""

    def preview(self, deliveries: Sequence[Delivery]) -> str:
        """Return as HTML what `deliver` would send, and change nothing."""


@runtime_checkable
class Triage(Protocol):
    """A source that moves rejected mail out of the user's way."""

    def set_aside(self, deliveries: Sequence[Delivery]) -> Sequence[Outcome]:
        """Like `Sink.deliver`, for new mail that every profile reading the source rejected."""
