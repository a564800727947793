"""A propagation graph's edges, with the four flags of Monti et al. 2019."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.propagation.layout import Layout
from rumorgraph.builders.propagation.posts import BASES, BASIS
from rumorgraph.errors import InputError
from rumorgraph.graphs import Feature
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, scalar

# Every pair of posts by two linked authors is an edge, so two prolific authors can give millions.
MAX_FOLLOW_EDGES = 50_000_000

FLAGS = tuple(
    Feature(name=name, group="edge", doc=doc, encoding="raw", optional=False, instant=True)
    for name, doc in {
        "follows": "The source's author is known to follow the target's.",
        "followed_by": "The target's author is known to follow the source's.",
        "spread_to": "The story spread from the source to the target.",
        "spread_from": "The story spread from the target to the source.",
    }.items()
)


def follow_pairs(db: Database, times: pa.Array | None) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of nodes in `laid` where the first's author follows the second's.

    With the nodes' `times`, a follow counts only if it was made by the later of the two.
    """
    db.execute("""
        CREATE TEMP TABLE authors AS
        SELECT graph, story_id, user_key, list(node) AS written
        FROM laid JOIN nodes USING (row) SEMI JOIN follows USING (story_id) GROUP BY ALL;

        CREATE TEMP TABLE linked AS
        SELECT follower.written AS sources, followee.written AS targets, follows.created_at
        FROM follows JOIN windows USING (story_id)
        JOIN authors AS follower
            ON follower.story_id = follows.story_id AND follower.user_key = follower_key
        JOIN authors AS followee
            ON followee.graph = follower.graph AND followee.user_key = followee_key
        WHERE coalesce(follows.created_at <= cutoff, true)
    """)
    count = scalar(db, "SELECT coalesce(sum(len(sources) * len(targets)), 0) FROM linked")
    if count > MAX_FOLLOW_EDGES:
        raise InputError(
            f"Follows would link {count:,} pairs of posts in one shard, over the limit of "
            f'{MAX_FOLLOW_EDGES:,}. Cut the graphs with `hours` or `posts`, or use shape "tree".'
        )
    pairs = arrow(db, f"""
        SELECT source, unnest(targets) {", created_at" * (times is not None)}
        FROM (SELECT unnest(sources) AS source, targets, created_at FROM linked)
    """)  # fmt: skip
    if times is not None:
        made = pairs[2].cast(times.type)
        late = (pc.greater(made, times.take(end)).fill_null(False) for end in pairs.columns[:2])
        pairs = pairs.filter(pc.invert(pc.and_(*late)))
    return np.asarray(pairs[0]), np.asarray(pairs[1])


def tree_edges(layout: Layout, times: pa.Array) -> pa.Table:
    spread = layout.spread
    order = np.argsort(spread.target)
    target = spread.target[order]
    return _table(
        layout,
        spread.source[order],
        target,
        times.take(target),
        spread.basis[order],
        spread.weight[order],
    )


def flagged_edges(
    layout: Layout, follows: tuple[np.ndarray, np.ndarray], times: pa.Array
) -> pa.Table:
    """One edge each way between posts for which any flag holds."""
    spread, size = layout.spread, len(layout.posts)
    ends = [follows, follows[::-1], (spread.source, spread.target), (spread.target, spread.source)]
    keys = [source * size + target for source, target in ends]
    pairs, slot = np.unique(np.concatenate(keys), return_inverse=True)
    slots = np.split(slot, np.cumsum([len(key) for key in keys[:-1]]))
    basis, weight = np.full(len(pairs), BASIS["follow"]), np.ones(len(pairs), np.float32)
    for spreading in slots[2:]:
        basis[spreading], weight[spreading] = spread.basis, spread.weight
    source, target = np.divmod(pairs, size)
    elapsed = layout.posts.elapsed
    later = np.where(elapsed[source] > elapsed[target], source, target)
    table = _table(layout, source, target, times.take(later), basis, weight)
    for flag, holds in zip(FLAGS, slots, strict=True):
        values = np.zeros(len(pairs), bool)
        values[holds] = True
        table = table.append_column(flag.name, pa.array(values))
    return table


def _table(
    layout: Layout,
    source: np.ndarray,
    target: np.ndarray,
    time: pa.Array,
    basis: np.ndarray,
    weight: np.ndarray,
) -> pa.Table:
    graph = layout.graph[source]
    start = layout.starts[graph]
    return pa.table(
        {
            "graph": graph,
            "source": source - start,
            "target": target - start,
            "time": time,
            "weight": weight.astype(np.float32),
            "basis": pa.array(BASES).take(basis),
        }
    )
