"""Simple ways to guess a label from one attribute, given the labels of other targets."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

# Takes the known targets, their classes as one-hot rows, and the targets to guess.
# Gives probabilities.
Guesser = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

# How many observations the wider view counts for against the narrower one.
_CAUTION = (0.5, 4, 32, 256)


def by_category(values: np.ndarray) -> Guesser:
    """The labels of the known targets with the same value. -1, for unknown, is a value too."""

    def guess(known: np.ndarray, hot: np.ndarray, asked: np.ndarray) -> np.ndarray:
        return _blend(_tally(values + 1, known, hot)[asked], _prior(hot), 1)

    return guess


def by_order(*orders: np.ndarray, ties: bool = True) -> Guesser:
    """The labels of the nearest known targets, which finds thresholds and bursts alike.

    Which of the `orders` to use, and how near to look, is chosen by leaving each known target
    out in turn. Without `ties`, targets with the very same value are not consulted.
    """

    def guess(known: np.ndarray, hot: np.ndarray, asked: np.ndarray) -> np.ndarray:
        rows, best, chosen = np.concatenate([known, asked]), -np.inf, np.empty(0)
        for values in orders:
            *windows, same = _views(values[known], hot, values[rows])
            same[: len(known)] -= hot
            same *= (ties | np.isnan(values[rows]))[:, None]
            for caution in _CAUTION:
                found = _prior(hot)
                for counts in windows:
                    found = _blend(counts + same, found, caution)
                if (fit := np.log((found[: len(known)] * hot).sum(axis=1) + 1e-3).sum()) > best:
                    best, chosen = fit, found[len(known) :]
        return chosen

    return guess


def by_users(shared: csr_array, authors: np.ndarray) -> Guesser:
    """What a target's users, and above all its author, shared among the known targets."""

    def guess(known: np.ndarray, hot: np.ndarray, asked: np.ndarray) -> np.ndarray:
        counts = shared[known].T @ hot
        seen = counts.sum(axis=1, keepdims=True)
        # Measured against all shares and not all stories, or this would be a probe of size.
        leaning = (counts - seen * _prior(counts)) / (seen + 1)
        lean = (shared[asked] @ leaning) / (shared[asked] @ (seen > 0) + 1)
        crowd = _blend(np.maximum(_prior(hot) + lean, 0), _prior(hot), 1e-3)
        own = _tally(authors + 1, known, hot)[asked] * (authors[asked, None] >= 0)
        return _blend(own, crowd, 2)

    return guess


def _views(known: np.ndarray, hot: np.ndarray, asked: np.ndarray) -> Iterator[np.ndarray]:
    """Class counts around each asked value in ever narrower windows, and last at the value."""
    present = ~np.isnan(known)
    distinct, place = np.unique(known[present], return_inverse=True)
    running = np.zeros((len(distinct) + 1, hot.shape[1]))
    np.add.at(running, place + 1, hot[present])
    running = running.cumsum(axis=0)
    start, end = (np.searchsorted(distinct, asked, side) for side in ("left", "right"))
    unknown = np.isnan(asked)[:, None]

    def beside(below: np.ndarray | int, above: np.ndarray | int) -> np.ndarray:
        lower = running[start] - running[np.maximum(start - below, 0)]
        return (lower + running[np.minimum(end + above, len(distinct))] - running[end]) * ~unknown

    for width in _widths(len(distinct)):
        yield beside(width, width)
    bounded = np.concatenate([[-np.inf], distinct, [np.inf]])
    lower_is_nearer = asked - bounded[start] <= bounded[end + 1] - asked
    yield beside(lower_is_nearer * 1, 1 - lower_is_nearer)
    yield np.where(unknown, hot[~present].sum(axis=0), running[end] - running[start])


def _widths(size: int) -> Sequence[int]:
    return [4**power for power in range(16, -1, -1) if 4**power <= max(size / 3, 1)]


def _tally(values: np.ndarray, known: np.ndarray, hot: np.ndarray) -> np.ndarray:
    """For every target, the class counts of the known ones that share its value."""
    counts = np.zeros((values.max() + 1, hot.shape[1]))
    np.add.at(counts, values[known], hot)
    return counts[values]


def _prior(hot: np.ndarray) -> np.ndarray:
    return hot.sum(axis=0) / max(hot.sum(), 1)


def _blend(counts: np.ndarray, belief: np.ndarray, caution: float) -> np.ndarray:
    return (counts + caution * belief) / (counts.sum(axis=1, keepdims=True) + caution)
