"""Which rows a public export has to cut down to their ids."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs import Batch, Spec

# X allows ids only. Reddit and each Mastodon server set their own terms, and the terms of any other
# source are unknown here, so all but these platforms are treated as X is.
OPEN_PLATFORMS = ("bluesky",)
OPEN_GROUPS = ("network", "cascade", "edge")  # features of the graph's shape, not of its content


def closed_targets(targets: pa.Table, public_ids: pa.Array) -> np.ndarray:
    """True for a story or post that stems from a platform whose content may not be passed on."""
    on_open_platform = pc.is_in(targets["platform"], pa.array(OPEN_PLATFORMS))
    unshared = pc.and_(pc.is_in(targets["target_id"], public_ids), pc.equal(targets["size"], 0))
    return ~np.asarray(pc.or_(on_open_platform, unshared.fill_null(False)))


def withheld_rows(
    batch: Batch, spec: Spec, closed: np.ndarray, public_ids: pa.Array
) -> dict[str, np.ndarray]:
    """A mask for each table of the batch.

    A post or user goes by its own platform, and an edge by its two ends. Any other row may have
    been derived from any post of its graph, so it is withheld if one of them is.
    """
    graph = {kind.name: batch.nodes[kind.name].rows["graph"].to_numpy() for kind in spec.nodes}
    owner = graph[spec.target] if spec.target else np.arange(len(batch))
    graphs = np.zeros(len(batch), bool)
    graphs[owner[np.append(closed, True)[batch.target]]] = True
    is_open = {}
    for kind in spec.nodes:
        ids = batch.nodes[kind.name].rows["id"]
        prefixed = [np.asarray(pc.starts_with(ids, f"{name}:")) for name in OPEN_PLATFORMS]
        is_open[kind.name] = np.any(prefixed, axis=0) & (kind.identifies in ("post", "user"))
        if kind.identifies in ("post", "user"):
            passes = is_open[kind.name] | np.asarray(pc.is_in(ids, public_ids))
            graphs[graph[kind.name][~passes]] = True
    nodes = {name: graphs[graph[name]] & ~is_open[name] for name in graph}
    masks = {"graphs": graphs} | {kind.part: nodes[kind.name] for kind in spec.nodes}
    for edge in spec.edges:
        source, target = batch.edge_index(edge.relation, joined=True)
        masks[edge.part] = nodes[edge.source][source] | nodes[edge.target][target]
    return masks
