"""Read mail: whole messages as items, and single header fields."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import fast_mail_parser as mime
from msgspec import Struct

from newsfilterd.api.errors import NewsfilterdError
from newsfilterd.api.markup import clean_text, html_to_text, one_line
from newsfilterd.api.sources import Item, Mail

MAX_MESSAGE_BYTES = 64 << 20
MAX_HEADER_BYTES = 1 << 20
"""Of a message and its parts together."""
MAX_PARTS = 10_000
MAX_MULTIPARTS = 256
MAX_BODY_CHARACTERS = 1_000_000
"""Only so much of a body is read. The message is still kept, and delivered, whole."""
NO_SUBJECT = "(no subject)"
TOO_LARGE = f"it is larger than {MAX_MESSAGE_BYTES >> 20} MB"

_HARMLESS_BYTES = 32 << 10
_MAX_ENCODED_WORDS = 2000
_MAX_FIELD = 2000
_MAX_REFERENCES = 100
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\r?\n)*+(?:From (?! *:)[^\n]*\n)?")
_HEADER_END = re.compile(rb"\n\r?\n")
_BOUNDARY = re.compile(rb'(?i)boundary(?:\*|\s*+=\s*+(?:"([^"\r\n]{0,70})|([^\s;]{0,70})))')
_BRACKETED = re.compile(r"<([^<>]{1,998})>")
_ADDRESS = re.compile(r'[^\s<>,;"()]{1,64}@[^\s<>,;"()]{1,255}')


class Message(Struct, frozen=True, kw_only=True):
    headers: Mapping[str, str]
    """The first value of each field, unfolded and decoded, under its name in lower case."""
    plain: str = ""
    """Every text/plain part that is not an attachment, with `\\n` for line ends."""
    html: str = ""
    sender: str = ""
    """The bare address, in lower case."""
    sender_name: str = ""
    date: float | None = None
    key: str = ""
    """The same for every copy of this mail, wherever it lies and whatever its line ends."""


def parse_message(raw: bytes) -> Message:
    """Raise `NewsfilterdError` for what is no mail, or is past a limit."""
    raw = _without_preamble(raw)
    _check_limits(raw)
    parsed = _parse(raw)
    headers = {name.lower(): values[0] for name, values in reversed(parsed.headers.items())}
    if not any(name.isascii() and name.replace("-", "").isalnum() for name in headers):
        raise NewsfilterdError("it has no mail headers")
    subject = headers.get("subject", "")
    if "=?" in subject or "\ufffd" in subject:  # encoded against the rules, as some mailers do
        headers["subject"] = decode_header(read_headers(raw, ["subject"]).get("subject", subject))

    sender = parsed.from_
    address = sender.address.lower() if sender else address_in(headers.get("from", ""))
    date = _timestamp(parsed)
    plain = html = ""
    if isinstance(parsed, mime.PyLazyMail):
        plain = "\n".join(parsed.text_plain)[:MAX_BODY_CHARACTERS].replace("\r\n", "\n")
        html = "\n".join(parsed.text_html)[:MAX_BODY_CHARACTERS].replace("\r\n", "\n")

    identity = [headers.get("message-id", ""), address, headers.get("subject", ""), str(date)]
    if identity[0].strip("<> ") and (plain or html):
        # Decoded text, because Exchange writes a message's MIME anew when it is moved.
        content = (plain[: MAX_BODY_CHARACTERS // 2] + html[: MAX_BODY_CHARACTERS // 2]).encode()
        identity += [attachment.filename for attachment in parsed.attachments]
    else:
        content = _HEADER_END.split(raw, 1)[-1]
        identity.append(headers.get("received", ""))
    digest = hashlib.sha256("\0".join(identity).encode().translate(None, b" \t\r\n") + b"\0")
    digest.update(content.translate(None, b" \t\r\n"))
    return Message(
        headers=headers,
        plain=plain,
        html=html,
        sender=address,
        sender_name=(sender and sender.display_name) or "",
        date=date,
        key=f"mail:{digest.hexdigest()[:32]}",
    )


def read_message(raw: bytes) -> Item:
    """Raise `NewsfilterdError` for what is no mail, or is past a limit."""
    message = parse_message(raw)
    headers = message.headers
    name, sender = _field(message.sender_name), _field(message.sender)
    list_field = _field(headers.get("list-id", ""))
    list_id = message_id(list_field).lower()
    list_name = list_field.rpartition("<")[0].strip('" ')
    # Mailchimp and its kind put an account number where the list's name belongs.
    if re.match(r"[0-9a-f]{16}|\d+\b", list_name or list_id):
        list_name = name or sender
    return Item(
        keys=(message.key,),
        title=_field(headers.get("subject", "")) or NO_SUBJECT,
        text=_readable(message),
        html=message.html,
        published=message.date,
        author=f"{name} <{sender}>" if name and sender else name or sender,
        publisher=list_name or list_id or name or sender,
        mail=Mail(
            message_id=message_id(headers.get("message-id", "")),
            references=references(headers),
            sender=sender,
            list_id=list_id,
            has_html=bool(message.html),
            raw=_without_preamble(raw),
        ),
    )


def read_headers(raw: bytes, names: Sequence[str]) -> dict[str, str]:
    """Return the first of each of these fields, unfolded but not decoded, named in lower case."""
    raw = _without_preamble(raw[:MAX_HEADER_BYTES])
    end = _HEADER_END.search(raw)
    fields = _field_pattern(tuple(names)).findall(b"\n" + (raw[: end.start()] if end else raw))
    return {
        name.decode().lower(): value.translate(None, b"\r\n").strip().decode(errors="replace")
        for name, value in reversed(fields)
    }


def decode_header(value: str) -> str:
    """Decode the encoded words in a field that `read_headers` returned."""
    if "=?" not in value:
        return value
    from email.headerregistry import HeaderRegistry

    try:
        return str(HeaderRegistry()("subject", value[:_MAX_FIELD]))
    except ValueError:  # it spells half a surrogate pair
        return value


def message_id(value: str) -> str:
    """Return the id in a field such as Message-ID, without its angle brackets."""
    found = _BRACKETED.search(value)
    return "".join(_field(found[1] if found else value.strip("<> ")).split())


def references(headers: Mapping[str, str]) -> tuple[str, ...]:
    """Return the ids of the messages that one answers, the thread's first one first."""
    found = _BRACKETED.findall(headers.get("references", ""))
    found[1:-_MAX_REFERENCES] = []
    # Old mailers follow the id in In-Reply-To with the sender's <address>.
    found += _BRACKETED.findall(headers.get("in-reply-to", ""))[:1]
    return tuple(filter(None, dict.fromkeys(map(message_id, found))))


def address_in(value: str) -> str:
    """Return the bare address in a field such as From, in lower case."""
    value = value[-_MAX_FIELD:]
    found = _ADDRESS.search(value, max(value.rfind("<"), 0))
    return found[0].lower() if found else ""


def _without_preamble(raw: bytes) -> bytes:
    """Drop what saving to a file may have put first: a byte order mark, or an mbox line."""
    preamble = _PREAMBLE.match(raw)
    return raw[preamble.end() :] if preamble else raw


def _check_limits(raw: bytes) -> None:
    """Refuse what would cost the parser minutes or gigabytes, by looking at each part's headers."""
    if len(raw) > MAX_MESSAGE_BYTES:
        raise NewsfilterdError(TOO_LARGE)
    if len(raw) <= _HARMLESS_BYTES:
        return
    start = encoded_words = 0
    room = MAX_HEADER_BYTES
    boundaries: set[bytes] = set()
    next_part = None
    for _ in range(MAX_PARTS):
        blank = _HEADER_END.search(raw, start)
        end = blank.start() if blank else len(raw)
        room -= end - start
        encoded_words += raw.count(b"=?", start, end)
        if room < 0 or encoded_words > _MAX_ENCODED_WORDS:
            raise NewsfilterdError("its headers are too large")
        if found := {b"".join(spelling) for spelling in _BOUNDARY.findall(raw, start, end)}:
            boundaries |= found
            if len(boundaries) > MAX_MULTIPARTS:
                raise NewsfilterdError(f"it nests more than {MAX_MULTIPARTS} multiparts")
            next_part = re.compile(rb"\n--(?:%b)(?!--)" % b"|".join(map(re.escape, boundaries)))
        part = next_part and next_part.search(raw, end)
        if not part:
            return
        start = part.end()
    raise NewsfilterdError(f"it has more than {MAX_PARTS:,} parts")


def _parse(raw: bytes) -> mime.PyLazyMail | mime.PyMailMetadata:
    try:
        try:
            return mime.parse_email(raw, mode="lazy")
        except mime.DecodeError:  # the headers still say what it is, and a mail client may cope
            return mime.parse_email(raw, mode="metadata")
    except mime.ParseError as error:
        raise NewsfilterdError(f"it is malformed ({_field(str(error))[:200]})") from None


def _timestamp(parsed: mime.PyLazyMail | mime.PyMailMetadata) -> float | None:
    try:
        date = parsed.date_parsed
    except (ValueError, OverflowError):
        return None
    # The parser reads some nonsense as the start of 1970.
    return date.timestamp() if date and date.year > 1970 else None


def _readable(message: Message) -> str:
    """Prefer the HTML: a newsletter's plain part is often a stub, or thick with tracking links."""
    if message.html:
        text = html_to_text(message.html)
        if text and 2 * len(text.split()) >= len(message.plain.split()):
            return text
    return clean_text(message.plain)


def _field(value: str) -> str:
    return one_line(value[:_MAX_FIELD])


@lru_cache(maxsize=32)
def _field_pattern(names: tuple[str, ...]) -> re.Pattern[bytes]:
    choice = "|".join(map(re.escape, names)).encode()
    return re.compile(rb"\n(%b)[ \t]*:(.*(?:\n[ \t].*)*+)" % choice, re.IGNORECASE)
