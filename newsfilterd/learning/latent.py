"""Latent topics: directions in the unlabelled stream that relate words which go together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix = NDArray[np.float32]

_POWER_STEPS = 3
_LANDMARKS = 1000
_LANDMARKS_PER_NEIGHBOUR = 100
_ROWS_AT_ONCE = 500
_EMPHASIS = 0.75
"""Each axis is as long as this power of its strength, so that weak and noisy ones count less."""


def topic_axes(vectors: csr_array, rank: int) -> Matrix:
    """Return about `rank` directions, one in each column. The rows come in random order.

    A truncated SVD places the rows, each is moved to the middle of its neighbourhood, and the axes
    are fitted to those places. Words of one subject thus meet even if no document has them both.
    """
    places = _among_neighbours(_places(vectors, rank))
    rows, strengths = _singular(places - places.mean(axis=0))
    axes, strengths = _singular(vectors.T @ (rows * strengths**_EMPHASIS))
    weighted: Matrix = axes * strengths**_EMPHASIS
    return weighted


def unit_rows(rows: Matrix) -> Matrix:
    """Scale each row to a length of one, in place. A row of zeros stays."""
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return rows


def _places(vectors: csr_array, rank: int) -> Matrix:
    """Subspace iteration from a seeded start (Halko, Martinsson and Tropp, 2011)."""
    mean = np.asarray(vectors.mean(axis=0), np.float32)
    width = rank + rank // 4
    rows = np.random.default_rng(0).standard_normal((vectors.shape[0], width), np.float32)
    for _ in range(_POWER_STEPS):
        axes = vectors.T @ (rows - rows.mean(axis=0))
        rows, strengths = _singular(vectors @ axes - mean @ axes)
    return unit_rows(rows[:, :rank] * strengths[:rank])


def _among_neighbours(places: Matrix) -> Matrix:
    """Average the rows that share a near landmark: comparing all pairs would take seconds."""
    from scipy.sparse import csr_array

    landmarks = places[:_LANDMARKS]
    count = 1 + len(landmarks) // _LANDMARKS_PER_NEIGHBOUR
    nearest = np.empty((len(places), count), np.int32)
    for start in range(0, len(places), _ROWS_AT_ONCE):
        span = slice(start, start + _ROWS_AT_ONCE)
        nearest[span] = np.argpartition(places[span] @ landmarks.T, -count)[:, -count:]
    links = csr_array(
        (np.ones(nearest.size, np.float32), nearest.ravel(), np.arange(len(places) + 1) * count),
        shape=(len(places), len(landmarks)),
    )
    return unit_rows(links @ unit_rows(links.T @ places))


def _singular(columns: Matrix) -> tuple[Matrix, Matrix]:
    """Return the left singular vectors and values, strongest first: far quicker than by QR."""
    squares, rotation = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(squares > max(squares.max(initial=0) * 1e-6, 1e-9))[::-1]
    values = np.sqrt(squares[kept]).astype(np.float32)
    return columns @ (rotation[:, kept].astype(np.float32) / values), values
