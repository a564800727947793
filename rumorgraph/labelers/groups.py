"""Finds near-duplicate claims without comparing every pair."""

import re

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from rumorgraph.labelers.words import frequencies

# Cosines of two claims' words. A group that is too wide only keeps more on one side of a split.
NEAR = 0.6
SAME = 0.75  # one statement in other words
_MAX_POSTINGS = 200  # a word that is among the rarest of more claims than this singles out none
_BLOCK = 2_000

_DETAIL = re.compile(
    r"\d+|n['’]t\b|\b(?:no|not|never|none|nobody|cannot|não|nunca|pas|non|nicht|kein\w*|nie|не)\b"
)


def near_pairs(vectors: sparse.csr_array, least: float = NEAR) -> NDArray[np.int64]:
    """Each (i, j), i < j, of unit rows whose cosine is at least `least`."""
    rare = _rarest(vectors, least)
    postings = rare.T.tocsr()
    found = [np.zeros((0, 2), np.int64)]
    for start in range(0, vectors.shape[0], _BLOCK):
        first, second = (rare[start : start + _BLOCK] @ postings).nonzero()
        pairs = np.column_stack([first + start, second])
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
        found.append(pairs[cosines(vectors, pairs) >= least])
    return np.concatenate(found)


def cosines(vectors: sparse.csr_array, pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.asarray((vectors[pairs[:, 0]] * vectors[pairs[:, 1]]).sum(axis=1))


def _rarest(vectors: sparse.csr_array, least: float) -> sparse.csr_array:
    """Each row without its commonest terms, as many as together fall short of `least`.

    Two rows that are near enough must share one of the terms that are left.
    """
    entries = vectors.tocoo()
    order = np.lexsort((entries.col, -frequencies(vectors)[entries.col], entries.row))
    rows, columns = entries.row[order], entries.col[order]
    running = np.concatenate([[0], np.cumsum(entries.data[order] ** 2)])
    keep = running[1:] - running[vectors.indptr[rows]] >= least**2 - 1e-6
    keep &= np.bincount(columns[keep], minlength=vectors.shape[1])[columns] <= _MAX_POSTINGS
    return sparse.csr_array((np.ones(keep.sum()), (rows[keep], columns[keep])), vectors.shape)


def first_of_group(pairs: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """For each row, the lowest row that a chain of pairs joins it to."""
    graph = sparse.coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), (size, size))
    groups = connected_components(graph, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def same_details(first: str, second: str) -> bool:
    """Whether two like claims agree in numbers and negation, and so should get one verdict."""

    def details(text: str) -> list[str]:
        return sorted(d if d.isdigit() else "not" for d in _DETAIL.findall(text.lower()))

    return details(first) == details(second)
