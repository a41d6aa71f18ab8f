"""Statistics of the recent stream: document frequencies, latent topics and a sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from newsfilterd.api import TERM_SPACE, Document
from newsfilterd.learning.latent import topic_axes, unit_rows
from newsfilterd.text.analysis import pack, unpack

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WINDOW = 10_000
"""The most documents that the statistics are taken from."""

UNJUDGED_WINDOW = 500
"""How many of a profile's latest unjudged deliveries a `Training` holds."""

_SAMPLE = 1000
_RANK = 128
_LATENT_TERMS = 12_000
_DOCUMENTS_PER_TOPIC = 8
_REMEMBERED = 20_000


@dataclass(frozen=True, eq=False)
class StreamBackground:
    version: int
    """The stream's position when these statistics were taken."""
    size: int
    terms: NDArray[np.uint32]
    """Those in more than one document. Any other term counts as seen once."""
    frequencies: NDArray[np.uint16]
    latent_terms: NDArray[np.uint32]
    loadings: NDArray[np.int8]
    """A row for each latent term, to be multiplied by its scale: a quarter the size of floats."""
    scales: NDArray[np.float32]
    centre: NDArray[np.float32]
    packed_sample: Sequence[tuple[bytes, str, int]]

    @classmethod
    def refreshed(
        cls,
        current: StreamBackground | None,
        position: int,
        recent: Callable[[int], Sequence[Document]],
    ) -> StreamBackground:
        """Return `current`, or new statistics once the stream has outgrown it by a third.

        `position` counts the stream so far, and `recent(n)` loads its last n documents.
        """
        if current is not None and 0 <= position - current.version <= current.size // 3:
            return current
        return cls._of(recent(WINDOW), position)

    @classmethod
    def _of(cls, documents: Sequence[Document], position: int) -> StreamBackground:
        documents = _shuffled(documents)
        terms, frequencies = np.unique(_joined([d.terms for d in documents]), return_counts=True)
        terms, frequencies = terms[frequencies > 1], frequencies[frequencies > 1]
        commonest = np.sort(terms[np.argsort(-frequencies, kind="stable")[:_LATENT_TERMS]])
        plain = cls(
            version=position,
            size=len(documents),
            terms=terms,
            frequencies=frequencies.astype(np.uint16),
            latent_terms=commonest,
            loadings=np.zeros((len(commonest), 0), np.int8),
            scales=np.zeros(len(commonest), np.float32),
            centre=np.zeros(0, np.float32),
            packed_sample=[(pack(d), d.id, d.position) for d in documents[:_SAMPLE]],
        )
        return plain._with_topics(documents)

    def _with_topics(self, documents: Sequence[Document]) -> StreamBackground:
        rank = min(_RANK, len(documents) // _DOCUMENTS_PER_TOPIC, len(self.latent_terms))
        if rank < 2:
            return self
        vectors = self._latent_input(documents)
        axes = topic_axes(vectors, rank)
        scales = np.abs(axes).max(axis=1, initial=1e-9) / 127
        return replace(
            self,
            loadings=np.rint(axes / scales[:, None]).astype(np.int8),
            scales=scales,
            centre=np.asarray(vectors.mean(axis=0), np.float32) @ axes,
        )

    def dump(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def load(cls, dumped: dict[str, Any]) -> StreamBackground:
        return cls(**dumped)

    @cached_property
    def sample(self) -> Sequence[Document]:
        return [unpack(*packed) for packed in self.packed_sample]

    def shares(self, terms: NDArray[Any]) -> NDArray[np.float32]:
        shares: NDArray[np.float32] = np.exp(-self._idf.take(terms))
        shares += 1 / (self.size + 2)
        return shares

    def vectors(self, documents: Sequence[Document]) -> csr_array:
        weights, terms, starts = self._weighted(documents, self._idf)
        return _matrix(weights, terms, starts, TERM_SPACE)

    def latent(self, documents: Sequence[Document]) -> NDArray[np.float32]:
        if not len(self.centre):
            return np.zeros((len(documents), 0), np.float32)
        known = self._latent_rows
        if len(known) > _REMEMBERED:
            known.clear()
        rows = [known.get(document) for document in documents]
        if new := [d for d, row in zip(documents, rows, strict=True) if row is None]:
            found = dict(zip(new, self._project(new), strict=True))
            known.update(found)
            rows = [found.get(d, row) for d, row in zip(documents, rows, strict=True)]
        return np.array(rows, np.float32).reshape(len(documents), len(self.centre))

    def _project(self, documents: Sequence[Document]) -> NDArray[np.float32]:
        vectors = self._latent_input(documents)
        topics: NDArray[np.float32] = vectors @ self._axes - self.centre
        topics[np.diff(vectors.indptr) == 0] = 0
        return unit_rows(topics)

    def _latent_input(self, documents: Sequence[Document]) -> csr_array:
        """Idf counts twice here: otherwise the first topics are about style, not subject."""
        idf, columns = self._latent_tables
        weights, terms, starts = self._weighted(documents, idf)
        vectors = _matrix(weights, columns[terms], starts, len(self.latent_terms))
        vectors.eliminate_zeros()
        return vectors

    @staticmethod
    def _weighted(
        documents: Sequence[Document], idf: NDArray[np.float32]
    ) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]:
        lengths = np.array([len(d.terms) for d in documents], np.int32)
        starts = np.concatenate(([0], np.cumsum(lengths)), dtype=np.int32)
        terms = _joined([d.terms for d in documents]).astype(np.int32)
        weights = 1 + np.log(_joined([d.counts for d in documents]), dtype=np.float32)
        weights *= idf.take(terms)
        norms = np.sqrt(np.add.reduceat(weights**2, starts[:-1][lengths > 0]))
        weights /= np.repeat(np.maximum(norms, 1e-9), lengths[lengths > 0])
        return weights, terms, starts

    @cached_property
    def _latent_rows(self) -> dict[Document, NDArray[np.float32]]:
        """Every profile asks for the same batch and sample, and each refit for its examples."""
        return {}

    @cached_property
    def _latent_tables(self) -> tuple[NDArray[np.float32], NDArray[np.uint16]]:
        idf, columns = np.zeros(TERM_SPACE, np.float32), np.zeros(TERM_SPACE, np.uint16)
        idf[self.latent_terms] = self._idf[self.latent_terms] ** 2
        columns[self.latent_terms] = np.arange(len(self.latent_terms))
        return idf, columns

    @cached_property
    def _idf(self) -> NDArray[np.float32]:
        """ln(N / df), with N raised a little so that no term weighs nothing in a tiny stream."""
        size = self.size + 2
        idf = np.full(TERM_SPACE, np.log(size), np.float32)
        idf[self.terms] = np.log(size / self.frequencies)
        return idf

    @cached_property
    def _axes(self) -> NDArray[np.float32]:
        return self.loadings * self.scales[:, None]


def _shuffled(documents: Sequence[Document]) -> list[Document]:
    """Sources answer in any order, and the same items must still give the same scores."""
    by_content = sorted(documents, key=lambda d: (d.terms.tobytes(), d.counts.tobytes()))
    return [by_content[index] for index in np.random.default_rng(0).permutation(len(documents))]


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate(arrays) if arrays else np.zeros(0, np.uint32)


def _matrix(
    weights: NDArray[np.float32], columns: NDArray[Any], starts: NDArray[np.int32], width: int
) -> csr_array:
    # Imported here so that commands which only load or store statistics stay quick.
    from scipy.sparse import csr_array

    return csr_array((weights, columns, starts), shape=(len(starts) - 1, width))
