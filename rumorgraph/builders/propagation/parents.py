"""Rules that give a parent to a repost that only names the original.

A repost's candidates are the earlier posts of its cascade: the original and its other reposts.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rumorgraph import resources
from rumorgraph.builders.common.forest import NONE
from rumorgraph.builders.propagation.follows import Follows
from rumorgraph.builders.propagation.options import PropagationOptions
from rumorgraph.builders.propagation.posts import BASIS, UNKNOWN, Posts
from rumorgraph.store.sql import arrow, database

_CELLS = 1 << 20  # how many (repost, candidate) pairs are weighed at once
_PARENT_BYTES = 280  # at the peak, as two flagged edges


@dataclass
class Edges:
    source: np.ndarray
    target: np.ndarray
    basis: np.ndarray
    weight: np.ndarray


class Cascades:
    """The posts that are in a cascade, sorted by cascade and then by time."""

    def __init__(self, rows: pa.Table, posts: Posts) -> None:
        members = np.flatnonzero(posts.cascade != NONE)
        self.node = members[np.argsort(posts.cascade[members], kind="stable")]
        self.place = np.arange(len(self.node))
        begins = np.diff(posts.cascade[self.node], prepend=NONE) != 0
        self.first = np.maximum.accumulate(np.where(begins, self.place, 0))
        self.elapsed = posts.elapsed[self.node]
        # The places of the reposts that need a parent and have a candidate.
        self.asking = np.flatnonzero(posts.inferable[self.node] & ~begins)
        self._rows, self.row = rows, posts.row[self.node]

    def column(self, name: str) -> pa.ChunkedArray:
        return self._rows[name].take(self.row)

    def query(self, sql: str, *columns: str) -> pa.Table:
        """Runs on `members`, which has these columns besides `place`, `first` and `asks`."""
        asks = np.bincount(self.asking, minlength=len(self.place)) > 0
        members = {"place": self.place, "first": self.first, "asks": asks}
        with database() as db:
            db.register(
                "members", pa.table(members | {name: self.column(name) for name in columns})
            )
            return arrow(db, sql)


def infer_parents(
    rows: pa.Table, posts: Posts, follows: Follows, options: PropagationOptions
) -> Edges | None:
    """Set `posts.parent` for the reposts that lack one. A rule with several returns them all."""
    if not posts.inferable.any():
        return None
    cascades = Cascades(rows, posts)
    if not len(cascades.asking):
        return None
    if options.parents == "window":
        found = _window(cascades, options)
    elif options.parents == "probabilistic":
        found = _probabilistic(cascades, options)
    else:
        found = _followed(cascades, follows, fall_back=options.parents == "followed")
    found.source, found.target = cascades.node[found.source], cascades.node[found.target]
    latest = np.diff(found.target, append=NONE) != 0  # edges come sorted by target, then source
    target = found.target[latest]
    posts.parent[target] = found.source[latest]
    posts.basis[target] = found.basis[latest]
    posts.weight[target] = found.weight[latest]
    return found if options.parents == "window" else None


def _followed(cascades: Cascades, follows: Follows, fall_back: bool) -> Edges:
    """The latest candidate whose author the reposter follows, weighted 1 / such authors.

    With `fall_back`, a repost without one takes the most-followed candidate, weighted by its share
    of the candidates' followers. Otherwise it stays under the original.
    """
    size, target = len(cascades.place), cascades.asking
    author = follows.author[cascades.row]
    written = np.sort(author * size + cascades.place)
    posted = np.asarray(cascades.column("created_at").cast(pa.int64()).fill_null(~UNKNOWN))
    parent, choices = np.full(size, NONE), np.zeros(size, np.int64)
    for asker, link in follows.of(author[target]):
        child, offset = target[asker], follows.followee[link] * size
        # The followed author's last post before this one. Another author's falls out of range.
        latest = written[np.searchsorted(written, offset + child) - 1] - offset
        fits = (cascades.first[child] <= latest) & (latest < child)
        fits &= follows.made[link] <= posted[child]
        np.maximum.at(parent, child[fits], latest[fits])
        np.add.at(choices, child[fits], 1)
    weight = 1 / np.maximum(choices, 1)
    if not fall_back:
        target = target[parent[target] != NONE]
        return Edges(
            parent[target], target, np.full(len(target), BASIS["diffusion"]), weight[target]
        )
    basis = np.where(parent[target] == NONE, BASIS["most_followed"], BASIS["followed"])
    left = target[parent[target] == NONE]
    followers = _followers(cascades)
    # Lifting each cascade above those before it makes one running maximum serve them all.
    lifted = np.unique(followers, return_inverse=True)[1] + cascades.first * size
    is_record = np.diff(np.maximum.accumulate(lifted), prepend=-1) > 0
    parent[left] = np.maximum.accumulate(np.where(is_record, cascades.place, 0))[left - 1]
    weight[left] = _follower_share(cascades, followers, parent[left], left)
    return Edges(parent[target], target, basis, weight[target])


def _window(cascades: Cascades, options: PropagationOptions) -> Edges:
    """Han et al.: every public candidate within the window, and any that mentions the reposter."""
    public = np.flatnonzero(cascades.column("rule_public"))
    span = options.window_hours * 3600e6
    asking = cascades.asking
    before = np.searchsorted(public, asking)
    sources, targets = [], []
    for step in range(1, options.max_parents + 1):
        asking, before = asking[before >= step], before[before >= step]
        source = public[before - step]
        near = (source >= cascades.first[asking]) & (
            cascades.elapsed[asking] - cascades.elapsed[source] <= span
        )
        asking, before = asking[near], before[near]
        sources.append(source[near])
        targets.append(asking)
    named = cascades.query("""
        SELECT naming.place, child.place
        FROM (SELECT place, first, unnest(rule_mentions) AS user_id FROM members) AS naming
        JOIN (FROM members WHERE asks) AS child USING (first, user_id)
        WHERE naming.place < child.place
    """, "user_id", "rule_mentions")  # fmt: skip
    count = sum(map(len, sources)) + len(named)
    resources.require(count * _PARENT_BYTES, f"Giving {count:,} parents", "lower `max_parents`")
    # One number for each pair sorts by target, then source, then the window before a mention.
    size = len(cascades.place)
    keys = [(target * size + source) * 2 for source, target in zip(sources, targets, strict=True)]
    keys.append((np.asarray(named[1]) * size + np.asarray(named[0])) * 2 + 1)
    pair, mentioned = np.divmod(np.sort(np.concatenate(keys)), 2)
    distinct = np.diff(pair, prepend=-1) != 0
    target, source = np.divmod(pair[distinct], size)
    counts = np.bincount(target, minlength=size)
    latest = np.cumsum(counts)[target] - np.arange(len(target)) <= options.max_parents
    basis = np.where(mentioned[distinct][latest], BASIS["mention"], BASIS["window"])
    target = target[latest]
    return Edges(source[latest], target, basis, 1 / np.minimum(counts, options.max_parents)[target])


def _probabilistic(cascades: Cascades, options: PropagationOptions) -> Edges:
    """PDI (DeVerna et al. 2024): one draw from a mix of followers and recency.

    The weight is the drawn parent's probability. Draws depend on the post's id alone, so that other
    posts and the shard's bounds cannot change them.
    """
    target = cascades.asking
    hashed = f"SELECT md5_number_lower('{options.draw} ' || post_id) FROM members ORDER BY place"
    bits = np.asarray(cascades.query(hashed, "post_id")[0])[target]
    by_followers = (bits >> np.uint64(32)) / 2**32 < options.gamma
    chance = (bits & np.uint64(2**32 - 1)) / 2**32

    followers = _followers(cascades)
    running = np.concatenate([[0], np.cumsum(followers)])
    first = cascades.first[target]
    total = running[target] - running[first]
    drawn = running[first] + (chance * total).astype(np.int64)
    parent = np.where(
        total > 0,
        np.searchsorted(running, drawn, side="right") - 1,
        first + (chance * (target - first)).astype(np.int64),
    )

    recency = np.zeros(len(target))
    reach = np.minimum(target - first, options.lookback)
    order = np.argsort(reach, kind="stable")  # so that small cascades get narrow blocks
    rows = max(_CELLS // options.lookback, 1)
    for start in range(0, len(order), rows):
        block = order[start : start + rows]
        back = np.arange(1, reach[block].max() + 1)
        candidates = np.maximum(target[block, None] - back, first[block, None])
        seconds = (cascades.elapsed[target[block], None] - cascades.elapsed[candidates]) / 1e6
        pull = np.where(back <= reach[block, None], (np.abs(seconds) + 0.1) ** -options.alpha, 0)
        summed = np.cumsum(pull, axis=1)
        step = (summed <= chance[block, None] * summed[:, -1:]).sum(axis=1)
        parent[block] = np.where(by_followers[block], parent[block], target[block] - 1 - step)
        step = target[block] - 1 - parent[block]
        picked = pull[np.arange(len(block)), np.minimum(step, len(back) - 1)]
        recency[block] = np.where(step < len(back), picked, 0) / summed[:, -1]

    share = _follower_share(cascades, followers, parent, target)
    weight = options.gamma * share + (1 - options.gamma) * recency
    return Edges(parent, target, np.full(len(target), BASIS["probabilistic"]), weight)


def _followers(cascades: Cascades) -> np.ndarray:
    return np.maximum(np.asarray(cascades.column("rule_followers").fill_null(0)), 0)


def _follower_share(
    cascades: Cascades, followers: np.ndarray, parent: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """The parent's share of all candidates' followers; an equal share where none has any."""
    running = np.concatenate([[0], np.cumsum(followers)])
    first = cascades.first[target]
    total = running[target] - running[first]
    return np.where(total > 0, followers[parent] / np.maximum(total, 1), 1 / (target - first))
