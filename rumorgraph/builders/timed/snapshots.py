"""Each snapshot is a graph of the events up to its moment."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.common.linking import merged
from rumorgraph.builders.common.spread import ENDLESS_HOURS
from rumorgraph.builders.timed.events import times_of, with_values
from rumorgraph.graphs import Feature, Shard, Spec
from rumorgraph.resources import require
from rumorgraph.schema.table import TIME

SNAPSHOT = Feature(
    name="snapshot",
    group="timing",
    doc="Which of the moments asked for the snapshot shows, from 0.",
    encoding="raw",
    optional=False,
    instant=True,
)


def as_snapshots(
    events: Shard, spec: Spec, moments: tuple[float, ...] | tuple[datetime, ...]
) -> Shard:
    """A graph's snapshots are consecutive. It has none from before it began."""
    size = sum(rows.nbytes for rows in events.parts(spec).values())
    require(2 * size * len(moments), "Making the snapshots", "ask for fewer, or for `events`")
    began = times_of(events.graphs)[:, None]
    if isinstance(moments[0], datetime):
        until = np.asarray(pa.array(moments, TIME).cast(pa.int64())) + np.zeros_like(began)
    else:
        hours = np.minimum(np.array(moments), ENDLESS_HOURS)
        until = began + np.round(hours * 3600e6).astype(np.int64)
    shown = until >= began
    if spec.rooted:
        roots = events.nodes[spec.nodes[0].name]
        shown &= until >= times_of(roots)[events.offsets(roots)[:-1], None]
    number = np.cumsum(shown).reshape(shown.shape) - 1

    def repeated(rows: pa.Table) -> pa.Table:
        # Nodes are in order of time, so those of a snapshot keep their numbers in the next.
        graph, time = rows["graph"].to_numpy(), times_of(rows)
        steps = range(len(moments))
        taken = [np.flatnonzero(shown[graph, k] & (time <= until[graph, k])) for k in steps]
        owner = np.concatenate([number[graph[taken[k]], k] for k in steps])
        order = np.argsort(owner, kind="stable")
        return with_values(rows.take(np.concatenate(taken)[order]), graph=owner[order])

    series, step = np.nonzero(shown)
    graphs = events.graphs.take(series)
    names = graphs["graph_id"].combine_chunks()
    graphs = with_values(
        graphs.append_column("series", names).append_column("snapshot", pa.array(step, pa.int32())),
        graph_id=pc.binary_join_element_wise(names, pa.array(step).cast(pa.string()), " "),
        time=until[shown],
    )
    by_pair = [(name, "ascending") for name in ("graph", "source", "target", "time")]
    return Shard(
        graphs,
        {name: repeated(rows) for name, rows in events.nodes.items()},
        {
            relation: merged(repeated(rows.sort_by(by_pair)))
            for relation, rows in events.edges.items()
        },
        events.counted | {"snapshots left out: before their graph began": int((~shown).sum())},
    )
