"""An item as a mail in a folder, and the item again from such a mail."""

import re
from binascii import crc32
from collections.abc import Mapping
from datetime import tzinfo
from functools import lru_cache
from html import escape
from urllib.parse import unquote

from newsfilterd.api import Delivery, Enclosure, Item, Mail
from newsfilterd.api.markup import html_to_readable, one_line, sanitise, web_url
from newsfilterd.api.messages import parse_message, read_message
from newsfilterd_plugins.mail import compose, own
from newsfilterd_plugins.mail.marks import TOPIC_HEADER

SUGGESTION = "[Suggestion] "

_LONGEST_FIELD = 500
_FOOTER = "\n\n-- \n"
_WORD = re.compile(r"[!-~]{1,900}")
_HEADER_END = re.compile(rb"\n(?=\r?\n)")
_FIELD = rb"(?im)^(?:%b)[ \t]*:.*\n(?:[ \t].*\n)*+"
# The state of the mail where it lay: some servers and clients would take it for the copy's flags.
_STATE = rb"(?:x-)?status|x-keywords|x-t?uid|x-imap(?:base)?|x-mozilla-[\w-]*+|content-length"
# Given one of its own ids, Proton Bridge stores no copy: it files the original in that folder.
_IDS = rb"x-newsfilterd-[!-9;-~]*+|message-id|references|x-pm-(?:gluon|internal|external)-id"
_DROPPED = re.compile(_FIELD % b"|".join((_IDS, _STATE)))
_IN_REPLY_TO = re.compile(_FIELD % b"in-reply-to")
_SUBJECT = re.compile(_FIELD % b"subject")
_PAGE = (
    '<!DOCTYPE html>\n<html><head><meta name="viewport" content="width=device-width">'
    '<meta name="color-scheme" content="light dark"><style>\n'
    "img{max-width:100%;height:auto}pre{white-space:pre-wrap}figure{margin:1em 0}\n"
    "blockquote{margin:1em 0;padding-left:1em;border-left:3px solid #8888}\n"
    "table{display:block;overflow-x:auto}\n</style></head><body>\n"
    '<div style="max-width:42em;margin:auto;font-family:sans-serif;line-height:1.5;'
    'overflow-wrap:break-word">\n'
)
_SMALL = "font-size:0.9em;opacity:0.75"


def to_mail(
    delivery: Delivery, root: str, timezone: tzinfo, copies: Mapping[str, str] | None = None
) -> bytes:
    """`root` is the name of the folder that holds More and Less. `copies` has the token under
    which each earlier mail of the item's thread was delivered, by that mail's id."""
    item = delivery.item
    thread = _thread(item.mail, copies or {}) if item.mail else {}
    if item.mail and item.mail.raw:
        return _copy(delivery, item.mail, thread)
    sender = "newsfilterd" if delivery.kind == "notice" else item.publisher or item.author
    headers = {
        "From": _from(sender),
        "Subject": _subject(delivery),
        "Date": compose.date(date_of(item), timezone),
        **_marks(delivery),
        "Auto-Submitted": "auto-generated",
    }
    if delivery.kind == "notice":
        return compose.compose(headers, item.text)
    if item.mail:
        headers |= {"In-Reply-To": _ids(*item.mail.references[-1:])} | thread
    if item.url and _fits_a_line(item.url):
        headers["X-RSS-URL"] = item.url  # where macros written for rss2email look
    links, notes = _links(item), _notes(delivery, root)
    return compose.compose(headers, _text(item, links, notes), _html(item, links, notes))


def from_mail(raw: bytes) -> Item:
    """Return the item in a mail that `to_mail` wrote, without what it added."""
    item = read_message(raw)
    item.title = item.title.removeprefix(SUGGESTION)
    if item.mail and item.mail.sender.endswith(f"@{own.DOMAIN}"):
        message = parse_message(raw)
        head, _, body = message.plain.rpartition(_FOOTER)[0].partition("\n\n")
        item.url = web_url(head.rpartition("\n")[2])
        item.text = re.sub(r"(?m)^\[\d+\] \S+$| \[\d+\]", "", body).strip()
        item.html, item.author, item.mail = "", "", None
    return item


def date_of(item: Item) -> float:
    """A date in the future would keep the mail on top of its folder."""
    if item.published and 0 < item.published < (item.seen or item.published) + 86400:
        return item.published
    return item.seen


def _copy(delivery: Delivery, mail: Mail, thread: dict[str, str]) -> bytes:
    end = _HEADER_END.search(mail.raw)
    split = end.end() if end else len(mail.raw)
    head = _DROPPED.sub(b"", mail.raw[:split].rstrip(b"\r\n") + b"\n")
    added = _marks(delivery) | thread
    if "In-Reply-To" in thread:
        head = _IN_REPLY_TO.sub(b"", head)
    added["X-Newsfilterd-Reason"] = compose.subject(_short(delivery.reason))
    if delivery.kind == "suggestion":
        head = _SUBJECT.sub(b"", head)
        added["Subject"] = _subject(delivery)
    # An indented first line would be read as the end of the last header that is added here.
    return compose.header_lines(added) + head.lstrip(b" \t") + (mail.raw[split:] or b"\n")


def _marks(delivery: Delivery) -> dict[str, str]:
    return {
        "Message-ID": own.message_id_for(delivery.token),
        own.DELIVERY_HEADER: delivery.token,
        own.ITEM_HEADER: delivery.item.id if delivery.profile else "",
        own.PROFILE_HEADER: compose.subject(delivery.profile),
        TOPIC_HEADER: compose.subject(delivery.topic or ""),
    }


def _thread(mail: Mail, copies: Mapping[str, str]) -> dict[str, str]:
    """Place each copy just below its original, so that the copies nest as the originals do, and
    the user's reply to one threads on the list.

    A copy needs an id of its own: Gmail would merge it with the original, and trash them together.
    """
    chain, nearest = [], ""
    for name in mail.references:
        chain.append(name)
        if name in copies:
            nearest = f"{copies[name]}@{own.DOMAIN}"
            chain.append(nearest)
    headers = {"References": _ids(*chain, mail.message_id)}
    if nearest:  # mutt goes by the last id here, before it looks at References
        headers["In-Reply-To"] = _ids(mail.references[-1], nearest)
    return headers


def _ids(*ids: str) -> str:
    return " ".join(f"<{name}>" for name in ids if _fits_a_line(name))


def _fits_a_line(word: str) -> bool:
    return _WORD.fullmatch(word) is not None


def _short(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_FIELD else text[:_LONGEST_FIELD] + "…"


def _title(item: Item) -> str:
    return _short(item.title) or one_line(item.text[:80]) or "(no subject)"


def _subject(delivery: Delivery) -> str:
    return compose.subject(SUGGESTION * (delivery.kind == "suggestion") + _title(delivery.item))


@lru_cache(maxsize=256)
def _from(sender: str) -> str:
    """Each feed has its own address, as clients group and name senders by it."""
    sender = _short(sender)
    name = "-".join(re.findall("[a-z0-9]+", sender.lower()))[:30].strip("-")
    if not name or not sender.isascii():
        name = f"{name or 'feed'}-{crc32(sender.encode()):x}"
    return compose.address(sender, f"{name}@{own.DOMAIN}")


def _byline(item: Item) -> str:
    return " · ".join(dict.fromkeys(filter(None, map(_short, (item.publisher, item.author)))))


def _links(item: Item) -> list[tuple[str, str]]:
    links = [("Comments", item.comments_url)] if item.comments_url else []
    return links + [(_label(enclosure), enclosure.url) for enclosure in item.enclosures]


def _label(enclosure: Enclosure) -> str:
    name = _short(unquote(re.split("[?#]", enclosure.url)[0].rpartition("/")[2]))
    size = enclosure.size or 0
    details = (_short(enclosure.media_type), f"{size / 1e6:,.1f} MB" * (10**5 <= size < 10**13))
    detail = ", ".join(filter(None, details))
    return (name if 0 < len(name) <= 60 else "Enclosure") + (f" ({detail})" if detail else "")


def _notes(delivery: Delivery, root: str) -> list[str]:
    notes = [_short("Also in: " + ", ".join(delivery.also_in))] if delivery.also_in else []
    lead = "Suggested for" if delivery.kind == "suggestion" else "For"
    notes.append(_short(": ".join(filter(None, (f"{lead} {delivery.profile}", delivery.reason)))))
    return [*notes, f"To teach the filter, move this mail to {root}/More or {root}/Less."]


def _text(item: Item, links: list[tuple[str, str]], notes: list[str]) -> str:
    head = "\n".join(filter(None, (_byline(item), item.url))) or _title(item)
    body = html_to_readable(item.html, item.base_url or item.url) if item.html else item.text
    footer = "\n".join([f"{label}: {url}" for label, url in links] + notes)
    return f"{head}\n\n{body}".rstrip() + _FOOTER + footer


def _html(item: Item, links: list[tuple[str, str]], notes: list[str]) -> str:
    if item.html:
        body = sanitise(item.html, item.base_url or item.url)
    else:
        body = f'<div style="white-space:pre-wrap">{escape(item.text)}</div>'
    footer = "<br>\n".join([_anchor(label, url) for label, url in links] + [*map(escape, notes)])
    return (
        f'{_PAGE}<h1 dir="auto" style="font-size:1.35em;line-height:1.25;margin-bottom:0.3em">'
        f"{_anchor(_title(item), item.url)}</h1>\n"
        f'<div dir="auto" style="margin-bottom:1em;{_SMALL}">{escape(_byline(item))}</div>\n'
        f'<div dir="auto">\n{body}\n</div>\n'
        f'<p style="border-top:1px solid #888;padding-top:0.7em;{_SMALL}">\n{footer}</p>\n'
        "</div></body></html>\n"
    )


def _anchor(text: str, url: str | None) -> str:
    url = url and web_url(url)
    return f'<a href="{escape(url)}">{escape(text)}</a>' if url else escape(text)
