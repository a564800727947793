"""Who follows whom among the authors of each graph."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import resources
from rumorgraph.errors import InputError
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

_PAIR_BYTES = 200  # what a pair of posts takes at the peak, as two flagged edges


class Follows:
    """An author is numbered by their first node in a graph, of the `size` nodes in `laid`."""

    def __init__(self, db: Database, size: int) -> None:
        db.execute("""
            CREATE TEMP TABLE authors AS
            SELECT node, graph, story_id, user_key,
                min(node) OVER (PARTITION BY graph, user_key) AS author
            FROM laid JOIN nodes USING (row) SEMI JOIN follows USING (story_id)
        """)
        written = arrow(db, "SELECT node, author FROM authors")
        self.author = np.arange(size)
        self.author[np.asarray(written[0])] = np.asarray(written[1])
        self.posts = np.bincount(self.author, minlength=size)
        linked = arrow(db, """
            WITH firsts AS (FROM authors WHERE node = author)
            SELECT follower.author, followee.author, follows.created_at
            FROM follows JOIN windows USING (story_id)
            JOIN firsts AS follower
                ON follower.story_id = follows.story_id AND follower.user_key = follower_key
            JOIN firsts AS followee
                ON followee.graph = follower.graph AND followee.user_key = followee_key
            WHERE coalesce(follows.created_at <= cutoff, true)
        """)  # fmt: skip
        self.follower, self.followee = np.asarray(linked[0]), np.asarray(linked[1])
        self.made = linked[2]

    def degrees(self) -> tuple[np.ndarray, np.ndarray]:
        """For each node, the posts of those its author follows, and of its author's followers."""
        size = len(self.author)
        return (
            np.bincount(self.follower, self.posts[self.followee], size)[self.author],
            np.bincount(self.followee, self.posts[self.follower], size)[self.author],
        )

    def pairs(self, times: pa.Array | None) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of nodes where the first's author follows the second's.

        With the nodes' `times`, a follow counts only if it was made by the later of the two.
        """
        counts = self.posts[self.follower] * self.posts[self.followee]
        # Two prolific authors alone can give millions.
        if (needed := int(counts.sum()) * _PAIR_BYTES) > resources.memory():
            raise InputError(
                f"Follows link {counts.sum():,} pairs of posts in one shard, which takes about "
                f"{needed / 2**30:.0f} GB. Raise --memory, cut the graphs with `hours` or `posts`, "
                'or use shape "tree".'
            )
        link = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(link)) - (np.cumsum(counts) - counts)[link]
        first, second = np.divmod(within, self.posts[self.followee][link])
        nodes, starts = np.argsort(self.author, kind="stable"), np.cumsum(self.posts) - self.posts
        source = nodes[starts[self.follower][link] + first]
        target = nodes[starts[self.followee][link] + second]
        if times is None:
            return source, target
        made = self.made.take(link).cast(times.type)
        late = (pc.greater(made, times.take(end)).fill_null(False) for end in (source, target))
        in_time = ~np.asarray(pc.and_(*late))
        return source[in_time], target[in_time]
