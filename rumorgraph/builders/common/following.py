"""Finds the follows among each story's sharers, in a file of all follows that the shards share."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.base import Lookup
from rumorgraph.builders.common.ranges import expand, find, joined, pair_keys
from rumorgraph.schema.table import TIME
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

_AVID = 1000  # an account that follows fewer is never worth a loop of its own
_FOUND = pa.schema(
    {
        "position": pa.int32(),
        "follower_key": pa.uint64(),
        "followee_key": pa.uint64(),
        "created_at": TIME,
    }
)


@dataclass
class FollowsAmongSharers(Lookup):
    """Rows of a story's `position`, `follower_key`, `followee_key` and `created_at`."""

    source: str = "follows"
    # A query on a shard's inputs, for the `position` and `user_key` of those who have no post.
    more_sharers: str | None = None

    def query(self) -> str:
        return f"""
            SELECT hash(follower_id) AS follower_key, hash(followee_id) AS followee_key, created_at
            FROM {self.source} WHERE follower_key != followee_key ORDER BY follower_key
        """

    def rows(self, db: Database, path: Path) -> pa.Table:
        if not (count := _open(path).num_record_batches):
            return _FOUND.empty_table()
        sharers = _Sharers(arrow(db, f"""
            SELECT position, user_key FROM posts WHERE user_id IS NOT NULL
            {f"UNION ALL {self.more_sharers}" if self.more_sharers else ""}
        """))  # fmt: skip
        found = []
        for index in range(count):
            batch = _open(path).get_batch(index)  # mapped anew, so that one batch is in memory
            sharer, row = joined(sharers.follows_in(batch), 2)
            position = pa.array(sharers.story[sharer], pa.int32())
            found.append(batch.take(row).add_column(0, "position", position).cast(_FOUND))
        likely = pa.Table.from_batches(found).combine_chunks()
        keys = pair_keys(np.asarray(likely["position"]), np.asarray(likely["followee_key"]))
        return likely.filter(pc.is_in(keys, pa.array(sharers.pairs)))


class _Sharers:
    """Each user once for each of their stories, sorted by `user`."""

    def __init__(self, rows: pa.Table) -> None:
        story, user = np.asarray(rows[0]), np.asarray(rows[1])
        keys = pair_keys(story, user)
        first = np.argsort(keys)
        first = first[np.diff(keys[first], prepend=~keys[first[:1]]) != 0]
        first = first[np.argsort(user[first])]
        self.story, self.user, self.pairs = story[first], user[first], keys[first]
        self.salt = pair_keys(self.story, np.zeros_like(self.user))
        self.number = np.asarray(pa.array(self.story).dictionary_encode().indices)
        self.sizes = np.bincount(self.number)
        self.by_story = self.user[np.argsort(self.number)]
        # Most follows lead outside the story, and this table turns 15 in 16 of those away.
        self.mask = np.uint64((16 << len(first).bit_length()) - 1)
        self.marked = np.zeros(self.mask + 1, bool)
        self.marked[self.pairs & self.mask] = True

    def follows_in(self, batch: pa.RecordBatch) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Sharers, and the rows of the batch in which they may follow another of the story's."""
        follower, followee = np.asarray(batch[0]), np.asarray(batch[1])
        low = np.searchsorted(self.user, follower[0])
        sharer = np.arange(low, np.searchsorted(self.user, follower[-1], side="right"))
        starts = np.searchsorted(follower, self.user[sharer])
        counts = np.searchsorted(follower, self.user[sharer], side="right") - starts
        avid = counts > np.maximum(self.sizes[self.number[sharer]], _AVID)

        salt = self.salt[sharer]
        for owner, row in expand(starts, np.where(avid, 0, counts)):
            keys = followee[row] + salt[owner]
            likely = np.flatnonzero(self.marked[(keys & self.mask).view(np.int64)])
            yield sharer[owner[likely]], row[likely]

        # Who follows more people than a story has sharers is searched for each of those instead.
        offsets = np.cumsum(self.sizes) - self.sizes
        sharer, starts, counts = sharer[avid], starts[avid], counts[avid]
        for own in np.split(np.arange(len(sharer)), np.flatnonzero(np.diff(starts)) + 1):
            for start, count in zip(starts[own[:1]], counts[own[:1]], strict=True):
                rows = start + np.argsort(followee[start : start + count])
                followed, stories = followee[rows], self.number[sharer[own]]
                for owner, other in expand(offsets[stories], self.sizes[stories]):
                    place = find(followed, self.by_story[other])
                    yield sharer[own[owner[place >= 0]]], rows[place[place >= 0]]


def _open(path: Path) -> pa.ipc.RecordBatchFileReader:
    return pa.ipc.open_file(pa.memory_map(str(path)))
