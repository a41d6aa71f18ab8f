"""Words and their terms.

A word has the same term in every language: the stemmer follows its script. Most text states no
language, and a few words typed into `about` must still meet the same words in a German feed.
Where the language is known, a word also has its stem in that language and, if the language glues
words together, its two ends.
"""

import re
import threading
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any
from zlib import crc32

import snowballstemmer

from newsfilterd.api import TERM_SPACE
from newsfilterd.text.stopwords import EVERYWHERE, STOP_WORDS

_LONGEST_WORD = 40
_CACHED_CHUNKS = 60_000

_CASED_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_ASCII_WORDS = _CASED_WORDS.lower()
_STEMMERS = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
_OWN_STEMMERS = {
    "de": "german",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "nl": "dutch_porter",
    "pt": "portuguese",
    "sv": "swedish",
}
_COMPOUNDING = ("de", "nl", "sv")
_END = 6
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_stemming = threading.Lock()


def term_of(key: str) -> int:
    return crc32(key.encode(errors="replace")) % TERM_SPACE


def chunks(text: str, *, cased: bool = False) -> list[bytes]:
    """Split at ASCII spaces and punctuation, far faster than a pattern can.

    What is left to do, for chunks beyond ASCII, is done once for each distinct chunk.
    """
    return text.encode(errors="replace").translate(_CASED_WORDS if cased else _ASCII_WORDS).split()


def words(text: str, language: str) -> Iterator[tuple[str, int]]:
    """Yield each word as written, with each of its terms."""
    for spaced, unspaced in _pattern().findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            for start in range(max(len(unspaced) - 1, 1)):
                pair = unspaced[start : start + 2]
                if not _is_hiragana(pair):
                    yield pair, term_of(pair)
        else:
            for stem in _stems(spaced.lower(), language):
                yield spaced, term_of(stem)


class Lexicon(dict[bytes, bytes]):
    """One language's chunks, each with its terms as little-endian uint32, worked out on demand."""

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, chunk: bytes) -> bytes:
        if chunk.isascii():
            packed = b""
            for stem in _stems(chunk.decode(), self.language):
                packed += term_of(stem).to_bytes(4, "little")
        else:
            found = words(chunk.decode(), self.language)
            packed = b"".join([term.to_bytes(4, "little") for _, term in found])
        if len(chunk) <= _LONGEST_WORD:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = packed
        return packed


def _stems(word: str, language: str) -> Collection[str]:
    if not 1 < len(word) <= _LONGEST_WORD or word.isdigit():
        return ()
    if word in STOP_WORDS[language] or word in EVERYWHERE:
        return ()
    if not word.isascii():
        script = unicodedata.name(word[0], "").partition(" ")[0]
        if script in _STEMMERS:
            return (_stem(word, _STEMMERS[script]),)
    common = _stem(_unaccented(word), "english")
    if language not in _OWN_STEMMERS:
        return (common,)
    own = _unaccented(_stem(word, _OWN_STEMMERS[language]))
    if language in _COMPOUNDING and len(own) > _END + 2:
        return {common, own, own[:_END], own[-_END:]}
    return {common, own}


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFD", word.casefold()).translate(_ACCENTS)


def _stem(word: str, algorithm: str) -> str:
    with _stemming:  # a stemmer has state
        stem: str = _stemmer(algorithm).stemWord(word)
    return stem


def _is_hiragana(pair: str) -> bool:
    """Hiragana alone spells the endings and particles of Japanese: its stop words."""
    return "\u3041" <= pair[0] <= "\u309f" and "\u3041" <= pair[-1] <= "\u309f"


@cache
def _stemmer(algorithm: str) -> Any:
    stemmer = snowballstemmer.stemmer(algorithm)  # PyStemmer's, where that is installed
    stemmer.maxCacheSize = 0  # `Lexicon` is the cache
    return stemmer


@cache
def _pattern() -> re.Pattern[str]:
    # Thai, Lao, Burmese, Khmer, kana, Han, and Hangul, whose particles cling to their words.
    unspaced = (
        "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
    )
    # Vowel signs of Hebrew, Arabic and the Indic scripts, which `\w` does not match.
    marks = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
    return re.compile(f"((?:[^\\W_{unspaced}]|[{marks}])+)|([{unspaced}]+)")
