"""List a tree's folders, and download the headers only of what is new in them."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from newsfilterd_plugins.feedback.sightings import Shelf, digest, pack
from newsfilterd_plugins.mail.archives import hides_archiving, lately_filed
from newsfilterd_plugins.mail.mailbox import Folder, Ref
from newsfilterd_plugins.mail.marks import ORIGIN_HEADERS, Headers, token_of
from newsfilterd_plugins.mail.own import OWN_HEADERS
from newsfilterd_plugins.mail.tree import Tree

_HEADERS = sorted({*ORIGIN_HEADERS, *OWN_HEADERS, "date", "from", "subject"})


class Disturbed(Exception):
    """A message was moved while it was being read."""


class Survey:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._mailbox = tree.mailbox
        self._shelves: dict[str, Shelf] = {}
        self._folders: dict[str, Folder] = {}
        self._copies: dict[str, dict[str, Ref]] = {}
        """For each shelf that was listed, the ref of each key."""
        self._headers: dict[str, Headers] = {}

    def take(self, known: Mapping[str, Shelf]) -> dict[str, Shelf]:
        tree = self._tree
        self._folders = {
            tree.name(folder): folder for folder in tree.grow() if folder in tree.places
        }
        self._shelves = {name: self._list(name, known.get(name, Shelf())) for name in self._folders}
        return self._shelves

    def headers(self, keys: Collection[str]) -> Mapping[str, Headers]:
        """Return the headers of at least these messages."""
        missing = {key for key in keys if key not in self._headers}
        for name in self._folders:
            if missing and any(key in missing for _, key, _ in self._shelves[name].entries()):
                if name not in self._copies:
                    self._list(name, Shelf(None, self._shelves[name].packed))
                self._read(name, [ref for key, ref in self._copies[name].items() if key in missing])
                missing -= self._headers.keys()
        if missing:
            raise Disturbed
        return self._headers

    @cached_property
    def archived(self) -> set[str]:
        """Which of the messages that `headers` has returned also lie outside the tree's places."""
        found = lately_filed(self._mailbox, self._tree.places, self._headers.values(), _HEADERS)
        return self._headers.keys() & map(_key, found)

    @cached_property
    def hides_archiving(self) -> bool:
        return hides_archiving(self._mailbox)

    def fetch(self, key: str) -> tuple[str, bytes | None]:
        """Return the folder and the bytes of a message that `headers` has returned."""
        for name, copies in self._copies.items():
            if key in copies and name in self._folders:
                for _, raw in list(self._mailbox.fetch(self._folders[name], [copies[key]])):
                    return "/".join(self._folders[name]), raw
        raise Disturbed

    def _list(self, name: str, shelf: Shelf) -> Shelf:
        listing = self._mailbox.scan(self._folders[name], shelf.stamp)
        if listing is None:
            return shelf
        known = {short: key for short, key, _ in shelf.entries()}
        shorts = {ref: digest(ref) for ref in listing.starred}
        keys = {ref: known[short] for ref, short in shorts.items() if short in known}
        keys |= self._read(name, [ref for ref in shorts if ref not in keys])
        self._copies[name] = {key: ref for ref, key in keys.items()}
        entries = ((shorts[r], keys[r], star) for r, star in listing.starred.items() if r in keys)
        return Shelf(listing.stamp if len(keys) == len(shorts) else None, pack(entries))

    def _read(self, name: str, refs: Sequence[Ref]) -> dict[Ref, str]:
        found = self._mailbox.headers(self._folders[name], refs, _HEADERS) if refs else {}
        keys = {ref: _key(headers) for ref, headers in found.items()}
        self._headers.update((keys[ref], headers) for ref, headers in found.items())
        return keys


def _key(headers: Headers) -> str:
    """Return what all copies of a message have in common."""
    if token := token_of(headers):
        return digest(token)
    names = ("message-id", "date") if headers.get("message-id") else ("from", "date", "subject")
    return digest("\n".join("".join(headers.get(name, "").split()) for name in names))
