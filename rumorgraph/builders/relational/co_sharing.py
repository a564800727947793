"""Ties each user to the few who took part in a story just before: all pairs would be quadratic.

This relation has ten edges for each post, so it is made from arrays and not by a query.
"""

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.knowing import microseconds
from rumorgraph.schema.table import TIME
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

_NEVER = np.iinfo(np.int64).max
_LOW = (1 << 32) - 1  # a pair of users is one number, with 32 bits for each

_QUEUE = """
    SELECT node, time, delay, row_number() OVER (PARTITION BY turn ORDER BY delay, id) - 1 AS ahead
    FROM (SELECT graph, turn, user_key AS key, min(time) AS time, min(delay) AS delay
          FROM acts GROUP BY ALL)
    JOIN user_nodes USING (graph, key) ORDER BY turn, ahead
"""


def co_sharing(db: Database, users: pa.Table, reach: int, *, merge: bool) -> pa.Table:
    """Edges in both directions, by graph, source and target. With `merge`, one for each pair."""
    pair, time, closeness = _events(arrow(db, _QUEUE), reach)
    weight = np.ones(len(pair), np.float32)
    if merge and len(pair):
        pair, time, closeness, weight = _merged(pair, time, closeness)
    pairs = np.concatenate([pair, (pair & _LOW) << 32 | pair >> 32])
    order = np.argsort(pairs, kind="quicksort" if merge else "stable")
    pairs = pairs[order]
    order[order >= len(pair)] -= len(pair)
    graph = users["graph"].to_numpy()
    place = (np.arange(len(graph)) - np.searchsorted(graph, graph)).astype(np.int32)
    columns = {
        "graph": graph[pairs >> 32],
        "source": place[pairs >> 32],
        "target": place[pairs & _LOW],
        "time": pa.array(time, mask=time == _NEVER).cast(TIME).take(order),
        "weight": weight[order],
        "closeness": pa.array(closeness, mask=np.isnan(closeness)).take(order),
    }
    return pa.table(columns | {"basis": pa.repeat("co_sharing", len(order))})


def _events(queue: pa.Table, reach: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair, the lower user first, with the later one's time and how close the two were."""
    ties = np.minimum(queue["ahead"].to_numpy(), reach)
    later = np.repeat(np.arange(len(queue)), ties)
    earlier = later - (ties.cumsum()[later] - np.arange(len(later)))
    node, delay = queue["node"].to_numpy(), np.asarray(queue["delay"], float)
    one, other = node[later], node[earlier]
    return (
        np.minimum(one, other) << 32 | np.maximum(one, other),
        microseconds(queue["time"], _NEVER)[later],
        (3600 / (3600 + delay[later] - delay[earlier])).astype(np.float32),
    )


def _merged(
    pair: np.ndarray, time: np.ndarray, closeness: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each pair's first event, and how many it has."""
    order = np.argsort(pair)
    pair, time, closeness = pair[order], time[order], closeness[order]
    starts = np.flatnonzero(np.diff(pair, prepend=-1))
    counts, first = np.diff(starts, append=len(pair)), np.minimum.reduceat(time, starts)
    closeness[time != np.repeat(first, counts)] = np.nan
    return pair[starts], first, np.fmin.reduceat(closeness, starts), counts.astype(np.float32)
