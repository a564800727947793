"""Leaves stories out until the classes are alike in time, size, publisher and the like."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from rumorgraph.errors import InputError
from rumorgraph.graphs.splits.dealing import class_counts
from rumorgraph.graphs.splits.grouping import numbered, numbers

# A stratum is sized to hold this many of the rarest class. Narrower ones lose more stories to
# chance; wider ones leave more of the difference in.
_PER_STRATUM = 8


def matched(
    targets: pa.Table, respects: Sequence[str], preferred: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Coarsened exact matching: each stratum keeps as many of every class as of its rarest."""
    y = numbered(targets["label"])
    for respect in respects:
        if targets[respect].null_count == len(targets):
            raise InputError(f"Classes cannot be matched on {respect}: no labelled story has one.")
    stratum = np.zeros(len(y), np.int64)
    ordered = sorted(set(respects) & {"time", "size"})
    for respect in sorted(set(respects) - set(ordered)):
        stratum = _within(stratum, numbered(targets[respect]) + 1)
    strata = np.bincount(y).min() / _PER_STRATUM / len(np.unique(stratum))
    for respect in ordered:
        bins = max(round(strata ** (1 / len(ordered))), 4)
        values = numbers(targets[respect])
        edges = np.unique(np.nanquantile(values, np.arange(1, bins) / bins))
        place = np.where(np.isnan(values), bins, np.searchsorted(edges, values))
        stratum = _within(stratum, place)
    cell = stratum * (y.max() + 1) + y
    order = np.lexsort((rng.random(len(y)), ~preferred, cell))
    rank = np.empty(len(y), np.int64)
    rank[order] = np.arange(len(y)) - np.searchsorted(cell[order], cell[order])
    return rank < class_counts(stratum, y).min(axis=1)[stratum]


def _within(stratum: np.ndarray, place: np.ndarray) -> np.ndarray:
    return np.unique(stratum * (place.max() + 1) + place, return_inverse=True)[1]
