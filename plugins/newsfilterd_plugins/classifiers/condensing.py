"""Bounding a model: keep the examples that best stand for the rest, and fold the rest into them."""

import heapq

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

BLOCK = 2000
"""Examples compared with each other. Condensing block by block keeps the cost linear."""
MAX_TERMS = 500
GROUP_REACH = 0.1
"""A group's mean is further from a new item than its nearest member is. Scaling the mean by the
group's size to this power makes up for that."""


def condense(
    vectors: csr_array, classes: NDArray[np.int32], size: int
) -> tuple[NDArray[np.intp], csr_array]:
    """Return the `size` rows to keep, in order, and a vector for each one's group."""
    blocks = np.array_split(np.arange(len(classes)), min(-(-len(classes) // BLOCK), size))
    shares = np.diff(np.cumsum([0, *map(len, blocks)]) * size // len(classes))
    kept, groups = [], []
    for rows, share in zip(blocks, shares, strict=True):
        block = vectors[rows]
        similarities = (block @ block.T).toarray() * (classes[rows, None] == classes[rows])
        chosen = _representatives(similarities, classes[rows], share)
        kept.append(rows[chosen])
        groups.append(_fold(block, chosen, similarities[chosen]))
    return np.concatenate(kept), vstack(groups, format="csr")


def _representatives(
    similarities: NDArray[np.float32], classes: NDArray[np.int32], count: int
) -> list[int]:
    """Keep next the row that most raises every row's similarity to its nearest kept one.

    The latest of each class comes first, so that a fresh vote counts and no topic dies out.
    """
    kept = sorted({class_: row for row, class_ in enumerate(classes.tolist())}.values())[::-1][
        :count
    ]
    covered = similarities[kept].max(axis=0, initial=0)
    gains = np.maximum(similarities - covered, 0).sum(axis=1).tolist()
    queue = [(-gain, -row) for row, gain in enumerate(gains) if row not in kept]
    heapq.heapify(queue)
    while len(kept) < count:
        # Gains only fall as rows are kept, so only the leader's needs renewing.
        row = -heapq.heappop(queue)[1]
        gain = float(np.maximum(similarities[row] - covered, 0).sum())
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, -row))
        else:
            kept.append(row)
            covered = np.maximum(covered, similarities[row])
    return sorted(kept)


def _fold(vectors: csr_array, kept: list[int], similarities: NDArray[np.float32]) -> csr_array:
    """Add each row to the nearest kept one of its class. `similarities` has the kept rows."""
    group = similarities.argmax(axis=0)
    group[kept] = np.arange(len(kept))
    members = np.flatnonzero(similarities.max(axis=0) > 0)
    membership = csr_array(
        (np.ones(len(members), np.float32), (group[members], members)), similarities.shape
    )
    sums = membership @ vectors
    for row, size in enumerate(membership.sum(axis=1)):
        weights = sums.data[sums.indptr[row] : sums.indptr[row + 1]]
        weights[np.argsort(weights, kind="stable")[:-MAX_TERMS]] = 0
        weights *= size**GROUP_REACH / (np.linalg.norm(weights) or 1)
    sums.eliminate_zeros()
    return sums
