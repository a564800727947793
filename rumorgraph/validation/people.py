"""Who took part in which story, and who follows whom, gathered a shard at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from rumorgraph.graphs import Batch, Spec
from rumorgraph.graphs.splits.grouping import numbers
from rumorgraph.validation.trial import Trial

ENOUGH_FOLLOWS = 1_000_000  # they are only drawn


@dataclass(frozen=True)
class People:
    shared: csr_array  # a row for each target and a column for each user
    follows: np.ndarray  # of shape (2, pairs): columns of `shared`, the lower first

    @classmethod
    def of(cls, trial: Trial) -> "People":
        # A user has a number in each shard at first, and then one in all.
        authors = trial.targets["user_id"].combine_chunks()
        names, count = [authors], len(authors)
        shares = [_distinct(np.arange(count), np.arange(count))]
        follows = [np.empty((2, 0), np.int64)]
        for batch in trial.batches():
            distinct, users = _users(batch, trial.graphs.spec, count)
            names.append(distinct)
            count += len(distinct)
            shares += [_distinct(*pairs) for pairs in _shares(trial, batch, users)]
            if sum(pairs.shape[1] for pairs in follows) < ENOUGH_FOLLOWS:
                follows += [_distinct(*pairs) for pairs in _follows(batch, users)]
        coded = pa.concat_arrays([each.cast(pa.large_string()) for each in names])
        coded = coded.dictionary_encode()
        number = np.asarray(coded.indices.fill_null(-1))
        owner, user = np.hstack(shares)
        owner, user = owner[number[user] >= 0], number[user[number[user] >= 0]]
        shape = len(authors), len(coded.dictionary)
        shared = csr_array((np.ones(len(user), bool), (owner, user)), shape=shape)
        low, high = np.sort(number[np.hstack(follows)], axis=0)
        return cls(shared.astype(float), _distinct(low[low < high], high[low < high]))


def _users(batch: Batch, spec: Spec, start: int) -> tuple[pa.Array, dict[str, np.ndarray]]:
    """The batch's users, and by type each node's position among them, from `start`, or -1."""
    names, users = [pa.array([], pa.string())], {}
    for kind in spec.nodes:
        rows, column = batch.nodes[kind.name].rows, "id" if kind.identifies == "user" else "user_id"
        if column in rows.column_names:
            coded = rows[column].cast(pa.string()).combine_chunks().dictionary_encode()
            own = np.asarray(coded.indices.fill_null(-1), np.int64)
            users[kind.name] = np.where(own < 0, -1, own + start + sum(map(len, names)))
            names.append(coded.dictionary)
    return pa.concat_arrays(names), users


def _shares(
    trial: Trial, batch: Batch, users: dict[str, np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for name, user in users.items():
        yield trial.owners(batch, name), user
    # In one large graph, a target's users are also its neighbours of other types.
    for relation in batch.edges:
        for end, own, other in ((0, relation[0], relation[2]), (1, relation[2], relation[0])):
            if own == trial.graphs.spec.target != other and other in users:
                index = batch.edge_index(relation, joined=True)
                yield batch.target[index[end]], users[other][index[1 - end]]


def _follows(batch: Batch, users: dict[str, np.ndarray]) -> Iterator[np.ndarray]:
    """From relations and edge flags named `follows`."""
    for (source, name, target), block in batch.edges.items():
        flagged = "follows" in block.rows.column_names
        if (flagged or name == "follows") and source in users and target in users:
            index = batch.edge_index((source, name, target), joined=True)
            index = index[:, numbers(block.rows["follows"]) > 0] if flagged else index
            yield np.array([users[source][index[0]], users[target][index[1]]])


def _distinct(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Each pair once, without those that have a -1."""
    keys = np.sort((left.astype(np.int64) << 32 | right)[(left >= 0) & (right >= 0)])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.array([keys >> 32, keys & 0xFFFFFFFF], np.int32)
