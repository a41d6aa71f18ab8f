"""What a digest and the reader of its replies leave for each other in the plugin's memory."""

import base64
import secrets
from collections.abc import Collection, Sequence

import msgspec
from msgspec import Struct

from newsfilterd.api import Memory
from newsfilterd_plugins.feedback.grammar import Verb

TOKEN_LENGTH = 16
"""Of a digest's token. The Message-IDs of its later parts add to it."""

KEPT_DIGESTS = 100
_KEPT_ENTRIES = 20_000
_KEPT_RECEIPTS = 200


class Numbered(Struct, frozen=True, array_like=True):
    """What a number in a digest stands for."""

    title: str
    targets: list[tuple[str, str]]
    """Item ids, each with its profile."""


class Counted(Struct, frozen=True, array_like=True):
    verb: Verb
    item_id: str
    title: str


class Receipt(Struct, frozen=True):
    """What came of one reply, for the next digest to confirm."""

    reply: str
    counted: list[Counted] = []
    problems: list[str] = []


class _Indexed(Struct, frozen=True, array_like=True):
    token: str
    time: float
    entries: int


def new_token() -> str:
    return base64.b32encode(secrets.token_bytes(TOKEN_LENGTH * 5 // 8)).decode().lower()


class Ledger:
    """Sending writes the numberings and reading the receipts, so the two may run at once."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def digests(self) -> dict[str, float]:
        """Return the tokens of the digests that can be answered, and when each was written."""
        return {digest.token: digest.time for digest in self._index()}

    def numbering(self, token: str) -> list[Numbered]:
        return msgspec.convert(self._memory.get(f"numbering:{token}") or [], list[Numbered])

    def record(self, token: str, time: float, numbering: Sequence[Numbered]) -> None:
        index = self._index()
        while len(index) >= KEPT_DIGESTS or sum(d.entries for d in index[:-1]) > _KEPT_ENTRIES:
            self._memory.put(f"numbering:{index.pop(0).token}", None)
        index.append(_Indexed(token, time, len(numbering)))
        self._memory.put("digests", msgspec.to_builtins(index))
        self._memory.put(f"numbering:{token}", msgspec.to_builtins(numbering))

    def forget(self, token: str) -> None:
        """Drop a digest that nobody got, so that it does not push out those that were read."""
        self._memory.put(f"numbering:{token}", None)
        others = [digest for digest in self._index() if digest.token != token]
        self._memory.put("digests", msgspec.to_builtins(others))

    def receipts(self, *, but: Collection[str] = ()) -> list[Receipt]:
        receipts = msgspec.convert(self._memory.get("receipts") or [], list[Receipt])
        return [receipt for receipt in receipts if receipt.reply not in but]

    def add_receipts(self, receipts: Sequence[Receipt]) -> None:
        """A reply that is read again, as after a crash, replaces its receipt."""
        kept = [*self.receipts(but={receipt.reply for receipt in receipts}), *receipts]
        self._memory.put("receipts", msgspec.to_builtins(kept[-_KEPT_RECEIPTS:]))

    def _index(self) -> list[_Indexed]:
        return msgspec.convert(self._memory.get("digests") or [], list[_Indexed])
