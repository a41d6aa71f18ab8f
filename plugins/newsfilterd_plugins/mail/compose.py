"""Write mail that is 7-bit safe, has short lines, and keeps untrusted text as text.

The standard library's generator takes over a millisecond a message, most of it in parsing the
headers that it was just given. Every message here has the same shape, so it is written directly.
"""

import re
from binascii import b2a_base64, b2a_qp
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, tzinfo
from email.utils import format_datetime
from itertools import groupby

_WIDTH = 76
_ENCODED_BYTES = 39  # 64 characters once encoded, which fit on a line after "Subject: "
_BOUNDARY = "=_newsfilterd"  # quoted-printable text cannot hold "=_"

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BODY_CONTROLS = bytes({*range(32), 127} - {9, 10})
_PLAIN = re.compile(r"(?!.*=\?)[!-~]{1,66}+(?: [!-~]{1,66}+)*+").fullmatch
_ATOM = re.compile(r"(?!.*=\?)[\w!#$%&'*+/=?^`{|}~-]{1,66}", re.ASCII).fullmatch
_QUOTABLE = re.compile(r"(?!.*=\?)[ !#-\[\]-~]{1,66}").fullmatch
_LINE = re.compile(rf".{{1,{_WIDTH - 1}}}(?= |$)| ?[^ ]+")


def compose(headers: Mapping[str, str], text: str, html: str | None = None) -> bytes:
    """Return a message with LF line endings: text alone, or text and HTML as alternatives.

    Make header values with `subject`, `address` and `date`. No value can start another header.
    """
    head = header_lines(headers) + b"MIME-Version: 1.0\n"
    if html is None:
        return head + _part("plain", text)
    rule = f"\n--{_BOUNDARY}".encode()
    kind = f'Content-Type: multipart/alternative; boundary="{_BOUNDARY}"\n'.encode()
    parts = (_part("plain", text), _part("html", html))
    return b"".join((head, kind, rule, b"\n", parts[0], rule, b"\n", parts[1], rule, b"--\n"))


def header_lines(headers: Mapping[str, str]) -> bytes:
    """Return folded header fields. Those with an empty value are left out."""
    return "".join([_field(name, value) for name, value in headers.items() if value]).encode()


def subject(text: str) -> str:
    """Return any text as the value of a free-text header."""
    return text if not text or _PLAIN(text) else _encode_words(_words(text), _PLAIN)


def address(name: str, mailbox: str) -> str:
    """Return `name <mailbox>`, for any name and an address of your own."""
    words = _words(name)
    name = " ".join(words)
    phrase = f'"{name}"' if _QUOTABLE(name) else _encode_words(words, _ATOM)
    return f"{phrase} <{mailbox}>".lstrip()


def date(time: float, timezone: tzinfo = UTC) -> str:
    return format_datetime(datetime.fromtimestamp(time, timezone))


def _words(text: str) -> list[str]:
    return (text if text.isprintable() else _CONTROLS.sub(" ", text)).split()


def _encode_words(words: list[str], is_plain: Callable[[str], object]) -> str:
    """Encode only the words that need it, so that the rest can be searched for as it is."""
    pieces: list[str] = []
    for plain, run in groupby(words, lambda word: bool(is_plain(word))):
        text = " ".join(run)
        pieces.extend([text] if plain else _encoded(text.encode()))
    return " ".join(pieces)


def _encoded(data: bytes) -> Iterator[str]:
    start = 0
    while start < len(data):
        end = start + _ENCODED_BYTES
        while end < len(data) and data[end] & 0xC0 == 0x80:  # never within a character
            end -= 1
        yield f"=?utf-8?b?{b2a_base64(data[start:end], newline=False).decode()}?="
        start = end


def _field(name: str, value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        value = subject(value)
    if len(name) + len(value) + 2 <= _WIDTH:
        return f"{name}: {value}\n"
    # Some readers take a fold before the first word for a part of the value.
    first, *rest = value.split() or [""]
    if not rest:
        return f"{name}: {first}\n"
    lines = _LINE.findall(" ".join([f"{name}:\0{first}", *rest]))
    return "\n".join(lines).replace("\0", " ") + "\n"


def _part(subtype: str, content: str) -> bytes:
    data = content.encode(errors="replace")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.translate(None, _BODY_CONTROLS)
    head = (
        f'Content-Type: text/{subtype}; charset="utf-8"\n'
        "Content-Transfer-Encoding: quoted-printable\n\n"
    )
    return head.encode() + b2a_qp(data if data.endswith(b"\n") else data + b"\n")
