"""Each unit vector's nearest neighbours, in memory that grows with the number of vectors."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from rumorgraph.progress import track

EXACT = 30_000  # above this many vectors, only the nearest cells of a k-means index are searched
PROBES = 12
_STEPS = 10_000  # cosines are rounded, so that the way they were summed does not show
_SCORES = 1 << 22  # similarities held at once


def nearest(
    vectors: np.ndarray, k: int, earlier: bool = False, among: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each row's k nearest, in no order, and their cosines: -inf where there is none.

    They are `among` these rising rows. With `earlier`, they are also before the row itself.
    """
    found = np.zeros((len(vectors), k), np.int32)
    cosines = np.full((len(vectors), k), -np.inf)
    for askers, members in _searches(vectors, among):
        held = vectors if len(members) == len(vectors) else vectors[members]
        for rows in _blocks(askers, len(members)):
            scores = vectors[rows] @ held.T
            if earlier:
                scores[rows[:, None] <= members] = -np.inf
            else:
                own = np.minimum(np.searchsorted(members, rows), len(members) - 1)
                scores[members[own] == rows, own[members[own] == rows]] = -np.inf
            best = _contenders(scores, k)
            # Of rows that are equally near, the earlier wins.
            rounded = np.rint(np.take_along_axis(scores, best, 1) * _STEPS)
            both = np.hstack([cosines[rows], rounded - members[best] / len(vectors)])
            kept = _largest(both, k)
            found[rows] = np.take_along_axis(np.hstack([found[rows], members[best]]), kept, 1)
            cosines[rows] = np.take_along_axis(both, kept, 1)
    return found, np.ceil(cosines) / _STEPS


def _contenders(scores: np.ndarray, k: int) -> np.ndarray:
    """Each row's k best columns: those whose rounded scores are highest, and then the first."""
    k = min(k, scores.shape[1])
    least = np.rint(np.partition(scores, -k, axis=1)[:, -k] * _STEPS)
    rows, columns = np.divmod(
        np.flatnonzero(scores >= (least[:, None] - 1) / _STEPS), scores.shape[1]
    )
    order = np.lexsort((-np.rint(scores[rows, columns] * _STEPS), rows))
    firsts = np.searchsorted(rows, np.arange(len(scores)))
    return np.asarray(columns[order[firsts[:, None] + np.arange(k)]])


def _searches(
    vectors: np.ndarray, among: np.ndarray | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows, and the rows to compare them with."""
    everyone = np.arange(len(vectors), dtype=np.int32)
    among = everyone if among is None else everyone[among]
    if len(vectors) * len(among) <= EXACT**2:
        yield everyone, among
        return
    cells = int(len(among) ** 0.5)
    centres = _centres(vectors[np.random.default_rng(0).permutation(among)[: 50 * cells]], cells)
    probed = _closest(vectors, centres, PROBES)
    home = _closest(vectors, centres, 1)[among, 0]
    places = probed.ravel(), everyone.repeat(probed.shape[1])
    askers = csr_array((np.ones(probed.size, bool), places), (cells, len(vectors)))
    for cell in track(np.unique(home), "Finding neighbours"):
        yield askers[[cell]].indices, among[home == cell]


def _centres(sample: np.ndarray, cells: int) -> np.ndarray:
    """By spherical k-means."""
    centres = sample[:cells]
    for _ in range(8):
        places = _closest(sample, centres, 1)[:, 0], np.arange(len(sample))
        members = csr_array((np.ones(len(sample), np.float32), places), (cells, len(sample)))
        centres = unit(members @ sample)
    return centres


def _closest(vectors: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
    blocks = _blocks(np.arange(len(vectors)), len(centres))
    return np.concatenate([_largest(vectors[rows] @ centres.T, count) for rows in blocks])


def _blocks(rows: np.ndarray, columns: int) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) * columns // _SCORES + 1)


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    if count == 1:
        return scores.argmax(axis=1, keepdims=True).astype(np.int32)
    count = min(count, scores.shape[1])
    return np.argpartition(scores, -count, axis=1)[:, -count:].astype(np.int32)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scales the rows in place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    vectors /= np.maximum(lengths, 1e-9)
    return np.asarray(vectors, np.float32)
