"""Documents as the three kinds of features that the filter sees: words, latent topics, facets."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsfilterd.api import Background, Document
from newsfilterd_plugins.classifiers.matrices import compact, locate

Array: TypeAlias = NDArray[Any]

_FACETS = 8
"""Up to this many count in full, as a mail's do. More, as a rule categories, share that weight."""


class Features:
    """A row for each document. `words` has a column for each of `terms`, and so on for facets."""

    def __init__(self, documents: Sequence[Document], background: Background) -> None:
        self.terms, self.words = compact(background.vectors(documents))
        self.latent = background.latent(documents)
        self.positions = np.array([document.position for document in documents], np.int64)

        lengths = np.array([len(document.facets) for document in documents], np.int32)
        hashes = np.concatenate([np.zeros(0, np.uint32), *(d.facets for d in documents)])
        self.facet_terms, columns = np.unique(hashes, return_inverse=True)
        values = np.repeat(
            np.sqrt(_FACETS / np.maximum(lengths, _FACETS), dtype=np.float32), lengths
        )
        self.facets = csr_array(
            (values, columns, np.concatenate(([0], np.cumsum(lengths)))),
            shape=(len(documents), len(self.facet_terms)),
        )

    def lengths(self, stress: Array) -> Array:
        """Return the length of each row of `words` once its columns are multiplied by `stress`."""
        lengths: Array = np.sqrt(self._squares @ stress**2) + np.float32(1e-9)
        return lengths

    @cached_property
    def facet_shares(self) -> Array:
        counts = np.bincount(self.facets.indices, minlength=len(self.facet_terms))
        return counts / max(len(self.positions), 1)

    @cached_property
    def _squares(self) -> csr_array:
        return with_values(self.words, self.words.data**2)


_samples: WeakKeyDictionary[Background, Features] = WeakKeyDictionary()


def sample_of(background: Background) -> Features:
    """The same for every refit of every profile, and so worked out once."""
    if background not in _samples:
        _samples[background] = Features(background.sample, background)
    return _samples[background]


def with_values(matrix: csr_array, values: Array) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def look_up(wanted: Array, terms: Array, values: Array, default: float = 0) -> Array:
    """Return the row of `values` for each wanted term. `terms` is sorted."""
    found = np.full((len(wanted), *values.shape[1:]), default, np.float32)
    ours, theirs = locate(wanted, terms)
    found[ours] = values[theirs]
    return found
