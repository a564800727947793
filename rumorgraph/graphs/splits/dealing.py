"""Shares out whole groups: at random with each class in proportion, or in the order of time."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from rumorgraph.graphs.splits.options import MIN_CLASS, NOWHERE, TEST, TRAIN, VAL


def class_counts(group: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A row for each group and a column for each class."""
    counts = np.zeros((group.max(initial=-1) + 1, y.max(initial=-1) + 1), np.int64)
    np.add.at(counts, (group, y), 1)
    return counts


def shortfall(counts: np.ndarray, side: np.ndarray) -> int:
    """How many targets the sides lack to have enough of every class, as far as the class allows."""
    total = counts.sum(axis=0)
    needed = np.where(total < 3, 0, np.clip(total // 8, 1, MIN_CLASS))
    held = np.array([counts[side == each].sum(axis=0) for each in (TRAIN, VAL, TEST)])
    # A class that is absent is worse than any that is merely rare.
    return int((np.maximum(needed - held, 0) + 100 * ((held == 0) & (needed > 0))).sum())


def deal(
    counts: np.ndarray,
    shares: Sequence[float],
    rng: np.random.Generator,
    pinned: np.ndarray | None = None,
) -> np.ndarray:
    """A pile for each group, so that each pile has its share of every class. Pinned ones stay."""
    pile = np.full(len(counts), NOWHERE) if pinned is None else pinned.copy()
    share = np.asarray(shares) / np.sum(shares)
    filled = np.array([counts[pile == each].sum(axis=0) for each in range(len(share))], float)
    total = np.maximum(counts.sum(axis=0), 1)
    sizes = counts.sum(axis=1)
    order = rng.permutation(np.flatnonzero((pile == NOWHERE) & (sizes > 0)))
    order = order[np.argsort(-sizes[order], kind="stable")]
    for group in order[sizes[order] > 1]:
        fullness = (filled @ (counts[group] / total**2) + filled.sum(axis=1) * 1e-12) / share
        pile[group] = chosen = fullness.argmin()
        filled[chosen] += counts[group]
    # Groups of one, which can be millions, take the places that are left a class at a time.
    single = order[sizes[order] == 1]
    for label in range(counts.shape[1]):
        members = single[counts[single, label] == 1]
        turns = (filled[:, [label]] + np.arange(len(members))) / share[:, None]
        first = np.argsort(turns, axis=None, kind="stable")[: len(members)]
        pile[members] = first // max(len(members), 1)
    return pile


def cut_by_time(
    counts: np.ndarray, time: np.ndarray, shares: Sequence[float], latest: np.ndarray
) -> np.ndarray:
    """The earliest groups train and the last test; none goes to a later side than its `latest`.

    Both cuts are the same for every class, or the date would tell the classes apart. They move
    from the shares asked for if that gives each side every class. Undated groups get no side.
    """
    reached = time_reached(counts, time)
    edges = np.unique(reached[np.isfinite(reached)])
    best, lacking = np.full(len(counts), NOWHERE), None
    for test, val in product((1, 1.25, 0.75, 1.5), repeat=2):
        end = _nearest(edges[1:-1], 1 - shares[TEST] * test)
        before = end * (1 - shares[VAL] * val / (1 - shares[TEST]))
        start = _nearest(edges[edges < end], before)
        side = np.minimum((reached > start).astype(int) + (reached > end), latest)
        side[np.isnan(reached)] = NOWHERE
        if lacking is None or shortfall(counts, side) < lacking:
            best, lacking = side, shortfall(counts, side)
        if not lacking:
            break
    return best


def time_reached(counts: np.ndarray, time: np.ndarray) -> np.ndarray:
    """For each group, the share of dated targets that are in it or in no later group."""
    dated = np.isfinite(time)
    moment = np.unique(time[dated], return_inverse=True)[1]
    sizes = np.bincount(moment, counts[dated].sum(axis=1))
    reached = np.full(len(time), np.nan)
    reached[dated] = (sizes.cumsum() / max(sizes.sum(), 1))[moment]
    return reached


def _nearest(edges: np.ndarray, wanted: float) -> float:
    return float(edges[np.abs(edges - wanted).argmin()]) if len(edges) else 1.0
