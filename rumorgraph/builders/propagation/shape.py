"""Features that come from a graph's own structure and times."""

import numpy as np
import pyarrow as pa

from rumorgraph.builders.common.forest import NONE, depths, subtree_sizes, tops
from rumorgraph.builders.propagation.layout import Layout
from rumorgraph.builders.propagation.posts import UNKNOWN
from rumorgraph.graphs import Feature


def _count(name: str, group: str, doc: str, optional: bool = False) -> Feature:
    instant = name in ("depth", "delay", "gap")  # the others count what came later
    return Feature(
        name=name, group=group, doc=doc, encoding="count", optional=optional, instant=instant
    )


NODE_FEATURES = (
    _count("depth", "network", "Steps from the top of its tree."),
    _count("children", "network", "Posts that came straight from it."),
    _count("follows_here", "network", "Posts here whose authors its author follows.", True),
    _count("followers_here", "network", "Posts here whose authors follow its author.", True),
    _count("delay", "timing", "Seconds since the story began.", True),
    _count("gap", "timing", "Seconds since its parent.", True),
)
GRAPH_FEATURES = (
    _count("size", "cascade", "Nodes."),
    _count("trees", "cascade", "Nodes without a parent."),
    _count("max_depth", "cascade", "The greatest depth."),
    _count("max_breadth", "cascade", "The most nodes at one depth."),
    _count("virality", "cascade", "Mean distance between two nodes of one tree.", True),
    _count("duration", "cascade", "Seconds from the first node to the last.", True),
    _count("speed", "cascade", "Nodes an hour; a duration under a second counts as one.", True),
)


def shape_features(
    layout: Layout, degrees: tuple[np.ndarray, np.ndarray]
) -> tuple[dict[str, pa.Array], dict[str, pa.Array]]:
    """The columns of NODE_FEATURES and of GRAPH_FEATURES. `degrees` are `Follows`'."""
    posts, graph, starts = layout.posts, layout.graph, layout.starts
    size, graphs = len(posts), len(starts)
    parent, linked = posts.parent, posts.parent != NONE
    depth = depths(parent)
    delay = np.where(posts.elapsed == UNKNOWN, np.nan, posts.elapsed / 1e6)
    # A graph without any follow says nothing of who follows whom.
    has_follows = np.bincount(graph, degrees[0], graphs)[graph] > 0
    nodes = {
        "depth": depth,
        "children": np.bincount(layout.spread.source, minlength=size),
        "follows_here": np.where(has_follows, degrees[0], np.nan),
        "followers_here": np.where(has_follows, degrees[1], np.nan),
        "delay": delay,
        "gap": np.where(linked, delay - delay[parent], np.nan),
    }

    # An edge lies on the path of every pair that it separates (the Wiener index).
    below = subtree_sizes(parent).astype(float)
    distances = np.add.reduceat(below * (below[tops(parent)] - below), starts)
    pairs = np.add.reduceat(np.where(linked, 0, below * (below - 1) / 2), starts)
    sizes = np.diff(starts, append=size)
    duration = np.fmax.reduceat(delay, starts) - np.fmin.reduceat(delay, starts)
    levels = np.bincount(starts[graph] + depth, minlength=size)
    whole = {
        "size": sizes,
        "trees": np.bincount(graph[~linked], minlength=graphs),
        "max_depth": np.maximum.reduceat(depth, starts),
        "max_breadth": np.maximum.reduceat(levels, starts),
        "virality": distances / np.where(pairs > 0, pairs, np.nan),
        "duration": duration,
        "speed": sizes / np.maximum(duration, 1) * 3600,
    }
    return _columns(nodes), _columns(whole)


def _columns(arrays: dict[str, np.ndarray]) -> dict[str, pa.Array]:
    return {
        name: pa.array(values.astype(np.float32), mask=np.isnan(values))
        for name, values in arrays.items()
    }
