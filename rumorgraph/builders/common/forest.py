"""Trees as arrays: `parent[i]` is a node's position, or -1 at a top. No loop runs over nodes."""

import numpy as np

NONE = -1


def along_ancestors(parent: np.ndarray, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """Each node's value combined with those of all its ancestors, in log(depth) passes."""
    values, ahead = values.copy(), parent.copy()
    active = np.flatnonzero(ahead != NONE)
    for _ in range(len(parent).bit_length() + 1):  # the bound ends the walk round a cycle
        if not len(active):
            break
        above = ahead[active]
        values[active] = combine(values[active], values[above])
        ahead[active] = ahead[above]
        active = active[ahead[active] != NONE]
    return values


def depths(parent: np.ndarray) -> np.ndarray:
    return along_ancestors(parent, (parent != NONE).astype(np.int64), np.add)


def tops(parent: np.ndarray) -> np.ndarray:
    """The top of each node's tree; -1 for a node that a cycle keeps from reaching one."""
    own = np.where(parent == NONE, np.arange(len(parent)), NONE)
    return along_ancestors(parent, own, np.maximum)


def cycle_heads(parent: np.ndarray) -> np.ndarray:
    """The first node of each cycle. Without their parents, what is left is a forest."""
    stuck = np.flatnonzero(tops(parent) == NONE)
    if not len(stuck):
        return stuck
    ahead = parent.copy()
    for _ in range(len(stuck).bit_length()):
        ahead[stuck] = ahead[ahead[stuck]]
    lowest = along_ancestors(parent, np.arange(len(parent)), np.minimum)
    return np.unique(lowest[ahead[stuck]])  # so many steps ahead, every walk is on its cycle


def subtree_sizes(parent: np.ndarray) -> np.ndarray:
    """How many nodes each node has below it, itself included."""
    sizes, ahead = np.ones(len(parent)), parent.copy()
    while len(active := np.flatnonzero(ahead != NONE)):
        above = ahead[active]
        sizes += np.bincount(above, sizes[active], len(parent))
        ahead[active] = ahead[above]
    return sizes.astype(np.int64)


def nearest_kept(parent: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Each node's nearest ancestor among the kept."""
    ahead = parent.copy()
    while len(active := np.flatnonzero((ahead != NONE) & ~kept[ahead])):
        ahead[active] = ahead[ahead[active]]
    return ahead


def renumbered(pointers: np.ndarray, order: np.ndarray, size: int) -> np.ndarray:
    """Pointers to `size` nodes, once those are taken in `order`. One to a dropped node is -1."""
    position = np.full(size + 1, NONE)  # the last entry is what -1 selects
    position[order] = np.arange(len(order))
    return position[pointers]
