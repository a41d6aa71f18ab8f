"""Tell from its headers whether a mail can be the user's own answer to a digest."""

import re
from collections.abc import Collection, Iterable, Mapping

from newsfilterd.api.messages import address_in, decode_header
from newsfilterd_plugins.feedback.receipts import TOKEN_LENGTH
from newsfilterd_plugins.mail import own

_OWN = own.DELIVERY_HEADER.lower()
_ROBOT_FIELDS = ("x-autoreply", "x-autorespond", "x-failed-recipients", "x-vacation-message")
FIELDS = (
    *("from", "to", "cc", "subject", "message-id", "in-reply-to", "references", "content-type"),
    *("auto-submitted", "precedence", "return-path", "authentication-results", _OWN),
    *_ROBOT_FIELDS,
)

_ROBOT_SUBJECT = re.compile(
    r"(?i)\s*(?:auto|out of (?:the )?office|abwesen|r[eé]ponse auto|respuesta auto|risposta auto"
    r"|resposta auto|undeliver|unzustellbar|returned mail|delivery status|vacation|away\b)"
)
# Not "VS", which forwards in Danish and replies in Finnish.
_FORWARD = re.compile(r"(?i)\s*\[?(?:fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|转发|轉寄|転送) ?[:：]")
_TAG = re.compile(r"\+[^@]*(?=@)")


def is_written_by_hand(headers: Mapping[str, str]) -> bool:
    """Rule out the digest itself, automatic answers, bounces, receipts and forwards."""
    subject = decode_header(headers.get("subject", ""))
    return not (
        _OWN in headers
        or own.MESSAGE_ID_TOKEN.search(headers.get("message-id", ""))
        or not headers.get("auto-submitted", "no").lower().startswith("no")
        or headers.get("precedence", "").lower() in ("auto_reply", "bulk", "junk")
        or any(name in headers for name in _ROBOT_FIELDS)
        or "".join(headers.get("return-path", "none").split()) in ("<>", "")
        or headers.get("content-type", "").lower().startswith("multipart/report")
        or _ROBOT_SUBJECT.match(subject)
        or _FORWARD.match(subject)
    )


def token_in_headers(headers: Mapping[str, str], known: Collection[str]) -> str | None:
    tagged = own.SUBJECT_TOKEN.findall(decode_header(headers.get("subject", "")))
    answered = f"{headers.get('in-reply-to', '')} {headers.get('references', '')}"
    return _first_known([*tagged, *own.MESSAGE_ID_TOKEN.findall(answered)], known)


def token_in_body(body: str, known: Collection[str]) -> str | None:
    return _first_known(own.SUBJECT_TOKEN.findall(body), known)


class User:
    """The addresses that the user writes from. `me+news@` is the same as `me@`."""

    def __init__(self, addresses: Iterable[str]) -> None:
        self._addresses = {_TAG.sub("", address.lower()) for address in addresses}

    def wrote(self, headers: Mapping[str, str]) -> bool:
        forged = "dmarc=fail" in headers.get("authentication-results", "").lower()
        return self._owns(headers.get("from", "")) and not forged

    def is_addressed(self, headers: Mapping[str, str]) -> bool:
        recipients = f"{headers.get('to', '')},{headers.get('cc', '')}"
        return any(map(self._owns, re.split("[,;]", recipients)))

    def _owns(self, field: str) -> bool:
        return _TAG.sub("", address_in(field)) in self._addresses


def _first_known(found: Iterable[str], known: Collection[str]) -> str | None:
    tokens = (token.lower()[:TOKEN_LENGTH] for token in found)
    return next((token for token in tokens if token in known), None)
