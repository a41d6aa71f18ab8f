"""Compares the words of two entries. One changed word may be the whole news, so few are let by."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product

from newsfilterd.api import Item
from newsfilterd.rules import UNSPACED

_WORD = re.compile(rf"{UNSPACED.pattern}|(?:[^\W{UNSPACED.pattern[1:-1]}]|(?<=\d)[.,]\d)+[+#]*")
_ASCII_WORD = re.compile(r"(?a)\w++(?:(?<=\d)[.,]\d\w*+)*+[+#]*")  # the same, three times as fast
_DECISIVE = re.compile(
    r".*\d.*|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[mb]illion"
    r"|no|not|t|never|nicht|kein\w*|pas|correct(ed|ion)"
)
"""Figures, denials (the t is that of "won't") and corrections."""
_REPLY_TITLE = re.compile(r"(?i)\W*(re|aw|sv)\W")
_QUOTE = re.compile(r"(?m)^[^\s<]{0,4}>")
_CUT_OFF = re.compile(r"(…|\.\.\.)[\])]?(\s+\w+){0,3}\W*$")

_COMPARED_TEXT = 20_000
_TELLING_WORDS = 12
"""With fewer words than this, a text proves nothing."""
_TEASER_WORDS = 80
_FOOTER_WORDS = 20
_WORDS_PER_EDIT = 30
_EDITS = sorted(product(range(4), repeat=2), key=sum)[1:]
"""How many words an edit may take from either text, the smallest first."""


def words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.casefold())


def decisive(some: Sequence[str]) -> list[str]:
    return list(filter(_DECISIVE.fullmatch, some))


class Telling:
    """An item, split into words only as far as a comparison gets."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self._text = item.text[:_COMPARED_TEXT]

    @cached_property
    def title(self) -> list[str]:
        return words(self.item.title)

    @cached_property
    def text(self) -> list[str]:
        return words(self._text)

    @cached_property
    def names(self) -> set[str]:
        """In a script without capitals, any word may be one."""
        written = _WORD.findall(f"{self.item.title} {self._text}")
        plain = {word for word in written if word.islower()}
        return {word.casefold() for word in written if not word[0].islower()} - plain

    @cached_property
    def quotes(self) -> bool:
        return bool(_REPLY_TITLE.match(self.item.title) or _QUOTE.search(self._text))

    @cached_property
    def is_teaser(self) -> bool:
        return len(self.text) <= _TEASER_WORDS * (4 if self.cut_off else 1)

    @cached_property
    def cut_off(self) -> str:
        """Its closing "…" or "[...] Read more", if any."""
        found = _CUT_OFF.search(self._text[-60:])
        return found[0] if found else ""


def same_words(one: Telling, other: Telling, *, stock_text: bool) -> bool:
    """`stock_text`: a feed begins several entries with these words, so they prove less."""
    if decisive(one.title) != decisive(other.title):
        return False
    short, long = sorted((one.title, other.title), key=len)
    shared = sum(word in long for word in short)
    if 2 * shared < len(long) or min(len(one.text), len(other.text)) < _TELLING_WORDS:
        return False
    # Answers in one thread share their title and most of their words.
    if stock_text or one.quotes or other.quotes:
        return short == long and one.text == other.text
    extended = short in (long[: len(short)], long[-len(short) :])  # by a site's name, say
    return (extended or _reworded(one, other)) and _same_text(one, other)


def _reworded(one: Telling, other: Telling) -> bool:
    """Whether the titles differ only in the wording of what the text says."""
    if "".join(one.title) == "".join(other.title):
        return True
    if SequenceMatcher(None, one.title, other.title).ratio() < 0.7:
        return False
    first, second, text = set(one.title), set(other.title), set(one.text)
    shared, unexplained = first & second, (first ^ second) - text
    if len(shared) < 4 or 2 * len(shared & text) < len(shared) or first == second:
        return False
    if not (first - second and second - first):
        return True
    # A word that is swapped in the texts too is what each of them is about.
    return not (
        unexplained & (one.names | other.names) or (first ^ second) & (text ^ set(other.text))
    )


def _same_text(one: Telling, other: Telling) -> bool:
    """Word for word, but for a few edits, a dateline, a footer, or all that a teaser leaves out."""
    one, other = sorted((one, other), key=lambda telling: len(telling.text))
    short, long = one.text, other.text
    allowed = len(short) // _WORDS_PER_EDIT
    i = j = 0
    while i < len(short) and j < len(long):
        if short[i] == long[j]:
            i, j = i + 1, j + 1
            continue
        edit = next(((a, b) for a, b in _EDITS if _meet(short, i + a, long, j + b)), None)
        if edit is None:
            break
        changed = short[i : i + edit[0]] + long[j : j + edit[1]]
        renamed = all(edit) and not (one.names | other.names).isdisjoint(changed)
        # Without capitals or spaces, a name or a denial cannot be told from any other word.
        renamed = renamed or any(map(UNSPACED.match, changed))
        allowed -= bool(i or j or all(edit))
        if allowed < 0 or renamed or decisive(changed):
            return False
        i, j = i + edit[0], j + edit[1]
    if i < _TELLING_WORDS:
        return False
    if i == len(short) or j == len(long):
        return one.is_teaser or len(short) - i + len(long) - j <= _FOOTER_WORDS
    # Otherwise they part ways, which only a teaser's "… Read more" or its halved last word may.
    spare = len(words(one.cut_off)) + long[j].startswith(short[i])
    return bool(one.cut_off) and len(short) - i <= spare


def _meet(one: Sequence[str], i: int, other: Sequence[str], j: int) -> bool:
    return i + 3 <= len(one) and one[i : i + 3] == other[j : j + 3]
