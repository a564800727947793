"""Gathers the label of each story or post in a GraphSet, and what is needed to split and audit."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.errors import InputError
from rumorgraph.graphs import Shard
from rumorgraph.graphs.manifest import Source
from rumorgraph.graphs.targets import TARGET, codes, with_column
from rumorgraph.registry import unknown_name
from rumorgraph.schema.labels import PLAIN_LABEL
from rumorgraph.schema.table import TIME
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

_NEVER = np.iinfo(np.int64).min

_LABELS = """
    SELECT * FROM (
        SELECT story_id AS target_id, dataset, task, label, basis, ruled_at FROM labels
        UNION ALL
        SELECT post_id, dataset, task, label, basis, NULL FROM post_labels WHERE $posts)
    SEMI JOIN wanted USING (target_id) WHERE $dataset IS NULL OR dataset = $dataset
"""

# A story's opening is its source post, else its earliest. One number orders by time and names it.
_STORIES = """
    WITH spread AS MATERIALIZED (
        SELECT story_id, count(*) AS size, min(created_at) AS time,
            min(coalesce(epoch_us(created_at), 1::BIGINT << 61)::HUGEINT * (1::HUGEINT << 64) + key)
                & ((1::HUGEINT << 64) - 1) AS earliest
        FROM (SELECT story_id, hash(post_id) AS key FROM shares)
        LEFT JOIN (SELECT hash(post_id) AS key, created_at FROM posts) USING (key) GROUP BY ALL),
    described AS MATERIALIZED (
        SELECT *, if(post_id IS NULL, earliest::UBIGINT, hash(post_id)) AS key
        FROM wanted JOIN stories ON target_id = story_id LEFT JOIN spread USING (story_id))
    SELECT target_id, story_id, coalesce(time, published_at) AS time, publisher, discovery,
        split_part(coalesce(opening.post_id, target_id), ':', 1) AS platform,
        opening.user_id, coalesce(size, 0) AS size,
        coalesce(nullif(concat_ws(' ', title, described.text), ''), opening.text) AS text
    FROM described LEFT JOIN (
        FROM (SELECT hash(post_id) AS key, post_id, user_id, text FROM posts)
        SEMI JOIN described USING (key)) AS opening USING (key)
"""

_POSTS = """
    SELECT target_id, created_at AS time, NULL AS publisher, NULL AS discovery,
        split_part(target_id, ':', 1) AS platform, user_id, 1 AS size, text, story_id
    FROM wanted JOIN posts ON target_id = post_id
    LEFT JOIN (SELECT post_id, min(story_id) AS story_id FROM shares GROUP BY ALL) USING (post_id)
"""


def choose_task(db: Database, asked: str | None, dataset: str | None, posts: bool) -> str | None:
    """The task asked for, else the one that labels most of the targets in the table `wanted`."""
    query = f"SELECT task FROM ({_LABELS}) GROUP BY ALL ORDER BY count(DISTINCT target_id) DESC, 1"
    tasks = [task for (task,) in db.execute(query, {"dataset": dataset, "posts": posts}).fetchall()]
    if asked is not None and asked not in tasks:
        raise InputError(unknown_name("task", asked, tasks))
    return asked or next(iter(tasks), None)


def gather_targets(db: Database, task: str | None, dataset: str | None, posts: bool) -> pa.Table:
    """A row for each id in the table `wanted`. One that sources label differently has no label."""
    query = f"""
        WITH said AS (FROM ({_LABELS}) WHERE task = $task),
        agreed AS (
            SELECT target_id, min(label) AS label, min(dataset) AS dataset,
                arg_min(basis, dataset) AS basis, min(ruled_at) AS ruled_at
            FROM (SELECT * REPLACE (
                      if((SELECT bool_or(label IN ('true', 'false')) FROM said),
                         {PLAIN_LABEL}, label) AS label)
                  FROM said)
            GROUP BY ALL HAVING count(DISTINCT label) = 1),
        keyed AS (
            SELECT story_id, list(DISTINCT key ORDER BY key) AS keys FROM (
                SELECT story_id, 'event:' || event AS key FROM events
                UNION ALL
                SELECT story_id, 'claim:' || coalesce(group_id, claim_id) FROM (
                    SELECT story_id, claim_id FROM links WHERE relation != 'unrelated'
                    UNION SELECT story_id, claim_id FROM appearances WHERE role = 'appearance')
                LEFT JOIN claim_groups USING (claim_id))
            GROUP BY ALL),
        sides AS (
            SELECT target_id, map_from_entries(list((scheme, split) ORDER BY scheme)) AS published
            FROM (SELECT target_id, scheme, arg_min(split, dataset) AS split FROM published_splits
                  WHERE $dataset IS NULL OR dataset = $dataset GROUP BY ALL)
            GROUP BY ALL)
        SELECT *, NULL AS split, NULL AS past_verdict, NULL AS cohorts
        FROM ({_POSTS if posts else _STORIES})
        LEFT JOIN agreed USING (target_id) LEFT JOIN sides USING (target_id)
        LEFT JOIN keyed USING (story_id)
        LEFT JOIN (SELECT story_id, min(event) AS event FROM events GROUP BY ALL) USING (story_id)
        ORDER BY target_id
    """
    found = arrow(db, query, {"task": task, "dataset": dataset, "posts": posts})
    return found.select(TARGET.names).cast(TARGET).combine_chunks()


def with_extent(targets: pa.Table, shards: Iterable[Shard]) -> pa.Table:
    """Fill in `size` and `past_verdict` from each story's graphs, as they were cut."""
    ids = targets["target_id"].combine_chunks()
    size = np.zeros(len(targets) + 1, np.int64)  # the last entry takes graphs without a story
    last = np.full(len(targets) + 1, _NEVER)
    for shard in shards:
        owners = codes(shard.graphs["story_id"], ids)
        for rows in shard.nodes.values():
            np.add.at(size, owners, np.diff(shard.offsets(rows)))
        for rows in (*shard.nodes.values(), *shard.edges.values()):
            times = np.asarray(rows["time"].cast(pa.int64()).fill_null(_NEVER))
            np.maximum.at(last, owners[np.asarray(rows["graph"])], times)
    ended = pa.array(last[:-1], mask=last[:-1] == _NEVER).cast(TIME)
    targets = with_column(targets, "size", size[:-1])
    return with_column(targets, "past_verdict", pc.greater(ended, targets["ruled_at"]).to_pylist())


def gather_sources(db: Database) -> list[Source]:
    """The published sets that the chosen stories come from."""
    query = """
        SELECT dataset, title, citation, licence FROM datasets
        SEMI JOIN (FROM members JOIN chosen USING (story_id)) USING (dataset) ORDER BY dataset
    """
    return [Source(**row) for row in arrow(db, query).to_pylist()]
