"""The wanted stories and their cascades on one platform, as temporary tables to plan from."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pyarrow as pa

from rumorgraph.collectors.base import Scope
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.store import Database

# Each list below a post, with the column that counts it and the kind of post in it.
LISTS = {
    "reposts": ("repost_count", "repost"),
    "replies": ("reply_count", "reply"),
    "quotes": ("quote_count", "quote"),
}

# Whatever answers, quotes or reposts a post of a story is in that story too. Following `root_id`
# keeps the replies below one that was deleted.
_CASCADE = """
    CREATE TEMP TABLE cascade AS
    WITH RECURSIVE here AS MATERIALIZED (
        SELECT * EXCLUDE (text, urls, mentions, hashtags)
        FROM posts WHERE starts_with(post_id, $1)),
    below AS MATERIALIZED (
        FROM (SELECT post_id, unnest([parent_id, quoted_id, nullif(root_id, parent_id)]) AS above
              FROM here) WHERE above IS NOT NULL),
    reached AS (
        FROM (SELECT story_id, post_id FROM shares UNION SELECT story_id, post_id FROM stories)
        SEMI JOIN wanted USING (story_id)
        UNION
        SELECT story_id, below.post_id FROM reached JOIN below ON above = reached.post_id)
    FROM reached JOIN here USING (post_id)
"""


@dataclass(frozen=True)
class Story:
    id: str
    label: str
    url: str | None
    post: str | None  # what to ask for, if it is a post on this platform
    earliest: datetime | None  # of its publication, its claim and the claim's check
    size: int  # posts so far


def load(platform: Platform[Any], db: Database, scope: Scope) -> list[Story]:
    """Make `wanted` and `cascade`, and give the stories, most wanted first."""
    if not db.execute("FROM duckdb_tables() WHERE table_name = 'cascade'").fetchall():
        wanted = {
            "story_id": pa.array(list(scope.stories), pa.string()),
            "label": pa.array(list(scope.stories.values()), pa.string()),
            "rank": pa.array(range(len(scope.stories)), pa.int64()),
            "due": pa.array([story in scope.due for story in scope.stories], pa.bool_()),
            "hot": pa.array([story in scope.hot for story in scope.stories], pa.bool_()),
        }
        db.register("wanted", pa.table(wanted))
        db.execute(_CASCADE, [platform.prefix])
    rows = db.sql(
        """SELECT story_id, label, url, post_id, least(published_at, dated), coalesce(size, 0)
           FROM wanted LEFT JOIN stories USING (story_id)
           LEFT JOIN (SELECT story_id, count(*) AS size FROM cascade GROUP BY ALL) USING (story_id)
           LEFT JOIN (
               SELECT story_id, min(least(claimed_at, published_at)) AS dated FROM appearances
               LEFT JOIN claims USING (claim_id) LEFT JOIN factchecks USING (claim_id) GROUP BY ALL
           ) USING (story_id)
           ORDER BY rank"""
    )
    return [
        Story(story, label, url, platform.post_of(story, url, post), earliest, size)
        for story, label, url, post, earliest, size in tuples(rows)
    ]


def tuples(relation: Any) -> list[tuple[Any, ...]]:
    """Rows by way of Arrow, since DuckDB needs pytz to give Python a time."""
    return list(zip(*(c.to_pylist() for c in relation.to_arrow_table().columns), strict=True))
