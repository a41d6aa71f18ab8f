"""Which delivery a mail in a folder is, told by headers that survive every way of moving it."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from newsfilterd.api import History
from newsfilterd_plugins.mail import own

Headers: TypeAlias = Mapping[str, str]

TOPIC_HEADER = "X-Newsfilterd-Topic"
_DELIVERY, _ITEM = own.DELIVERY_HEADER.lower(), own.ITEM_HEADER.lower()
_PROFILE, _TOPIC = own.PROFILE_HEADER.lower(), TOPIC_HEADER.lower()

TOKEN_HEADERS = (_DELIVERY, "message-id")
ORIGIN_HEADERS = (*TOKEN_HEADERS, _ITEM, _PROFILE, _TOPIC)


class Origin(NamedTuple):
    item_id: str
    profile: str
    topic: str | None
    stripped: bool
    """Only the Message-ID is left, so the topic that it was delivered to is unknown."""


def token_of(headers: Headers) -> str | None:
    if token := headers.get(_DELIVERY):
        return token
    found = own.MESSAGE_ID_TOKEN.search(headers.get("message-id", ""))
    return found[1].lower() if found else None


def origin_of(headers: Headers, history: History) -> Origin | None:
    """Return None for all but delivered items."""
    from newsfilterd.api.messages import decode_header

    token = token_of(headers)
    # A restored database lacks the latest deliveries, but their headers tell as much.
    item_id, profile = (token and history.delivered(token)) or (
        headers.get(_ITEM, ""),
        decode_header(headers.get(_PROFILE, "")),
    )
    if not (item_id and profile):
        return None
    topic = decode_header(headers.get(_TOPIC, "")) or None
    return Origin(item_id, profile, topic, stripped=_PROFILE not in headers)
