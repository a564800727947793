"""Which stories must stay on one side: those that a claim, an event or a copied text connects."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs.splits.duplicates import near_duplicates
from rumorgraph.graphs.splits.options import NOWHERE, TEST, TRAIN


@dataclass(frozen=True)
class Ties:
    """Target `owner[i]` has `key[i]`. Targets that share a key stay together."""

    size: int
    owner: np.ndarray
    key: np.ndarray

    @classmethod
    def none(cls, size: int) -> "Ties":
        return cls(size, np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def by_value(cls, values: np.ndarray) -> "Ties":
        """Equal numbers tie their targets, except negative ones."""
        return cls(len(values), np.flatnonzero(values >= 0), values[values >= 0])

    @classmethod
    def by_key(cls, targets: pa.Table, prefix: str) -> "Ties":
        lists = targets["keys"].combine_chunks()
        wanted = pc.starts_with(lists.flatten(), prefix)
        owner = np.asarray(pc.list_parent_indices(lists).filter(wanted))
        return cls(len(targets), owner, numbered(lists.flatten().filter(wanted)))

    @classmethod
    def by_text(cls, targets: pa.Table) -> "Ties":
        pairs = near_duplicates(targets["text"])
        key = np.tile(np.arange(pairs.shape[1]), 2)
        return cls.by_value(cls(len(targets), pairs.ravel(), key).groups())

    def __or__(self, other: "Ties") -> "Ties":
        key = np.concatenate([self.key, other.key + self.key.max(initial=-1) + 1])
        return Ties(self.size, np.concatenate([self.owner, other.owner]), key)

    def groups(self, among: np.ndarray | None = None) -> np.ndarray:
        """A number for each target, equal for those that a chain of shared keys connects."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        used = slice(None) if among is None else among[self.owner]
        owner, key = self.owner[used], self.key[used] + self.size
        size = key.max(initial=self.size) + 1
        links = coo_array((np.ones(len(key), bool), (owner, key)), shape=(size, size))
        found = connected_components(links, directed=False)[1][: self.size]
        return np.unique(found, return_inverse=True)[1]

    def bridges(self, stored: np.ndarray) -> np.ndarray:
        """The new targets that would connect two sides. `stored` is NOWHERE for new ones."""
        new = stored == NOWHERE
        reached = np.zeros((self.size, 3), bool)
        for side in range(3):
            held = np.isin(self.key, self.key[stored[self.owner] == side])
            reached[self.owner[held], side] = True
        bridge = new & (reached.sum(axis=1) > 1)
        # What still connects two sides does so through a chain of new targets.
        group = self.groups(~bridge)
        first, last = side_range(group, stored)
        return bridge | (new & (first < last)[group])


def side_range(group: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The earliest and latest side in each group. Where it has none, the first is the greater."""
    size, placed = group.max(initial=-1) + 1, sides != NOWHERE
    first, last = np.full(size, TEST + 1), np.full(size, TRAIN - 1)
    np.minimum.at(first, group[placed], sides[placed])
    np.maximum.at(last, group[placed], sides[placed])
    return first, last


def numbered(values: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Each value's position among the distinct values in order; -1 for null."""
    known = values.unique().drop_null().sort()
    return np.asarray(pc.index_in(values, known).fill_null(-1), np.int64)


def numbers(values: pa.ChunkedArray) -> np.ndarray:
    """A column of counts or times as floats, with NaN for null. Times are in seconds."""
    scale = 1e6 if pa.types.is_timestamp(values.type) else 1
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.timestamp("us", "UTC")).cast(pa.int64())
    return np.asarray(values.cast(pa.float64(), safe=False)) / scale
