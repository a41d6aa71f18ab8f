"""Lay a digest out, in as many mails as it takes to keep each one small."""

import textwrap
from binascii import b2a_qp
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import jinja2

from newsfilterd.api.markup import web_url
from newsfilterd_plugins.feedback.grammar import OPENING
from newsfilterd_plugins.feedback.receipts import Receipt
from newsfilterd_plugins.mail.own import subject_tag
from newsfilterd_plugins.sinks.digest import wording
from newsfilterd_plugins.sinks.digest.entries import Entry, by_turns

MAX_HTML = 88_000
"""Bytes as they are sent. Gmail cuts a message off near 102 KB."""

_SLACK = 600  # for the words that differ between parts
_TABLE = 60  # the tags around a section's rows
_MOST_TROUBLES = 12
_MAILS_WITH_LINKS = 4  # in a longer digest, headlines go without: vote links are half their size
_WIDTH = 72


class Ballot(NamedTuple):
    """Where votes by mail go, and the token that they need."""

    address: str
    token: str

    @property
    def tag(self) -> str:
        return subject_tag(self.token)

    def link(self, verb: str, number: int) -> str:
        vote = f"{verb}%20{number}"
        address = quote(self.address, safe="@")
        return f"mailto:{address}?subject={vote}%20{quote(self.tag)}&body={vote}"


@dataclass(frozen=True, kw_only=True)
class Contents:
    day: date
    entries: Sequence[Entry]
    quiet: bool
    """Nothing was accepted for a week, and the entries are the closest rejects."""
    ballot: Ballot | None
    receipts: Sequence[Receipt]
    troubles: Sequence[tuple[str, str]]
    filtered: int

    @cached_property
    def stories(self) -> int:
        return sum(1 for entry in self.entries if entry.section)


class Part(NamedTuple):
    """One mail. Numbers run on from part to part."""

    subject: str
    text: str
    html: str
    entries: Sequence[Entry]


class _Section(NamedTuple):
    title: str
    note: str = ""
    short: bool = False


@dataclass(frozen=True, kw_only=True)
class _Row:
    entry: Entry
    section: _Section
    number: int
    item_id: str
    title: str
    url: str | None
    byline: str
    excerpt: str = ""
    reason: str = ""
    comments_url: str | None = None
    vote_links: bool = True


def lay_out(contents: Contents) -> list[Part]:
    room = MAX_HTML - _SLACK - _size(_render("html", _page(contents, [], 1, 1)))
    pages: list[list[_Row]] = [[]]
    used = 0
    for number, row in enumerate(_rows(contents, room), 1):
        size = _row_size(row, contents)
        heading = _heading_size(row.section)
        continues = bool(pages[-1]) and pages[-1][-1].section == row.section
        used += size if continues else size + heading
        if used > room and pages[-1]:
            pages.append([])
            used = size + heading
        pages[-1].append(replace(row, number=number))
    parts = []
    for part, rows in enumerate(pages, 1):
        page = _page(contents, rows, part, len(pages))
        bodies = _render("txt", page), _render("html", page)
        parts.append(Part(str(page["subject"]), *bodies, [row.entry for row in rows]))
    return parts


def as_one_page(documents: Sequence[str]) -> str:
    """Put the HTML of a digest's mails one below the other."""
    opening, _, closing = documents[0].rpartition("</body>")
    later = (html.partition("<body>")[2].rpartition("</body>")[0] for html in documents[1:])
    return f"{opening}{''.join(later)}</body>{closing}"


def _rows(contents: Contents, room: int) -> list[_Row]:
    """Give the best entries their full form, and list the rest after them as headlines.

    As many stay full as lets all fit into one mail, but at least half a mail's worth.
    """
    headlines = {entry: _headline(entry, contents) for entry in contents.entries}
    sizes = {entry: _row_size(row, contents) for entry, row in headlines.items()}
    in_headlines = sum(sizes.values())
    in_headlines += sum(map(_heading_size, {row.section for row in headlines.values()}))
    one_mail = in_headlines < room * 0.8
    in_full = 0
    full: dict[Entry, _Row] = {}
    sections: set[_Section] = set()
    for entry in by_turns(contents.entries):
        row = _in_full(headlines[entry], contents)
        in_full += _row_size(row, contents)
        in_full += 0 if row.section in sections else _heading_size(row.section)
        in_headlines -= sizes[entry]
        if (in_full + in_headlines > room) if one_mail else (in_full > room / 2):
            break
        sections.add(row.section)
        full[entry] = row
    rest = [row for entry, row in headlines.items() if entry not in full]
    if in_headlines > room * _MAILS_WITH_LINKS:
        rest = [replace(row, vote_links=False) for row in rest]
    return [full[entry] for entry in contents.entries if entry in full] + rest


def _headline(entry: Entry, contents: Contents) -> _Row:
    item = entry.lead.item
    byline = wording.byline(entry)
    return _Row(
        entry=entry,
        section=_Section(f"{_section(entry, contents).title}, in brief", short=True),
        number=len(contents.entries),  # for now the widest, to measure by
        item_id=item.id,
        title=wording.title(item, 400, following=byline),
        url=web_url(item.url or ""),
        byline=byline,
    )


def _in_full(row: _Row, contents: Contents) -> _Row:
    lead = row.entry.lead
    comments_url = web_url(lead.item.comments_url or "")
    return replace(
        row,
        section=_section(row.entry, contents),
        byline=row.byline if row.entry.section else f"{row.byline} · for {_name(lead.profile)}",
        excerpt=wording.excerpt(lead.item),
        reason=wording.shown(lead.reason, 160),
        comments_url=comments_url if comments_url != row.url else None,
    )


def _section(entry: Entry, contents: Contents) -> _Section:
    if entry.section:
        return _Section(" / ".join(map(_name, filter(None, entry.section))))
    if contents.quiet:
        return _Section("Closest rejects", "The best of what was filtered out.")
    return _Section("Suggestions", "The filter is unsure of these, so your vote teaches it most.")


def _name(name: str) -> str:
    return wording.shown(name, 60)


def _page(contents: Contents, rows: Sequence[_Row], part: int, parts: int) -> dict[str, object]:
    tally = _tally(contents)
    place = f", part {part} of {parts}" if parts > 1 else ""
    tag = f" {contents.ballot.tag}" if contents.ballot else ""
    receipts = contents.receipts if part == 1 else ()
    troubles = list(contents.troubles) if part == 1 else []
    if len(troubles) > _MOST_TROUBLES:
        others = wording.count(len(troubles) - _MOST_TROUBLES, "other problem", "other problems")
        troubles[_MOST_TROUBLES:] = [(others, "Run “newsfilterd status” to see them all.")]
    return {
        "subject": f"Digest for {wording.short_date(contents.day)}: {tally}{place}{tag}",
        "date": wording.long_date(contents.day),
        "summary": f"{tally.capitalize()}{place}",
        "learned": wording.learned(receipts),
        "unclear": wording.unclear(receipts),
        "sections": [(s, list(group)) for s, group in groupby(rows, lambda row: row.section)],
        "last_number": rows[-1].number if rows else 0,
        "troubles": [(wording.shown(a, 120), wording.shown(b, 400)) for a, b in troubles],
        "closing": _closing(contents, part, parts),
        "ballot": contents.ballot,
    }


def _tally(contents: Contents) -> str:
    if contents.quiet:
        return "a quiet week"
    counts = [
        (contents.stories, "story", "stories"),
        (len(contents.entries) - contents.stories, "suggestion", "suggestions"),
    ]
    tally = " and ".join(wording.count(*count) for count in counts if count[0])
    return tally or ("something needs your attention" if contents.troubles else "nothing new")


def _closing(contents: Contents, part: int, parts: int) -> list[str]:
    lines = [f"Continued in part {part + 1}."] if part < parts else []
    if part == 1:
        items = wording.count(contents.filtered, "item was", "items were")
        lines.append(f"{items} filtered out." if contents.filtered else "Nothing was filtered out.")
    # The quotation marks keep these examples from being commands when a reply quotes them.
    if contents.entries and contents.ballot:
        lines.append("To teach the filter, reply with lines like “more 1 4” and “less 2-3”.")
    elif contents.entries:
        lines.append("To teach the filter, run “newsfilterd more ID” or “newsfilterd less ID”.")
    return lines


def _row_size(row: _Row, contents: Contents) -> int:
    return _size(_macro("entry")(row, contents.ballot) + "\n")


def _heading_size(section: _Section) -> int:
    return _size(_macro("heading")(section)) + _TABLE


def _size(html: str) -> int:
    encoded = b2a_qp(html.encode())
    return len(encoded) + encoded.count(b"\n")  # lines end in CRLF on the way


@cache
def _macro(name: str) -> Callable[..., str]:
    macro: Callable[..., str] = getattr(_templates().get_template("entry.html").module, name)
    return macro


def _render(form: str, page: dict[str, object]) -> str:
    return _templates().get_template(f"digest.{form}").render(page=page, opening=OPENING)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    environment.filters["fill"] = _fill
    return environment


def _fill(text: str, first: str = "", rest: str = "") -> str:
    if len(first) + len(text) <= _WIDTH:
        return first + text
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
