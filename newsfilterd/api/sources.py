"""Items, and the plugins that bring them. All times are Unix seconds."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

from msgspec import Struct

Cursor: TypeAlias = Any
"""Where a plugin left off, as JSON-like data. None on the first call."""


class Enclosure(Struct, frozen=True):
    url: str
    media_type: str = ""
    size: int | None = None


class Mail(Struct, frozen=True, kw_only=True):
    """What an item has besides when it is a mail. Message ids come without angle brackets."""

    message_id: str = ""
    references: tuple[str, ...] = ()
    """The messages it answers, the thread's first one first."""
    sender: str = ""
    """The bare address, in lower case."""
    list_id: str = ""
    has_html: bool = False
    involves_user: bool = False
    """It is a reply in a thread that the user wrote in: wanted, and never set aside."""
    location: str = ""
    """The source's own note on where the message lies, for `Triage.set_aside`."""
    raw: bytes = b""
    """The whole message. Empty once the store has let go of it."""


class Item(Struct, kw_only=True, omit_defaults=True):
    """One feed entry or mail. Every field is untrusted, and only `html` is markup."""

    keys: tuple[str, ...] = ()
    """What the item is known by, the most stable first.

    An item is new if its source has shown none of these before. A mail with the same first key
    is the same item in every source.
    """
    title: str = ""
    url: str | None = None
    """An absolute http(s) URL."""
    text: str = ""
    """Filled in from `html` when left empty."""
    html: str = ""
    """As the source gave it: pass it through `markup.sanitise` before showing it."""
    base_url: str | None = None
    """What relative links in `html` are relative to."""
    published: float | None = None
    author: str = ""
    publisher: str = ""
    """The feed's title, or the list or sender of a mail. Filled in when left empty."""
    language: str = ""
    categories: tuple[str, ...] = ()
    enclosures: tuple[Enclosure, ...] = ()
    comments_url: str | None = None
    mail: Mail | None = None

    id: str = ""
    """Set by the core, as are the two below: the id that commands take."""
    source: str = ""
    """The source's name in the config."""
    seen: float = 0.0
    """When the item was first seen."""


class Batch(Struct, frozen=True):
    """What one poll found. The items and the cursor are stored together or not at all."""

    items: Sequence[Item] = ()
    cursor: Cursor = None
    not_before: float | None = None
    """The daemon does not poll again before this, whatever the interval."""
    more: bool = False
    """Poll again at once: the source is handing over a lot, in parts."""
    warnings: Sequence[str] = ()
    """What was passed over, and why. Logged; the poll still counts as a success."""


@runtime_checkable
class Source(Protocol):
    def poll(self, cursor: Cursor) -> Batch:
        """Return what is there now. Items that were returned before do no harm."""


@runtime_checkable
class Enricher(Protocol):
    """A source that can fetch more about an item, at a cost worth paying only once."""

    def enrich(self, item: Item) -> Item:
        """Return a fuller copy of a new item. If this raises, the item goes on as it is."""


class Found(Struct, frozen=True):
    url: str
    title: str = ""


@runtime_checkable
class Finder(Protocol):
    """A source that can tell which feeds its address stands for, as `add` needs."""

    def find(self) -> Sequence[Found]:
        """Return the working feeds at, or named by, the source's URL, the main one first."""
