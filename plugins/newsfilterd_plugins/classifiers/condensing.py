"""Choosing the examples that best stand for all of them."""

import heapq

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def condense(
    vectors: csr_array, classes: NDArray[np.int32], size: int, reach: float, filtering: bool
) -> NDArray[np.intp]:
    """Return the rows to keep, in order."""
    similarities = (vectors @ vectors.T).toarray() * (classes[:, None] == classes)
    covered = np.zeros(len(classes))
    queue = [(-row.sum(), -i) for i, row in enumerate(similarities)]
    heapq.heapify(queue)
    kept: list[int] = []
    while len(kept) < size:
        i = -heapq.heappop(queue)[1]
        gain = np.maximum(similarities[i] - covered, 0).sum()
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, -i))
        else:
            kept.append(i)
            covered = np.maximum(covered, similarities[i])
    return np.sort(kept)
