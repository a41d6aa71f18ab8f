"""Votes, and the plugins that read them."""

from collections.abc import Sequence
from typing import Literal, Protocol, runtime_checkable

from msgspec import Struct

from newsfilterd.api.sources import Cursor, Item


class Vote(Struct, frozen=True, kw_only=True):
    kind: Literal["more", "less", "undo", "topic"]
    item_id: str = ""
    item: Item | None = None
    """The item itself, for when the store may not know it: a mail of the user's own, say.

    Without an `item_id`, its `keys` give the id.
    """
    profile: str | None = None
    """None: the profiles that accepted the item; for `more`, failing that, its best scorer."""
    topic: str | None = None
    """For the kind `topic`: where the item belongs."""
    deliver: bool = False
    """For the kind `more`: also deliver the item if it was rejected."""


class Votes(Struct, frozen=True):
    """What one reading found. The votes and the cursor are stored together or not at all."""

    votes: Sequence[Vote] = ()
    cursor: Cursor = None


@runtime_checkable
class Feedback(Protocol):
    """A role for a source or sink as much as for a plugin of its own."""

    def read(self, cursor: Cursor) -> Votes:
        """Return the votes cast since `cursor`, oldest first. Called about once a minute."""
