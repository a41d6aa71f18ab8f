"""Sparse matrices over only the terms in use: a pass over all of `TERM_SPACE` is slow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfilterd.api import TERM_SPACE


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
    found, columns = locate(rows.indices, terms)
    starts = np.searchsorted(found, rows.indptr).astype(np.int32)
    return csr_array((rows.data[found], columns, starts), (rows.shape[0], len(terms)))


def locate(some: NDArray[Any], terms: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return which of `some` are among the sorted `terms`, and where in `terms` they are."""
    known = np.zeros(TERM_SPACE, bool)
    known[terms] = True
    found = np.flatnonzero(known[some])
    return found, np.searchsorted(terms, some[found].astype(terms.dtype)).astype(np.int32)
