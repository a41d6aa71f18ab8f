"""The words of a digest. All that comes from outside goes through `shown`."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import urlsplit

from newsfilterd.api import Item
from newsfilterd.api.markup import one_line
from newsfilterd_plugins.feedback.grammar import defuse
from newsfilterd_plugins.feedback.receipts import Receipt
from newsfilterd_plugins.sinks.digest.entries import Entry

_EXCERPT = 220
_SHORTEST_EXCERPT = 25  # below this it is "Comments" or "Read on"
_LISTED = 8
_LEARNED = {"more": "Noted, more like", "less": "Noted, less like", "undo": "Vote withdrawn"}
_QUOTED = re.compile(r"(?m)^(?:.*:\n+(?=>)|>.*)")
_LINK = re.compile(r"(?m)^(?:\w+ ){0,2}\w+: *https?://\S+$|[<(\[]?https?://\S+")
_RULE = re.compile(r"[-=_*~#]{3,}|(?:[\u034f\u00ad\u200b-\u200d] ?){2,}")
_HEADING_END = re.compile(r"(?<=\w) ?\n\s*\n")
_SENTENCES = re.compile(r".*(?:\w{3}[.!?][\"”’)]?(?= )|[。！？])")


def shown(text: str, limit: int, following: str = "") -> str:
    """Return untrusted text as one line of bounded length that cannot be taken for a vote."""
    text = one_line(text[: limit * 4])
    if len(text) > limit:
        words = text[:limit].rpartition(" ")[0]
        text = (words if len(words) > limit * 0.7 else text[:limit]).rstrip(" ,;:.-–—·") + "…"
    return defuse(text, following)


def title(item: Item, limit: int, following: str = "") -> str:
    return shown(item.title, limit, following) or shown(item.text, min(limit, 90)) or "(no title)"


def excerpt(item: Item) -> str:
    text = item.text[:4000]
    text = _RULE.sub(" ", _LINK.sub("", _QUOTED.sub("", text) if item.mail else text))
    text = one_line(_HEADING_END.sub(" · ", text.strip()))
    rest = text.removeprefix(one_line(item.title))
    if not rest[:2].strip().islower():  # unless the title is just how the first sentence begins
        text = rest.lstrip(" .:-–—|·")
    if len(text) > _EXCERPT:
        sentences = _SENTENCES.match(text[:_EXCERPT])
        text = sentences[0] if sentences and sentences.end() > _EXCERPT / 2 else text
    return shown(text, _EXCERPT) if len(text.encode()) >= _SHORTEST_EXCERPT else ""


def byline(entry: Entry) -> str:
    item = entry.lead.item
    parts = [shown(item.publisher or item.source, 60)]
    if item.mail and item.author != item.publisher:
        parts.append(shown(item.author, 40))
    if entry.messages > 1:
        parts.append(f"{entry.messages} messages")
    site, forum = _site(item.url or ""), _site(item.comments_url or "")
    if forum and not forum.endswith(site):  # an aggregator's name says little of the link
        parts.append(shown(site, 40))
    if others := entry.other_publishers:
        parts.append("also in " + listing([shown(name, 40) for name in others], 3))
    if profiles := [shown(delivery.profile, 40) for delivery in entry.shown[1:]]:
        parts.append("also for " + listing(profiles, 3))
    return " · ".join(filter(None, parts))


def mentions(source: str, notice: Item) -> bool:
    """Say whether a notice is about a source. One notice may list all of a host's."""
    whole_name = rf"(?<![^\s\"'“`(]){re.escape(source)}(?=[\"'”`)]?[:,.]?(?:\s|$))"
    return source == notice.source or bool(re.search(whole_name, f"{notice.title} {notice.text}"))


def learned(receipts: Sequence[Receipt]) -> list[tuple[str, str]]:
    latest = {vote.item_id: vote for receipt in receipts for vote in receipt.counted}
    titles = {
        label: [f"“{shown(vote.title, 70)}”" for vote in latest.values() if vote.verb == verb]
        for verb, label in _LEARNED.items()
    }
    return [(label, listing(some, _LISTED)) for label, some in titles.items() if some]


def unclear(receipts: Sequence[Receipt]) -> list[str]:
    problems = list(dict.fromkeys(shown(p, 300) for receipt in receipts for p in receipt.problems))
    if len(problems) > _LISTED:
        problems[_LISTED:] = [count(len(problems) - _LISTED, "other line", "other lines") + "."]
    return problems


def listing(names: Sequence[str], most: int) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def short_date(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def long_date(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B}"


def _site(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
