"""Puts a forest of posts into graphs of the shape asked for."""

from dataclasses import dataclass

import numpy as np

from rumorgraph.builders.common.forest import NONE, nearest_kept, renumbered, tops
from rumorgraph.builders.propagation.options import PropagationOptions
from rumorgraph.builders.propagation.parents import Edges
from rumorgraph.builders.propagation.posts import BASIS, Posts


@dataclass
class Layout:
    posts: Posts  # in their final order; a news root has the row -1
    graph: np.ndarray  # of each node
    starts: np.ndarray  # each graph's first node
    spread: Edges  # from parent to child


def lay_out(
    posts: Posts,
    several: Edges | None,
    options: PropagationOptions,
    by_id: np.ndarray | None,
    counted: dict[str, int],
) -> Layout:
    """`by_id` ranks the table's rows where a dataset's own order of nodes is to be kept."""
    if options.shape == "replies":
        posts.parent = nearest_kept(posts.parent, ~posts.is_repost)
        counted["reposts left out of reply trees"] = int(posts.is_repost.sum())
        posts = posts.take(np.flatnonzero(~posts.is_repost))

    key = posts.story if options.per == "story" else tops(posts.parent)
    _, first, graph, sizes = np.unique(
        key, return_index=True, return_inverse=True, return_counts=True
    )
    large = sizes >= options.min_posts
    counted[f"graphs left out: fewer than {options.min_posts} posts"] = int((~large).sum())

    # A reply tree needs a news root only where no one post is the top of it all.
    needs_root = np.full(len(sizes), options.shape == "tree")
    if options.shape == "replies":
        several_tops = np.bincount(graph[posts.parent == NONE], minlength=len(sizes)) > 1
        # Laid out in time, the root's presence must not tell of a top that is still to come.
        needs_root = (several_tops | options.timed) & ~posts.is_source[first]
    size, rooted = len(posts), np.flatnonzero(needs_root)
    posts = _with_roots(posts, first[rooted])
    graph = np.concatenate([graph, rooted])
    first[rooted] = size + np.arange(len(rooted))
    is_first = np.zeros(len(posts), bool)
    is_first[first] = True
    if options.shape != "flagged":
        loose = (posts.parent == NONE) & ~is_first
        posts.parent[loose] = first[graph[loose]]
        posts.basis[loose] = BASIS["root"]

    rank = np.arange(len(posts)) if by_id is None else by_id[posts.row]
    order = np.lexsort((rank, ~is_first, graph))
    order = order[large[graph[order]]]
    spread = _spread_edges(posts, several)
    spread.source = renumbered(spread.source, order, len(posts))
    spread.target = renumbered(spread.target, order, len(posts))
    inside = np.flatnonzero((spread.source != NONE) & (spread.target != NONE))
    inside = inside[graph[order][spread.source[inside]] == graph[order][spread.target[inside]]]
    spread = Edges(*(values[inside] for values in vars(spread).values()))
    begins = is_first[order]
    return Layout(posts.take(order), np.cumsum(begins) - 1, np.flatnonzero(begins), spread)


def _with_roots(posts: Posts, firsts: np.ndarray) -> Posts:
    """Append a news root for each of these posts' graphs, at the time that its story began."""
    added = {name: np.zeros(len(firsts), values.dtype) for name, values in vars(posts).items()}
    added["story"] = posts.story[firsts]
    added["row"] = added["parent"] = np.full(len(firsts), NONE)
    return Posts(**{name: np.concatenate([old, added[name]]) for name, old in vars(posts).items()})


def _spread_edges(posts: Posts, several: Edges | None) -> Edges:
    linked = posts.parent != NONE
    if several:
        linked[several.target] = False
    child = np.flatnonzero(linked)
    edges = Edges(posts.parent[child], child, posts.basis[child], posts.weight[child])
    if not several:
        return edges
    return Edges(
        *map(np.concatenate, zip(vars(edges).values(), vars(several).values(), strict=True))
    )
