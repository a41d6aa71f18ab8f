"""One interface over an IMAP account and a Maildir++ tree.

It has no way to delete a message or to change a flag. Every method may be called from any
thread, and raises `NewsfilterdError` when the mailbox cannot be reached.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, Protocol, TypeAlias

from msgspec import Struct

from newsfilterd.api import NewsfilterdError, Refused, Retry

Folder: TypeAlias = tuple[str, ...]
"""A path such as `("News", "linux")`, without the server's prefix and delimiter."""

INBOX: Folder = ("INBOX",)

Ref: TypeAlias = str
"""A message's handle within its folder. It outlasts flag changes, and is never used for another
message there: when a server renumbers a folder, all of its refs are new."""

Appended: TypeAlias = Ref | Retry | Refused
"""The ref of a stored message is empty if the server does not tell it."""

Use: TypeAlias = Literal["sent", "mirror"]
"""A mirror shows mail that lies in other folders, as Gmail's All Mail does."""

_SENT_NAMES = ("sent", "sent items", "sent messages", "sent mail", "sent-mail")
_MIRROR_MARKS = {b"\\all", b"\\flagged", b"\\important"}
GMAIL_NAMES = frozenset({"[gmail]", "[google mail]"})
"""Gmail's own folders lie under one of these, whatever the language."""
_MIRROR_NAMES = {"all mail", *GMAIL_NAMES}


class MissingFolder(NewsfilterdError):
    """Raised by every method that reads a folder which does not exist."""


class Listing(Struct, frozen=True):
    stamp: str
    """Pass it to the next `scan`."""
    starred: Mapping[Ref, bool]
    """Every message that is not marked as deleted, oldest first, and whether it has a star."""


class Outgoing(Struct, frozen=True):
    raw: bytes
    """With either line ending; the mailbox stores the one that it needs."""
    date: float


class Mailbox(Protocol):
    key: str
    """Says which mailbox this is, the same for every name that the config gives it."""

    def locate(self, name: str) -> Folder:
        """Return the folder meant by a name from the config, such as `Lists/lkml`."""

    def child(self, parent: Folder, name: str) -> Folder:
        """Return the path of a subfolder, its name cleaned of what this mailbox forbids."""

    def folders(self, root: Folder = ()) -> Sequence[Folder]:
        """Return the folders that exist at or under `root`, and can hold mail."""

    def marked(self, use: Use) -> Sequence[Folder]:
        """Return the folders that have this use, by the server's word first, then by name."""

    def create(self, folder: Folder) -> None:
        """Create and subscribe a folder, unless it exists."""

    def scan(self, folder: Folder, stamp: str | None = None) -> Listing | None:
        """List a folder; return None if it surely has not changed since `stamp`."""

    def since(self, folder: Folder, time: float) -> Sequence[Ref]:
        """Return at least the messages that arrived after `time`, oldest first."""

    def headers(
        self, folder: Folder, refs: Sequence[Ref], names: Sequence[str]
    ) -> Mapping[Ref, Mapping[str, str]]:
        """Return these header fields, unfolded but not decoded, under lower-case names.

        Messages that are gone, or cannot be read just now, are left out, here and in `fetch`.
        """

    def fetch(self, folder: Folder, refs: Sequence[Ref]) -> Iterator[tuple[Ref, bytes | None]]:
        """Yield whole messages, in bounded memory; None for one past the size limit."""

    def append(self, folder: Folder, messages: Sequence[Outgoing]) -> Sequence[Appended]:
        """Store messages as unread. If this raises, any number of them may have been stored."""

    def move(self, folder: Folder, refs: Sequence[Ref], target: Folder) -> None:
        """Move messages. Whenever this is cut short, each is in one folder or in both."""


def with_use(use: Use, marks: Mapping[Folder, Collection[bytes]]) -> list[Folder]:
    """Pick from folders with their special-use marks, which are in lower case."""
    if use == "mirror":
        return [
            folder
            for folder, own in marks.items()
            if _MIRROR_MARKS.intersection(own) or _MIRROR_NAMES.intersection(map(str.lower, folder))
        ]
    # Each mail client may keep one of its own. Deeper down lie archives and other people's.
    marked = [folder for folder, own in marks.items() if b"\\sent" in own]
    named = [f for f in marks if f[-1].lower() in _SENT_NAMES and f not in marked]
    top = min(map(len, marked + named), default=0)
    return marked + [folder for folder in named if len(folder) == top]


def clean_name(name: str, delimiter: str = "/") -> str:
    """Make a name that any server takes for one level, so that a synced Maildir agrees with it."""
    forbidden = '/.\\*%"' + delimiter
    return (
        "".join(c if c.isprintable() and c not in forbidden else "_" for c in name.strip()) or "_"
    )
