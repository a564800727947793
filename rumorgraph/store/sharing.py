"""The part of a version that platforms allow passing on: ids, labels, edges and splits."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.errors import InputError
from rumorgraph.progress import track
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import REPOST
from rumorgraph.schema.splits import FROZEN_IN
from rumorgraph.store.snapshot import Snapshot
from rumorgraph.store.sql import Database, arrow, conformed, key_of, literal, read_parquet, scalar
from rumorgraph.store.transaction import Transaction

# Earlier than any reply, so that whatever a platform says now wins.
_NAMED_AT = datetime(1970, 1, 2, tzinfo=UTC)
_BATCH = 122_880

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
        FROM posts WHERE hash(post_id) IN (SELECT hash(post_id) FROM shares)
    """,
    "shares": """
        SELECT story_id, post_id, parent_id FROM shares
        WHERE hash(post_id) IN (SELECT hash(post_id) FROM posts)
    """,
    "follows": "SELECT follower_id, followee_id FROM follows",
    **{
        name: f'SELECT * EXCLUDE ("commit", observed_at) FROM {name}'
        for name in ("datasets", "members", "events", "published_splits")
    },
    "splits": "SELECT scheme, target_id, split FROM splits UNION FROM frozen_tests",
}

# A repost has no text. It is back if it was dated, or if its user and its original are.
_LOSS = f"""
    WITH worded AS (SELECT hash(post_id) AS post FROM posts WHERE text IS NOT NULL),
    back AS (
        FROM worded UNION ALL
        SELECT post FROM (
            SELECT hash(post_id) AS post, created_at, contains(post_id, '{REPOST}') AS keyed,
                {key_of("user_id")} AS author, {key_of("parent_id")} AS original
            FROM posts WHERE kind = 'repost' AND text IS NULL)
        WHERE created_at IS NOT NULL
            OR keyed AND author IN (SELECT hash(user_id) FROM users) AND original IN (FROM worded)),
    counted AS (
        SELECT story_id, count(*) AS named, count(back.post) AS fetched
        FROM released_shares LEFT JOIN back ON post = hash(post_id) GROUP BY ALL),
    classes AS (SELECT story_id, min(label) AS label FROM released_given_labels GROUP BY ALL)
    SELECT coalesce(label, 'unlabelled') AS class,
        count(*) AS stories, count(*) FILTER (fetched = 0) AS stories_lost,
        sum(named)::BIGINT AS posts, sum(named - fetched)::BIGINT AS posts_lost
    FROM counted LEFT JOIN classes USING (story_id) GROUP BY ALL ORDER BY ALL
"""


def write_shared(db: Database, frozen: Mapping[str, Snapshot], folder: Path) -> dict[str, int]:
    """One Parquet file for each table that has rows. Returns how many.

    `frozen` has the versions whose test stories must stay test stories.
    """
    db.execute("CREATE TEMP TABLE frozen_tests (scheme TEXT, target_id TEXT, split TEXT)")
    for version, snapshot in frozen.items():
        db.execute(f"""
            INSERT INTO frozen_tests
            SELECT scheme || {literal(FROZEN_IN + version)}, target_id, split
            FROM ({snapshot.merged(TABLES["splits"])})
            WHERE split = 'test' AND NOT contains(scheme, {literal(FROZEN_IN)})
        """)
    rows = {}
    for name, query in track(SHARED.items(), "Writing the release"):
        path = folder / f"{name}.parquet"
        if count := scalar(db, f"COPY ({query}) TO {literal(path)} (COMPRESSION zstd)"):
            rows[name] = count
        else:
            path.unlink()
    return rows


def attach(db: Database, files: Mapping[str, Path]) -> None:
    """Make a view, released_NAME, of each of a release's tables."""
    for name in SHARED:
        source = read_parquet([files[name]]) if name in files else "(SELECT 1 WHERE false)"
        try:
            columns = conformed(TABLES[name].schema, db.sql(f"FROM {source}").columns)
            db.execute(f"CREATE TEMP VIEW released_{name} AS SELECT {columns} FROM {source}")
        except duckdb.Error as error:
            raise _damaged(files[name], error) from None


def platforms(db: Database) -> set[str]:
    """Those that the attached release's posts are from."""
    query = "SELECT DISTINCT split_part(post_id, ':', 1) FROM released_posts"
    return {name for (name,) in db.execute(query).fetchall()}


def loss(db: Database) -> dict[str, dict[str, Any]]:
    """For each class, the attached release's stories and posts, and those that are not here."""
    return {row.pop("class"): row for row in arrow(db, _LOSS).to_pylist()}


def observe(change: Transaction, files: Mapping[str, Path]) -> None:
    for name, path in track(files.items(), "Reading the release"):
        try:
            with pq.ParquetFile(path) as file:
                for batch in file.iter_batches(_BATCH):
                    change.observe(name, pa.table(batch), _NAMED_AT)
        except (ValueError, TypeError, NotImplementedError) as error:
            raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} cannot be read: {error}. Get the release again.")
