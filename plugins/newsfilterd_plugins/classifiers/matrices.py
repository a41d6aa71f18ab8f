"""Sparse matrices over only the terms in use: a pass over all of `TERM_SPACE` is slow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def compact(rows: csr_array) -> tuple[NDArray[Any], csr_array]:
    """Return the terms that occur, sorted, and `rows` with one column for each of them."""
    seen = np.zeros(rows.shape[1], bool)
    seen[rows.indices] = True
    terms = np.flatnonzero(seen)
    column = np.empty(rows.shape[1], np.int32)
    column[terms] = np.arange(len(terms))
    narrow = csr_array((rows.data, column[rows.indices], rows.indptr), (rows.shape[0], len(terms)))
    return terms.astype(np.int32), narrow


def restrict(rows: csr_array, terms: NDArray[Any]) -> csr_array:
    """Return the columns of `rows` for the given sorted terms."""
    column = np.full(rows.shape[1], -1, np.int32) if rows.nnz > 1000 else None
    if column is None:
        found = np.searchsorted(terms, rows.indices)
        kept = np.flatnonzero(np.append(terms, -1)[found] == rows.indices)
    else:
        column[terms] = np.arange(len(terms))
        found = column[rows.indices]
        kept = np.flatnonzero(found >= 0)
    return csr_array(
        (rows.data[kept], found[kept].astype(np.int32), np.searchsorted(kept, rows.indptr)),
        (rows.shape[0], len(terms)),
    )
