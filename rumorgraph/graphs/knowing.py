"""When each row of one graph of all stories became known, so that no story hears of a later one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs.spec import NodeType, Spec

NO_TIME = -1  # times are microseconds since 1970, and an integer array has no null


def microseconds(times: pa.ChunkedArray, unknown: int = NO_TIME) -> np.ndarray:
    return np.asarray(times.cast(pa.int64()).fill_null(unknown))


def nodes_known(rows: pa.Table) -> np.ndarray:
    """A node is known from its time. A story is known from its `cutoff`, when it is complete."""
    names = [name for name in ("cutoff", "time") if name in rows.column_names]
    return microseconds(pc.coalesce(*rows.select(names).columns))


def edges_known(rows: pa.Table, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """An edge is known from its time, and never before its ends, whose times are given."""
    return np.asarray(np.maximum(microseconds(rows["time"]), np.maximum(sources, targets)))


def late_features(spec: Spec, kind: NodeType) -> list[str]:
    """Those that sum up the whole graph, later stories included, such as a user's degree."""
    if spec.target in (None, kind.name):
        return []
    return [feature.name for feature in kind.features if not feature.instant]
