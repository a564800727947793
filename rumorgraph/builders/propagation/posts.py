"""A shard's posts as a forest of what was observed, before any parent is inferred."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa

from rumorgraph.builders.forest import NONE, along_ancestors, cycle_heads, depths, renumbered
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

UNKNOWN = np.iinfo(np.int64).min  # a time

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

    row: np.ndarray  # in the table `nodes`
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


def read_posts(db: Database, counted: dict[str, int]) -> Posts:
    """Number the table `spread` as `nodes`, and link and repair what sources said of parents."""
    db.execute("""
        CREATE TEMP TABLE nodes AS
        SELECT spread.*, position,
            row_number() OVER (ORDER BY position, is_source DESC, elapsed, post_id) - 1 AS row
        FROM spread JOIN windows USING (story_id)
    """)
    lookups = {"given": "given_parent", "via": "via_id", "named": "parent_id", "thread": "root_id"}
    rows = arrow(db, """
        SELECT position, is_source, elapsed, kind IS NOT DISTINCT FROM 'repost' AS is_repost,
            kind IS NOT DISTINCT FROM 'quote' AS is_quote,
            coalesce(given_parent, parent_id) IS NOT NULL AS names_parent
        FROM nodes ORDER BY row
    """)  # fmt: skip
    size = len(rows)
    given, via, named, thread = (_look_up(db, column, size) for column in lookups.values())
    is_source, is_repost, is_quote, names_parent = (
        np.asarray(rows[name]) for name in ("is_source", "is_repost", "is_quote", "names_parent")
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
    stated = np.asarray(rows["elapsed"].fill_null(UNKNOWN))
    latest = along_ancestors(parent, stated, np.maximum)
    timed = stated != UNKNOWN
    counted["posts earlier than an ancestor, moved to its time"] = int(
        (timed & (latest > stated)).sum()
    )
    posts = Posts(
        row=own,
        story=np.asarray(rows["position"]),
        is_source=is_source,
        is_repost=is_repost,
        elapsed=np.where(timed, latest, UNKNOWN),
        parent=parent,
        basis=basis,
        cascade=np.where(timed, _cascades(db, named, is_repost, size), NONE),
        inferable=inferable & timed,
        weight=np.ones(size, np.float32),
    )
    return posts.take(np.lexsort((depths(parent), latest, ~is_source, posts.story)))


def _look_up(db: Database, column: str, size: int) -> np.ndarray:
    """For each node, the node of its story that the column names."""
    pairs = arrow(db, f"""
        SELECT child.row AS child, other.row AS other
        FROM nodes AS child JOIN nodes AS other
            ON other.position = child.position AND other.post_id = child.{column}
        WHERE child.{column} IS NOT NULL
    """)  # fmt: skip
    return scattered(pairs, size)


def _cascades(db: Database, named: np.ndarray, is_repost: np.ndarray, size: int) -> np.ndarray:
    """A cascade is numbered by its original's row, or its first repost's if that is missing."""
    firsts = arrow(db, """
        SELECT row, min(row) OVER (PARTITION BY position, parent_id)
        FROM nodes WHERE kind = 'repost' AND parent_id IS NOT NULL
    """)  # fmt: skip
    cascade = np.where(is_repost & (named != NONE), named, scattered(firsts, size))
    originals = named[is_repost & (named != NONE)]
    originals = originals[~is_repost[originals]]
    cascade[originals] = originals
    return cascade


def scattered(pairs: pa.Table, size: int) -> np.ndarray:
    """An array with the second column's values at the first column's positions, else -1."""
    values = np.full(size, NONE)
    values[np.asarray(pairs[0])] = np.asarray(pairs[1])
    return values
