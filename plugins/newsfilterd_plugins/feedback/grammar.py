"""What a reply to a digest says: lines such as `more 1 4` and `Less: 2-5`.

A wrong vote is worse than a missed one, which the next digest points out. So a line counts only
if all of it is understood, and reading ends where a quote without `>` marks begins.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

Verb: TypeAlias = Literal["more", "less", "undo"]

OPENING = "newsfilterd digest"
"""The first words of every digest. Where they stand without a quote mark, a quote has begun."""

MAX_LINES = 50_000
_LONGEST_LINE = 2_000
_WRAPPED = 60  # a mail client may have broken a line that is this long
_JOINER = "\u2060"  # unseen, sticks to its word when text is wrapped, and is no part of a command

_VERBS: dict[str, Verb] = {"more": "more", "less": "less", "undo": "undo"}
_VERB = "|".join(_VERBS)
_FILLER = r"like|of|on|about|items?|entry|entries|numbers?|nr"
_POLITE = r"hi|hello|ok|okay|please|pls|thanks|thank you|thx|and|but|also"
_PAUSE = rf"(?:[ ,;.!/&+*_]|(?:{_POLITE})(?![a-z]))*+"
_SPAN = re.compile(r"#?(\d{1,6}+)(?: ?(?:-|\.\.\.?|to|through) ?#?(\d{1,6}+))?+(?!\d|\.\d)")
_COMMAND = re.compile(
    rf"{_PAUSE}(?P<verb>{_VERB})(?:[ :=*_-]|{_FILLER})*+(?P<spans>(?:{_SPAN.pattern}{_PAUSE})++)"
    r"(?:\([^()\d]*\)" + _PAUSE + ")?+"
)
_BULLET = re.compile(r"^[-•] ")
_SIGN_OFF = re.compile(r" sent from my [a-z ]+$")
_ONLY_NUMBERS = re.compile(r"#?\d[\d ,#.-]*")
_ATTEMPT = re.compile(
    rf"^\W*(?:{_VERB})\b|\b(?:{_VERB})\W*\d|^\d[\d ,:-]*(?:{_VERB})\W*$"
    r"|^[a-z]{3,5}:? [1-9]\d?(?:\W|$)"  # a mistyped verb, but no telephone number
)
_LOOKALIKE = re.compile(rf"(?i)(?<![a-z{_JOINER}])(?=(?:{_VERB})(?:[\W_]|{_FILLER})*+(?:\d|$))")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-")
    | {"、": ",", "。": "."}
    | dict.fromkeys("\ufeff\u200b\u200e\u200f")
)

_FIELD = re.compile(r"\*?[^\W\d]+(?:[ -][^\W\d]+)? ?\*?:(?!//)")
_MAILBOX = re.compile(r"\w@\w|\[nf-")
_BANNER = re.compile(r"[-_=]{2,}+ ?[^\W_].*[-_=]{2}$|begin forwarded message")
_DATED = re.compile(r"\w@\w|\d:\d\d|\b(?:19|20)\d\d\b|\b(?:wrote|writes|schrieb|skrev|écrit)\b")


class Command(NamedTuple):
    verb: Verb
    first: int
    last: int


class Reading(NamedTuple):
    commands: list[Command]
    unclear: list[str]
    """Lines that seem meant as commands, and are none."""
    first_line: str
    """The first that the sender wrote, if they wrote any."""


def read_reply(text: str, last_line: str = "") -> Reading:
    """`last_line` is the digest's. It holds the token, so no entry can imitate it."""
    above = _read(list(_own_lines(text)))
    if above.commands or above.unclear or not last_line:
        return above
    below = _read(list(_own_lines(_below_digest(text, last_line))))
    return below if below.commands or below.unclear else above


def _below_digest(text: str, last_line: str) -> str:
    """Return what follows a digest that is quoted once, to its end, and without marks."""
    lines = text.splitlines()[:MAX_LINES]
    plain = [_plain(line) for line in lines]
    start = next((n for n, line in enumerate(plain) if _opens_digest(line)), len(plain))
    # Each quoted header has the token in its subject: two of them show an answer to an answer.
    if sum(last_line in line for line in plain[:start]) > 1 or last_line not in plain[start:]:
        return ""
    return "\n".join(lines[len(plain) - plain[::-1].index(last_line) :])


def _opens_digest(line: str) -> bool:
    return line.lstrip("*#[ ").startswith(OPENING)


def _read(lines: Sequence[str]) -> Reading:
    commands: list[Command] = []
    unclear: list[str] = []
    signed = False
    unfinished = ""
    for typed in lines:
        line = _plain(typed)
        signed = signed or line == "--"
        if unfinished and _ONLY_NUMBERS.fullmatch(line):
            line = f"{unfinished} {line}"
        unfinished = ""
        if found := parse_line(line):
            commands += found
            if len(line) >= _WRAPPED or line.endswith(","):
                unfinished = found[-1].verb
        elif not signed and _ATTEMPT.search(line):
            unclear.append(typed)
    return Reading(commands, unclear, next(filter(None, lines), ""))


def parse_line(line: str) -> list[Command]:
    """Return the commands in a line, or none unless it holds nothing else."""
    if len(line) > _LONGEST_LINE:
        return []
    line = _SIGN_OFF.sub("", _BULLET.sub("", _plain(line)))
    commands = []
    position = 0
    while match := _COMMAND.match(line, position):
        for first, last in _SPAN.findall(match["spans"]):
            commands.append(Command(_VERBS[match["verb"]], int(first), int(last or first)))
        position = match.end()
    return commands if position == len(line) and all(c.first <= c.last for c in commands) else []


def defuse(text: str, following: str = "") -> str:
    """Return text that looks the same, in which no command starts however it is wrapped.

    Unless it is known what is `following`, a number is assumed.
    """
    if not text.isascii():
        folded = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
        if folded != text and _LOOKALIKE.search(folded):
            text = folded
    starts = [match.start() for match in _LOOKALIKE.finditer(f"{text} {_plain(following)}")]
    cuts = [0, *(start for start in starts if start < len(text)), len(text)]
    return _JOINER.join(text[start:end] for start, end in pairwise(cuts))


def _plain(line: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", line).translate(_TYPOGRAPHY).lower().split())


def _own_lines(text: str) -> Iterator[str]:
    """Yield the lines that are not marked as quoted, up to the first quote that has no marks."""
    typed = [line.strip()[: _LONGEST_LINE + 1] for line in text.splitlines()[:MAX_LINES]]
    lines = [_plain(line) for line in typed]
    filled = [number for number, line in enumerate(lines) if line]
    for place, number in enumerate(filled):
        line = lines[number]
        if _is_marked(line):
            continue
        ahead = [lines[later] for later in filled[place + 1 : place + 4]]
        if not parse_line(line):
            if _opens_digest(line) or _starts_header(line, ahead):
                return
            if _introduces_quote(line, lines[max(number - 2, 0) : number]):
                if not _leads_to_marks(line, ahead):
                    return
                continue
        yield typed[number]
        if number + 1 < len(lines) and not lines[number + 1]:
            yield ""


def _is_marked(line: str) -> bool:
    return line.startswith((">", "|", "»"))


def _starts_header(line: str, ahead: Sequence[str]) -> bool:
    """Outlook and others start a quote with `From:`, `Sent:` and so on, in any language."""
    fields = [text for text in (line, *ahead[:2]) if _FIELD.match(text) and not parse_line(text)]
    return fields[:1] == [line] and (len(fields) == 3 or bool(_MAILBOX.search(line)))


def _introduces_quote(line: str, before: Sequence[str]) -> bool:
    """Recognise `-- Original Message --`, and `On Monday, Ann wrote:` even when it is wrapped."""
    if _BANNER.match(line):
        return True
    paragraph = [*before, line] if all(before[-1:]) else [line]
    return line.endswith(":") and any(_DATED.search(t) for t in paragraph if not _is_marked(t))


def _leads_to_marks(line: str, ahead: Sequence[str]) -> bool:
    if _BANNER.match(line) and ahead and _introduces_quote(ahead[0], ()):
        ahead = ahead[1:]
    return bool(ahead) and _is_marked(ahead[0])
