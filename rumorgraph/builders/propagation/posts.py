"""A shard's posts as a forest of what was observed, before any parent is inferred."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import resources
from rumorgraph.builders.common.forest import NONE, along_ancestors, cycle_heads, depths, renumbered
from rumorgraph.builders.common.ranges import pair_keys
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, scalar

UNKNOWN = np.iinfo(np.int64).min  # a time
_POST_BYTES = 1500  # at the peak of a shard

# Where an edge came from. The first six were observed; `original` is all that a repost says.
BASES = (
    "dataset", "via", "reply", "quote", "thread", "original",
    "followed", "most_followed", "diffusion", "window", "mention", "probabilistic",
    "root", "follow",
)  # fmt: skip
BASIS = {name: code for code, name in enumerate(BASES)}


@dataclass
class Posts:
    """Arrays with an entry for each node. Every parent comes before its children."""

    row: np.ndarray  # in the table that `read_nodes` gives
    story: np.ndarray  # its story's position
    is_source: np.ndarray
    is_repost: np.ndarray
    elapsed: np.ndarray  # microseconds since the story began, or UNKNOWN
    parent: np.ndarray
    basis: np.ndarray  # a position in BASES
    # For a repost, and for an original that has reposts, a number that they share; else -1.
    cascade: np.ndarray
    inferable: np.ndarray  # a repost whose parent no source gave
    weight: np.ndarray

    def __len__(self) -> int:
        return len(self.row)

    def take(self, order: np.ndarray) -> Self:
        taken = type(self)(*(getattr(self, field.name)[order] for field in fields(self)))
        taken.parent = renumbered(taken.parent, order, len(self))
        return taken


def read_nodes(db: Database) -> pa.Table:
    """The rows of `spread`, in no set order."""
    if scalar(db, "SELECT count(*) FROM posts") * _POST_BYTES > resources.memory() / 2:
        kept = scalar(db, "SELECT count(*) FROM spread")
        what = f"A shard of {kept:,} posts, most of them in one story,"
        resources.require(kept * _POST_BYTES, what, "cut the graphs with `hours` or `posts`")
    query = """
        SELECT * EXCLUDE (kind, delay, is_cut, span), kind = 'repost' AS reposting,
            kind = 'quote' AS quoting, coalesce(given_key, parent_key) IS NOT NULL AS names_parent
        FROM spread
    """
    return arrow(db, query).combine_chunks()


def link_posts(rows: pa.Table, counted: dict[str, int]) -> Posts:
    """Link each post to the parent that its source gave, and repair what cannot be right."""
    size = len(rows)
    keys = {"position": "ascending", "is_source": "descending", "elapsed": "ascending"}
    order = np.asarray(pc.sort_indices(rows, [*keys.items(), ("post_id", "ascending")]), np.int64)
    given, via, named, thread = _look_up(
        rows, order, ["given_key", "via_key", "parent_key", "root_key"]
    )
    is_source, is_repost, is_quote, names_parent = (
        np.asarray(rows[name].fill_null(False))[order]
        for name in ("is_source", "reposting", "quoting", "names_parent")
    )
    own = np.arange(size)
    counted["parents dropped: a post named itself"] = int(((given == own) | (named == own)).sum())
    choices = [np.where(found == own, NONE, found) for found in (given, via, named, thread)]
    present = [found != NONE for found in choices]
    parent = np.select(present, choices, NONE)
    said = np.select([is_repost, is_quote], [BASIS["original"], BASIS["quote"]], BASIS["reply"])
    basis = np.select(present, [BASIS["dataset"], BASIS["via"], said, BASIS["thread"]], NONE)
    inferable = is_repost & ~present[0] & ~present[1]
    orphans = names_parent & ~is_source & ~np.any(present[:3], axis=0)
    counted["posts whose parent is not in the graph"] = int(orphans.sum())

    parent[is_source] = NONE
    heads = cycle_heads(parent)
    parent[heads] = NONE
    inferable[heads] = inferable[is_source] = False
    counted["parents dropped: they made a cycle"] = len(heads)

    # The one repair of times: a post that is earlier than an ancestor takes the ancestor's time.
    stated = np.asarray(rows["elapsed"].fill_null(UNKNOWN))[order]
    latest = along_ancestors(parent, stated, np.maximum)
    timed = stated != UNKNOWN
    counted["posts earlier than an ancestor, moved to its time"] = int(
        (timed & (latest > stated)).sum()
    )
    posts = Posts(
        row=order,
        story=np.asarray(rows["position"])[order],
        is_source=is_source,
        is_repost=is_repost,
        elapsed=np.where(timed, latest, UNKNOWN),
        parent=parent,
        basis=basis,
        cascade=np.where(timed, _cascades(rows, order, named, is_repost), NONE),
        inferable=inferable & timed,
        weight=np.ones(size, np.float32),
    )
    return posts.take(np.lexsort((depths(parent), latest, ~is_source, posts.story)))


def _look_up(rows: pa.Table, order: np.ndarray, columns: list[str]) -> list[np.ndarray]:
    """For each row in `order`, the places of the posts of its story that these columns name."""
    story = np.asarray(rows["position"])[order]

    def keys(column: str) -> pa.Array:
        values, missing = np.asarray(rows[column].fill_null(0)), np.asarray(rows[column].is_null())
        return pa.array(pair_keys(story, values[order]), mask=missing[order])

    places = pc.index_in(pa.chunked_array(map(keys, columns)), keys("post_key"))
    return np.split(np.asarray(places.fill_null(NONE), np.int64), len(columns))


def _cascades(
    rows: pa.Table, order: np.ndarray, named: np.ndarray, is_repost: np.ndarray
) -> np.ndarray:
    """A cascade is numbered by its original's place, or past all places if that is missing."""
    cascade = np.where(is_repost, named, NONE)
    lost = np.flatnonzero(is_repost & (named == NONE))
    original = rows["parent_key"].take(order[lost]).combine_chunks().dictionary_encode().indices
    key = np.asarray(rows["position"], np.int64)[order[lost]] * len(rows) + np.asarray(
        original.fill_null(0)
    )
    numbers = len(rows) + np.unique(key, return_inverse=True)[1]
    cascade[lost] = np.where(np.asarray(original.is_valid()), numbers, NONE)
    originals = named[is_repost & (named != NONE)]
    originals = originals[~is_repost[originals]]
    cascade[originals] = originals
    return cascade
