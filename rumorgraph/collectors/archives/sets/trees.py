"""Makes trees of the edges that published sets call trees."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rumorgraph.collectors.archives.part import Part

Indices = NDArray[np.int64]


def single_parents(
    part: Part, child: Indices, parent: Indices, time: NDArray[np.float64]
) -> Indices:
    """Each node's parent, or -1. `time` has an entry for every node, NaN where it is unknown.

    Of several parents, the latest that is not later than the child is kept, or else the earliest.
    A cycle is cut above its earliest node.
    """
    loops = child == parent
    part.count("self-loops dropped", int(loops.sum()))
    child, parent = child[~loops], parent[~loops]
    parents = np.full(len(time), -1)
    parents[child] = parent

    disputed = np.zeros(len(time), bool)
    disputed[child[parents[child] != parent]] = True
    part.count("posts with several parents, one kept", int(disputed.sum()))
    child, parent = child[disputed[child]], parent[disputed[child]]
    gap = time[child] - time[parent]
    order = np.lexsort((np.abs(gap), gap < 0, child))
    nodes, best = np.unique(child[order], return_index=True)
    parents[nodes] = parent[order[best]]
    backwards = (gap < 0) & (parents[child] != parent)
    part.count("edges from a later post dropped for another parent", int(backwards.sum()))

    part.count("cycles cut", _cut_cycles(parents, time))
    earlier = (parents >= 0) & (time < time[parents])
    part.count("posts earlier than their parent, kept", int(earlier.sum()))
    return parents


def _cut_cycles(parents: Indices, time: NDArray[np.float64]) -> int:
    # After enough doublings, a node's ancestor is a root or lies on a cycle.
    ancestor = np.where(parents < 0, np.arange(len(parents)), parents)
    pending = np.flatnonzero(parents[ancestor] >= 0)
    for _ in range(len(parents).bit_length()):
        ancestor[pending] = ancestor[ancestor[pending]]
        pending = pending[parents[ancestor[pending]] >= 0]
    on_cycles = set(ancestor[pending].tolist())
    cut = 0
    while on_cycles:
        cycle = [on_cycles.pop()]
        while (above := int(parents[cycle[-1]])) != cycle[0]:
            cycle.append(above)
        on_cycles.difference_update(cycle)
        parents[min(sorted(cycle), key=lambda node: time[node])] = -1
        cut += 1
    return cut


def add_shares(
    part: Part, stories: pa.Array, posts: pa.Array, parents: pa.Array, times: pa.Array
) -> None:
    """Add `shares` from rows that each give a post's story, its parent there, and its time.

    A post may have several rows. A parent that is not in the story counts as none.
    """
    story_codes = stories.dictionary_encode().indices.to_numpy().astype(np.int64)
    post_codes = pa.concat_arrays([posts, parents]).dictionary_encode().indices.fill_null(-1)
    own, above = story_codes * 2**32 + post_codes.to_numpy().reshape(2, -1)
    keys, first, node = np.unique(own, return_index=True, return_inverse=True)
    part.count("posts repeated within a story merged", len(own) - len(keys))
    parent = np.searchsorted(keys, above).clip(max=len(keys) - 1)
    present = keys[parent] == above
    absent = len(parents) - parents.null_count - int(present.sum())
    part.count("parents that are not in the story dropped", absent)
    seconds = times.take(first).cast(pa.int64()).to_numpy(zero_copy_only=False)
    chosen = single_parents(part, node[present], parent[present], seconds)
    shares = {"story_id": stories.take(first), "post_id": posts.take(first)}
    shares["parent_id"] = shares["post_id"].take(pa.array(chosen, mask=chosen < 0))
    part.add("shares", pa.table(shares))
