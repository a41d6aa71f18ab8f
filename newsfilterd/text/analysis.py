"""Items as documents: counts of hashed terms, and facets that say where an item came from."""

import re
import struct
from collections.abc import Iterator

import numpy as np

from newsfilterd.api import Document, Item
from newsfilterd.text.stopwords import STOP_WORDS, language_of
from newsfilterd.text.words import Lexicon, chunks, term_of, words

VERSION = 2
"""Raise this when an item would get other terms than before."""

_TITLE_CHARACTERS = 500
_TEXT_CHARACTERS = 5000
_TITLE_WEIGHT = 3
_TELLING_CHUNKS = 60
_CATEGORIES = 8

_HOST = re.compile(r"https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:]+)", re.IGNORECASE)
_HEADER = struct.Struct("<HH")
_LEXICONS = {language: Lexicon(language) for language in STOP_WORDS}


def analyse(item: Item, position: int = 0) -> Document:
    title, text, language = _split(item)
    packed = b"".join(map(_LEXICONS[language].__getitem__, title * _TITLE_WEIGHT + text))
    terms, counts = np.unique(np.frombuffer(packed, "<u4"), return_counts=True)
    return Document(
        id=item.id,
        position=position,
        terms=terms,
        counts=counts.astype(np.uint16),
        facets=np.array(sorted({term for _, term in _facets(item)}), np.uint32),
    )


def vocabulary(item: Item) -> dict[int, str]:
    """Return the words behind each of the item's terms and facets, as first written."""
    language = _split(item)[2]
    text = f"{item.title[:_TITLE_CHARACTERS]}\n{item.text[:_TEXT_CHARACTERS]}"
    found: dict[int, str] = {}
    for written, term in (*words(text, language), *_facets(item)):
        found.setdefault(term, written)
    return found


def pack(document: Document) -> bytes:
    return b"".join(
        (
            _HEADER.pack(len(document.terms), len(document.facets)),
            document.terms.astype("<u4", copy=False).tobytes(),
            document.facets.astype("<u4", copy=False).tobytes(),
            document.counts.astype("<u2", copy=False).tobytes(),
        )
    )


def unpack(blob: bytes, id: str, position: int) -> Document:
    terms, facets = _HEADER.unpack_from(blob)
    hashes = np.frombuffer(blob, "<u4", terms + facets, _HEADER.size)
    return Document(
        id=id,
        position=position,
        terms=hashes[:terms],
        counts=np.frombuffer(blob, "<u2", terms, _HEADER.size + hashes.nbytes),
        facets=hashes[terms:],
    )


def _split(item: Item) -> tuple[list[bytes], list[bytes], str]:
    title = chunks(item.title[:_TITLE_CHARACTERS])
    text = chunks(item.text[:_TEXT_CHARACTERS])
    return title, text, language_of(title + text[:_TELLING_CHUNKS], item.language)


def _facets(item: Item) -> Iterator[tuple[str, int]]:
    host = _HOST.match(item.url or "")
    named = [
        ("source", item.source),
        ("author", item.author),
        ("site", host[1] if host else ""),
        *(("category", category) for category in item.categories[:_CATEGORIES]),
    ]
    if item.mail:
        named += [("list", item.mail.list_id), ("sender", item.mail.sender)]
    for kind, name in named:
        if name:
            yield f"{kind} {name}", term_of(f"{kind}:{name.casefold()}")
