"""Who follows whom among the authors of each story, and so among the posts of each graph."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import resources
from rumorgraph.builders.common.forest import NONE
from rumorgraph.builders.common.ranges import expand, find, joined, pair_keys
from rumorgraph.builders.propagation.posts import UNKNOWN
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

_PAIR_BYTES = 150  # what a pair of posts takes at the peak, as two flagged edges


class Follows:
    """The follows made by each story's cut-off. An author is one user in one story."""

    def __init__(self, db: Database, rows: pa.Table) -> None:
        found = arrow(db, f"""
            SELECT position, follower_key, followee_key,
                coalesce(epoch_us(created_at), {UNKNOWN})::BIGINT
            FROM follows JOIN windows USING (position) WHERE coalesce(created_at <= cutoff, true)
        """)  # fmt: skip
        story, *ends, made = map(np.asarray, found.columns)
        keys = pair_keys(np.asarray(rows["position"]), np.asarray(rows["user_key"]))
        authors = pa.array(keys).dictionary_encode()
        self.author = np.asarray(authors.indices, np.int64)  # of each row
        asked = pa.chunked_array([pair_keys(story, keys) for keys in ends])
        numbers = np.asarray(pc.index_in(asked, authors.dictionary).fill_null(NONE))
        follower, followee = np.split(numbers, 2)
        kept = np.flatnonzero((follower != NONE) & (followee != NONE))
        kept = kept[np.argsort(follower[kept])]
        self.followee, self.made = followee[kept].astype(np.int64), made[kept]
        self._counts = np.bincount(follower[kept], minlength=len(authors.dictionary))
        self._starts = np.cumsum(self._counts) - self._counts

    def of(self, authors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Places in `authors`, each with one of its follows' places in `followee` and `made`."""
        return expand(self._starts[authors], self._counts[authors])


class FollowsInGraphs:
    """`row` and `graph` are each node's. A writer is one author in one graph."""

    def __init__(self, follows: Follows, row: np.ndarray, graph: np.ndarray) -> None:
        graphs, self.size = graph.max(initial=0) + 1, len(row)
        nodes = np.flatnonzero((row != NONE) & bool(len(follows.made)))
        keys = follows.author[row[nodes]] * graphs + graph[nodes]
        order = np.argsort(keys, kind="stable")
        self.nodes = nodes[order]  # by writer, each one's in the graph's order
        self.starts = np.flatnonzero(np.diff(keys[order], prepend=NONE))
        self.posts = np.diff(self.starts, append=len(nodes))
        writers = keys[order[self.starts]]
        author, self.graph = np.divmod(writers, graphs)

        def links() -> Iterator[tuple[np.ndarray, ...]]:
            for writer, link in follows.of(author):
                other = find(writers, follows.followee[link] * graphs + self.graph[writer])
                here = other != NONE
                yield writer[here], other[here], follows.made[link[here]]

        self.follower, self.followee, self.made = joined(links(), 3)

    def degrees(self) -> tuple[np.ndarray, np.ndarray]:
        """For each node, the posts of those its author follows, and of its author's followers."""

        def degree(own: np.ndarray, other: np.ndarray) -> np.ndarray:
            summed = np.bincount(own, self.posts[other], len(self.posts))
            return np.bincount(self.nodes, np.repeat(summed, self.posts), self.size)

        return degree(self.follower, self.followee), degree(self.followee, self.follower)

    def pairs(
        self, most: int, times: np.ndarray | None, counted: dict[str, int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The pairs of nodes where the first's author follows the second's.

        Two prolific authors alone can give millions, so in a graph with more than `most` only first
        posts are paired. With the nodes' `times`, a follow must be made by the later of the two.
        """
        counts = self.posts[self.follower] * self.posts[self.followee]
        graphs = self.graph.max(initial=0) + 1
        crowded = np.bincount(self.graph[self.follower], counts, graphs) > most
        counted[f"graphs with over {most:,} `follow_pairs`, where follows link first posts"] = int(
            crowded.sum()
        )
        posts = np.where(crowded[self.graph], 1, self.posts)
        counts = posts[self.follower] * posts[self.followee]
        resources.require(
            int(counts.sum()) * _PAIR_BYTES,
            f"Linking {counts.sum():,} pairs of posts by follows",
            'cut the graphs with `hours` or `posts`, or use shape "tree"',
        )

        def blocks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
            for link, within in expand(np.zeros_like(counts), counts):
                follower, followee = self.follower[link], self.followee[link]
                first, second = np.divmod(within, posts[followee])
                source = self.nodes[self.starts[follower] + first]
                target = self.nodes[self.starts[followee] + second]
                if times is not None:
                    earlier = np.minimum(times[source], times[target])
                    later = np.maximum(times[source], times[target])
                    in_time = (self.made[link] <= later) | (earlier == UNKNOWN)
                    source, target = source[in_time], target[in_time]
                yield source, target

        source, target = joined(blocks(), 2)
        return source, target
