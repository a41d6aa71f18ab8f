"""Latent topics: a truncated SVD of the unlabelled stream, which relates words that go together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_POWER_STEPS = 2


def principal_axes(vectors: csr_array, rank: int) -> NDArray[np.float32]:
    """Return about the `rank` main directions in which the rows differ, one in each column.

    The stronger ones are longer, so that the weak and noisy ones count for less.
    This is subspace iteration from a seeded start (Halko, Martinsson and Tropp, 2011).
    """
    mean = np.asarray(vectors.mean(axis=0), np.float32)
    width = rank + rank // 4
    rows = np.random.default_rng(0).standard_normal((vectors.shape[0], width), np.float32)
    for _ in range(_POWER_STEPS):
        axes = vectors.T @ (rows - rows.mean(axis=0))
        rows, _ = _singular(vectors @ axes - mean @ axes)
    axes, strengths = _singular(vectors.T @ (rows - rows.mean(axis=0)))
    return axes[:, :rank] * np.sqrt(strengths[:rank])


def _singular(columns: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the left singular vectors and values, strongest first: far quicker than by QR."""
    squares, rotation = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(squares > max(squares.max(initial=0) * 1e-6, 1e-9))[::-1]
    values = np.sqrt(squares[kept]).astype(np.float32)
    return columns @ (rotation[:, kept].astype(np.float32) / values), values
