"""What each service is sent, within its limits and with untrusted text kept as text."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from html import escape
from typing import Any

from newsfilterd.api import Delivery
from newsfilterd.api.markup import one_line, sanitise

Payload = dict[str, Any]

_EXCERPT = 400
_LONGEST_LINK = 1400  # two of them fit in Slack's 3,000 characters
_EVENTS = {"item": "item.accepted", "suggestion": "item.suggested", "notice": "notice"}
_MARKDOWN = re.compile(r"[\\*_~`|#<>\[\]]|^-(?= )")


def standard(delivery: Delivery) -> Payload:
    item = delivery.item
    return {
        "type": _EVENTS[delivery.kind],
        "timestamp": _iso(item.seen),
        "data": {
            "id": item.id,
            "profile": delivery.profile or None,
            "topic": delivery.topic,
            "title": one_line(item.title),
            "url": item.url,
            "comments_url": item.comments_url,
            "publisher": item.publisher,
            "author": item.author,
            "published": _iso(item.published),
            "categories": item.categories,
            "enclosures": item.enclosures,
            "text": item.text,
            "html": item.html and sanitise(item.html, item.base_url),
            "score": delivery.score,
            "reason": delivery.reason,
            "also_in": delivery.also_in,
        },
    }


def slack(delivery: Delivery) -> Payload:
    def plain(text: str, limit: int) -> Payload:
        return {"type": "plain_text", "text": _fit(text, limit, _entities), "emoji": False}

    blocks: list[Payload] = [{"type": "header", "text": plain(_title(delivery), 150)}]
    if excerpt := _excerpt(delivery):
        blocks.append({"type": "section", "text": plain(excerpt, 3000)})
    if links := _links(delivery, lambda url: _entities(url).replace("|", "%7C")):
        text = " · ".join(f"<{url}|{label}>" for label, url in links.items())
        blocks.append(
            {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
        )
    if origin := _origin(delivery):
        blocks.append({"type": "context", "elements": [plain(origin, 500)]})
    return {
        "text": _fit(_title(delivery), 500, _entities),
        "mrkdwn": False,
        "unfurl_links": False,
        "blocks": blocks,
    }


def discord(delivery: Delivery) -> Payload:
    links = _links(delivery, lambda url: url.replace("(", "%28").replace(")", "%29"))
    paragraphs = [_fit(_excerpt(delivery), 2000, _backslashes)]
    if "Comments" in links:
        paragraphs.append(f"[Comments]({links['Comments']})")
    origin = _fit(_origin(delivery), 500)
    embed = {
        "title": _fit(_title(delivery), 256, _backslashes),
        "url": links.get("Read"),
        "description": "\n\n".join(paragraphs).strip(),
        "timestamp": _iso(delivery.item.published),
        "footer": origin and {"text": origin},
    }
    return {"embeds": [_filled(embed)], "allowed_mentions": {"parse": []}}


def ntfy(delivery: Delivery) -> Payload:
    """Counted in bytes, as a message over 4,096 of them would become an attachment."""
    links = _links(delivery)
    title = _fit(_title(delivery), 250, encoding="utf-8")
    text = f"{_excerpt(delivery)}\n\n{_origin(delivery)}".strip()
    comments = links.get("Comments")
    payload = {
        "title": title,
        "message": _fit(text, 2000, encoding="utf-8") or title,
        "click": links.get("Read"),
        "actions": comments and [{"action": "view", "label": "Comments", "url": comments}],
    }
    return _filled(payload)


def _title(delivery: Delivery) -> str:
    return one_line(delivery.item.title) or "(no title)"


def _excerpt(delivery: Delivery) -> str:
    if delivery.kind == "notice":  # it ends with what to do
        return delivery.item.text
    return _fit(one_line(delivery.item.text[: 4 * _EXCERPT]), _EXCERPT)


def _origin(delivery: Delivery) -> str:
    parts = (
        delivery.item.publisher,
        "/".join(filter(None, (delivery.profile, delivery.topic))),
        delivery.reason,
        delivery.also_in and "also in " + ", ".join(delivery.also_in),
    )
    return one_line(" · ".join(part for part in parts if part))


def _links(delivery: Delivery, protect: Callable[[str], str] = str) -> dict[str, str]:
    """Leave out a link that is too long: cut short, it would lead somewhere else."""
    given = {"Read": delivery.item.url, "Comments": delivery.item.comments_url}
    links = {label: protect(url) for label, url in given.items() if url}
    return {label: url for label, url in links.items() if len(url.encode()) <= _LONGEST_LINK}


def _fit(
    text: str, limit: int, protect: Callable[[str], str] = str, encoding: str = "utf-16-le"
) -> str:
    """Escape text, and shorten it to `limit` code units without cutting an escape in two."""
    unit = len("a".encode(encoding))
    end = min(len(text), limit)
    while True:
        fitted = protect(text[:end]) + ("…" if end < len(text) else "")
        size = len(fitted.encode(encoding)) // unit
        if size <= limit:
            return fitted
        end = end * limit // size


def _entities(text: str) -> str:
    return escape(text, quote=False)


def _backslashes(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _filled(payload: Payload) -> Payload:
    return {key: value for key, value in payload.items() if value}


def _iso(time: float | None) -> str | None:
    return None if time is None else datetime.fromtimestamp(int(time), UTC).isoformat()
