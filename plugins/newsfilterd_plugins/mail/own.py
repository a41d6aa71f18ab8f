"""How newsfilterd marks the mail that it writes, and knows it again."""

import re
from collections.abc import Mapping

DELIVERY_HEADER = "X-Newsfilterd-Delivery"
ITEM_HEADER = "X-Newsfilterd-Item"
PROFILE_HEADER = "X-Newsfilterd-Profile"
DOMAIN = "newsfilterd.invalid"

MESSAGE_ID_TOKEN = re.compile(rf"<([a-z2-7]{{16,26}})@{re.escape(DOMAIN)}>", re.IGNORECASE)
SUBJECT_TOKEN = re.compile(r"\[nf-([a-z2-7]{16,26})\]", re.IGNORECASE)

OWN_HEADERS = (DELIVERY_HEADER.lower(), ITEM_HEADER.lower(), "message-id", "subject")
"""The fields that `is_own` looks at."""


def message_id_for(token: str) -> str:
    return f"<{token}@{DOMAIN}>"


def subject_tag(token: str) -> str:
    return f"[nf-{token}]"


def subject_token(subject: str) -> str | None:
    """Return the token in a subject, which may still be encoded."""
    from newsfilterd.api.messages import decode_header

    found = SUBJECT_TOKEN.search(decode_header(subject))
    return found[1].lower() if found else None


def is_own(headers: Mapping[str, str]) -> bool:
    """Tell newsfilterd's output, and the votes and replies that answer it, from other mail.

    Any one mark is enough, since clients drop unknown headers and Microsoft replaces Message-IDs.
    """
    return bool(
        DELIVERY_HEADER.lower() in headers
        or ITEM_HEADER.lower() in headers
        or MESSAGE_ID_TOKEN.search(headers.get("message-id", ""))
        or subject_token(headers.get("subject", ""))
    )
