"""The part of a version that platforms allow passing on: ids, labels, edges and splits."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.errors import InputError
from rumorgraph.schema import TABLES
from rumorgraph.store.sql import Database, literal, scalar

# By the table that `restore` puts it in. No column holds a text, a profile or a post's address.
SHARED = {
    "stories": """
        SELECT story_id, kind, post_id, discovery,
            if(post_id IS NULL, url, NULL) AS url,
            if(post_id IS NULL, canonical_url, NULL) AS canonical_url,
            if(post_id IS NULL, publisher, NULL) AS publisher,
            if(post_id IS NULL, published_at, NULL) AS published_at
        FROM stories
        WHERE story_id IN (SELECT story_id FROM shares UNION SELECT story_id FROM labels)
    """,
    "given_labels": "SELECT story_id, dataset, task, label, basis FROM labels",
    "post_labels": "SELECT post_id, dataset, task, label, basis FROM post_labels",
    # A group of near-duplicate claims stands in for its members, so that splits keep it together.
    "given_links": """
        SELECT coalesce(group_id, claim_id) AS claim_id, story_id, min(relation) AS relation,
            arg_min(method, relation) AS method
        FROM links LEFT JOIN claim_groups USING (claim_id)
        WHERE relation != 'unrelated' GROUP BY ALL
    """,
    "given_stances": "SELECT post_id, story_id, stance, basis, score, to_parent FROM stances",
    # Their addresses are what tells which posts cite one.
    "factchecks": """
        SELECT factcheck_id, url, publisher, published_at FROM factchecks
        SEMI JOIN links USING (claim_id)
    """,
    "posts": """
        SELECT post_id, user_id, kind, parent_id, via_id, root_id
        FROM posts SEMI JOIN shares USING (post_id)
    """,
    "shares": "SELECT story_id, post_id, parent_id FROM shares SEMI JOIN posts USING (post_id)",
    "follows": "SELECT follower_id, followee_id FROM follows",
    **{
        name: f'SELECT * EXCLUDE ("commit", observed_at) FROM {name}'
        for name in ("datasets", "members", "events", "published_splits", "splits")
    },
}


def write_shared(db: Database, folder: Path) -> dict[str, int]:
    """One Parquet file for each table that has rows. Returns how many."""
    rows = {}
    for name, query in SHARED.items():
        path = folder / f"{name}.parquet"
        ordered = f"FROM ({query}) ORDER BY {', '.join(TABLES[name].key)}"
        if count := scalar(db, f"COPY ({ordered}) TO {literal(path)} (COMPRESSION zstd)"):
            rows[name] = count
        else:
            path.unlink()
    return rows


def read_shared(folder: Path) -> dict[str, pa.Table]:
    """The tables of a shareable release, ready to be observed."""
    tables = {}
    for name in SHARED:
        path = folder / f"{name}.parquet"
        try:
            if path.exists():
                tables[name] = pq.read_table(path)
        except pa.ArrowInvalid as error:
            raise InputError(f"{path} is damaged: {error}") from error
    return tables
