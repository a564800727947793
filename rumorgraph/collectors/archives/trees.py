"""Makes trees of the edges that published sets call trees."""

import numpy as np
from numpy.typing import NDArray

from rumorgraph.collectors.archives.job import Job

Indices = NDArray[np.int64]


def single_parents(job: Job, child: Indices, parent: Indices, time: NDArray[np.float64]) -> Indices:
    """Each node's parent, or -1. `time` has an entry for every node, NaN where it is unknown.

    Of several parents, the latest that is not later than the child is kept, or else the earliest.
    A cycle is cut above its earliest node.
    """
    loops = child == parent
    job.count("self-loops dropped", int(loops.sum()))
    child, parent = child[~loops], parent[~loops]
    parents = np.full(len(time), -1)
    parents[child] = parent

    disputed = np.zeros(len(time), bool)
    disputed[child[parents[child] != parent]] = True
    job.count("posts with several parents, one kept", int(disputed.sum()))
    child, parent = child[disputed[child]], parent[disputed[child]]
    gap = time[child] - time[parent]
    order = np.lexsort((np.abs(gap), gap < 0, child))
    nodes, best = np.unique(child[order], return_index=True)
    parents[nodes] = parent[order[best]]
    backwards = (gap < 0) & (parents[child] != parent)
    job.count("edges from a later post dropped for another parent", int(backwards.sum()))

    job.count("cycles cut", _cut_cycles(parents, time))
    earlier = (parents >= 0) & (time < time[parents])
    job.count("posts earlier than their parent, kept", int(earlier.sum()))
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
