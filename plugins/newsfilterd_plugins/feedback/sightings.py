"""The cursor of folder feedback: where each message was last seen, in 17 bytes a copy."""

from binascii import b2a_base64
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from newsfilterd_plugins.mail.tree import Home

_DIGEST = 8
_ENTRY = 2 * _DIGEST + 1


class Sighting(Struct, frozen=True, array_like=True):
    folders: tuple[str, ...] = ()
    """One for each copy, in order of name."""
    starred: bool = False


class Shelf(Struct, frozen=True, array_like=True):
    """The contents of one folder."""

    stamp: str | None = None
    packed: str = ""

    def entries(self) -> Iterator[tuple[str, str, bool]]:
        """Yield the digest of each ref, the key of its message, and its star."""
        packed = self.packed
        for start in range(0, len(packed), _ENTRY):
            key, star = start + _DIGEST, start + _ENTRY - 1
            yield packed[start:key], packed[key:star], packed[star] == "*"


class Halfway(Struct, frozen=True, array_like=True):
    """A new copy, which turns out to be a move if the original goes soon."""

    before: Sighting
    home: Home | None
    until: float


class Sightings(Struct, omit_defaults=True):
    shelves: dict[str, Shelf] = {}
    gone: dict[str, Sighting] = {}
    """Messages that left the tree, so that one that returns is not taken for new."""
    homes: dict[str, Home] = {}
    """Where a message belongs, if that is not where it was delivered."""
    halfway: dict[str, Halfway] = {}

    def including(self, delivered: Mapping[str, str]) -> "Sightings":
        """Add packed entries to each shelf, but for messages that have been seen already."""
        seen = {key for shelf in self.shelves.values() for _, key, _ in shelf.entries()}
        seen.update(self.gone)
        shelves = dict(self.shelves)
        for name, packed in delivered.items():
            unseen = pack(entry for entry in Shelf(None, packed).entries() if entry[1] not in seen)
            shelves[name] = Shelf(None, shelves.get(name, Shelf()).packed + unseen)
        return replace(self, shelves=shelves)


def digest(text: str) -> str:
    hashed = blake2b(text.encode(errors="replace"), digest_size=_DIGEST * 3 // 4).digest()
    return b2a_base64(hashed, newline=False).decode()


def pack(entries: Iterable[tuple[str, str, bool]]) -> str:
    return "".join([ref + key + ("*" if starred else "-") for ref, key, starred in entries])


def differences(
    old: Mapping[str, Shelf], new: Mapping[str, Shelf]
) -> dict[str, tuple[Sighting | None, Sighting | None]]:
    """Return both sightings of each message that has moved, come, gone or changed its star."""
    touched: set[str] = set()
    for name in old.keys() | new.keys():
        was, now = old.get(name, Shelf()), new.get(name, Shelf())
        if was.packed != now.packed:
            touched.update(key for _, key, _ in set(was.entries()) ^ set(now.entries()))
    if not touched:
        return {}
    before, after = _sight(old, touched), _sight(new, touched)
    pairs = {key: (before.get(key), after.get(key)) for key in {**before, **after}}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def _sight(shelves: Mapping[str, Shelf], keys: set[str]) -> dict[str, Sighting]:
    seen: dict[str, Sighting] = {}
    nowhere = Sighting()
    for name in sorted(shelves):
        for _, key, starred in shelves[name].entries():
            if key in keys:
                so_far = seen.get(key, nowhere)
                seen[key] = Sighting((*so_far.folders, name), so_far.starred or starred)
    return seen
