"""Short notes on many messages, for a cursor or a plugin's memory."""

import binascii
import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from newsfilterd_plugins.mail.mailbox import Folder, Mailbox, Ref

FINGERPRINT_HEADERS = ("message-id", "date", "from", "subject", "list-id")
_HEADERS_AT_ONCE = 2000


def pack(lines: Iterable[str]) -> str:
    """Compress lines into one string, which costs next to nothing until it is unpacked."""
    packed = zlib.compress("\n".join(sorted(lines)).encode(), 3)
    return binascii.b2a_base64(packed, newline=False).decode()


def unpack(packed: str | None) -> list[str]:
    text = zlib.decompress(binascii.a2b_base64(packed)).decode() if packed else ""
    return text.split("\n") if text else []


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def fingerprint(headers: Mapping[str, str]) -> str:
    """Know a message again without downloading it, in any folder and under any ref."""
    fields = "\0".join([headers.get(name, "") for name in FINGERPRINT_HEADERS])
    return short_hash("".join(fields.split()))


def each_header(
    mailbox: Mailbox, folder: Folder, refs: Sequence[Ref], names: Sequence[str]
) -> Iterator[tuple[Ref, Mapping[str, str]]]:
    """Like `Mailbox.headers`, in bounded memory."""
    for start in range(0, len(refs), _HEADERS_AT_ONCE):
        yield from mailbox.headers(folder, refs[start : start + _HEADERS_AT_ONCE], names).items()
