"""Finds near-duplicate claims without comparing every pair."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from rumorgraph.labelers.words import frequencies

# Cosines of two claims' words. A group that is too wide only keeps more on one side of a split.
NEAR = 0.6
SAME = 0.75  # one statement in other words
_MAX_POSTINGS = 200  # two words that are among the rarest of more claims single out none
_MAX_TERMS = 16  # near claims that are longer than this still share two of their rarest
_PART = 200_000  # terms whose keys are held at once
_BLOCK = 100_000  # pairs compared at once

_DETAIL = re.compile(
    r"\d+|n['’]t\b|\b(?:no|not|never|none|nobody|cannot|não|nunca|pas|non|nicht|kein\w*|nie|не)\b"
)


def near_pairs(vectors: sparse.csr_array, least: float = NEAR) -> NDArray[np.int64]:
    """Each (i, j), i < j, of unit rows whose cosine is at least `least`."""
    size = vectors.shape[0]
    found = [np.zeros(0, np.int64)]
    for rows, keys in _keys(vectors, least):
        _, column, postings = np.unique(keys, return_inverse=True, return_counts=True)
        shared = ((postings > 1) & (postings <= _MAX_POSTINGS))[column]
        cells = rows[shared], column[shared]
        having = sparse.csr_array((np.ones(len(cells[0]), bool), cells), (size, len(postings)))
        pairs = np.column_stack(sparse.triu(having @ having.T, 1).nonzero()).astype(np.int64)
        found.append(pairs[cosines(vectors, pairs) >= least] @ [size, 1])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), size))


def cosines(vectors: sparse.csr_array, pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    blocks = np.array_split(pairs, len(pairs) // _BLOCK + 1)
    return np.concatenate([(vectors[two[:, 0]] * vectors[two[:, 1]]).sum(axis=1) for two in blocks])


def _keys(vectors: sparse.csr_array, least: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows and their keys, some keys at a time. Two rows that are near enough share a key.

    A key is two of a row's terms that could be the rarest two that it shares with a near row:
    the first, with the second and all commoner ones, weighs `least`. Or it is one term that does.
    """
    held = frequencies(vectors)
    entries = vectors.tocoo()
    order = np.flatnonzero(held[entries.col] > 1)
    rank = np.argsort(np.argsort(held, kind="stable"))
    order = order[np.argsort((entries.row.astype(np.int64) << 32 | rank[entries.col])[order])]
    rows, terms, weights = entries.row[order], entries.col[order], entries.data[order] ** 2
    starts = np.searchsorted(rows, np.arange(vectors.shape[0] + 1))
    rest = np.append(np.cumsum(weights[::-1])[::-1], 0)  # from each term to the end of all rows
    rest = rest[:-1] - rest[starts[1:]][rows]
    ends = np.minimum(starts[1:], starts[:-1] + _MAX_TERMS)
    parts, enough = len(rows) // _PART + 1, least**2 - 1e-6
    for part in range(parts):
        first = np.flatnonzero(terms % parts == part)
        heavy = first[weights[first] >= enough]
        twos = [(heavy, heavy)]
        for gap in range(1, _MAX_TERMS):
            first = first[first + gap < ends[rows[first]]]
            first = first[weights[first] + rest[first + gap] >= enough]
            twos.append((first, first + gap))
        one, other = np.concatenate(twos, axis=1)
        yield rows[one], terms[one].astype(np.int64) << 32 | terms[other]


def first_of_group(pairs: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    """For each row, the lowest row that a chain of pairs joins it to."""
    graph = sparse.coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), (size, size))
    groups = connected_components(graph, directed=False)[1]
    return np.unique(groups, return_index=True)[1][groups]


def details(text: str) -> str:
    """Its numbers and negations. Like claims that differ in these can have different verdicts."""
    found = _DETAIL.findall(text.lower())
    return " ".join(sorted(detail if detail.isdigit() else "not" for detail in found))
