"""A profile's `always` and `never`."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from newsfilterd.api import Item

UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""Scripts in which a word is not set off by spaces."""

_QUOTATION_MARKS = ("['‘’]", '["“”„]')
_LIKE_A_PATTERN = re.compile(r"/.*[\\^$|*+?(\[\x08].*/i?|.*\w\*|\*[\w.].*")
_FIELDS: dict[str, Callable[[Item], Iterable[str]]] = {
    "title": lambda item: [item.title],
    "url": lambda item: [item.url or ""],
    "category": lambda item: item.categories,
    "source": lambda item: [item.source, item.publisher],
    "from": lambda item: [item.author, item.mail.sender if item.mail else ""],
}
_MISTAKEN_FIELDS = {
    "author": "from",
    "sender": "from",
    "subject": "title",
    "link": "url",
    "site": "url",
    "domain": "url",
    "feed": "source",
    "tag": "category",
}


class Rule:
    def __init__(self, written: str) -> None:
        """Raise ValueError for a rule that cannot mean what its author hoped."""
        self.written = written
        pattern = unicodedata.normalize("NFC", written.strip())
        prefix, colon, rest = pattern.partition(":")
        field = prefix.lower() if colon else ""
        if field in _MISTAKEN_FIELDS:
            raise ValueError(f"there is no field {field}:, did you mean {_MISTAKEN_FIELDS[field]}:")
        self._texts = _FIELDS.get(field, lambda item: [item.title, item.text])
        self.looks_like_a_pattern = False
        """It is literal, but its author may think otherwise."""
        if expression := re.fullmatch(r"(?s)/(.*)/i?", pattern):
            # Between double quotes, TOML has made a backspace of each \b.
            pattern = expression[1].replace("\b", r"\b")
        else:
            phrase = rest.strip() if field in _FIELDS else pattern
            self.looks_like_a_pattern = bool(_LIKE_A_PATTERN.fullmatch(phrase))
            pattern = _literal(phrase, whole_words=field != "url")
        if not pattern:
            raise ValueError("an empty rule would match everything; remove it")
        try:
            self._pattern = re.compile(pattern, re.IGNORECASE)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"not a regular expression ({error}); mend it") from None
        if all(map(self._pattern.search, ("", "0", "a b"))):
            raise ValueError("this would match everything; look for a stray |, ? or *")

    def matches(self, item: Item) -> bool:
        texts = (unicodedata.normalize("NFC", text) for text in self._texts(item))
        return any(map(self._pattern.search, texts))


def first_match(rules: Iterable[Rule], item: Item) -> Rule | None:
    return next((rule for rule in rules if rule.matches(item)), None)


def _literal(phrase: str, *, whole_words: bool) -> str:
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    # Keyboards have the straight marks, and publishers use the curly ones.
    for marks in _QUOTATION_MARKS:
        pattern = re.sub(marks, marks, pattern)
    if not (phrase and whole_words):
        return pattern
    # A Latin word in Japanese text has letters on both sides, and still is a word.
    letter = rf"[^\W_{UNSPACED.pattern[1:-1]}]"
    before = f"(?<!{letter})" if re.match(letter, phrase[0]) else ""
    after = f"(?!{letter})" if re.match(letter, phrase[-1]) else ""
    return before + pattern + after
