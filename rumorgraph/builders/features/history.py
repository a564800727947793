"""What a user had posted before a story began."""

import pyarrow as pa

from rumorgraph.builders.features.text import TextFeatures
from rumorgraph.graphs import Feature
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

LATEST = 20

INPUT = """
    SELECT shard, user_id, post_id, created_at, text FROM posts JOIN (
        SELECT DISTINCT shard, user_id
        FROM shares JOIN chosen USING (story_id) JOIN posts USING (post_id)) USING (user_id)
    WHERE created_at IS NOT NULL
"""
# In one graph of all stories, another story's posts could come from after that story's cut-off.
INPUT_OUTSIDE_STORIES = f"FROM ({INPUT}) ANTI JOIN shares USING (post_id)"


def declared(text: TextFeatures) -> tuple[Feature, ...]:
    doc = "Its author's posts in the workspace from before the story began."
    return (
        Feature(name="past_posts", group="history", doc=doc, encoding="count", instant=True),
        text.vector("past_words", "history", f"The latest {LATEST} of those posts", "past_text"),
    )


def columns(db: Database, text: TextFeatures, nodes: pa.Table) -> dict[str, pa.ChunkedArray]:
    """`nodes` has a `place`, a `story_id` and a `user_id`. With no past post, both are unknown."""
    db.register("asked", nodes)
    found = arrow(db, f"""
        WITH past AS (
            SELECT user_id, created_at, row_number() OVER authored AS past_posts,
                list(text) OVER (authored ROWS {LATEST - 1} PRECEDING) AS texts
            FROM history WINDOW authored AS (PARTITION BY user_id ORDER BY created_at, post_id)
            QUALIFY created_at IS DISTINCT FROM lead(created_at) OVER authored)
        SELECT past_posts::FLOAT AS past_posts,
            nullif(array_to_string(list_reverse(texts), ' '), '') AS past_text
        FROM (SELECT place, user_id, start FROM asked JOIN windows USING (story_id)) AS node
        ASOF LEFT JOIN past ON past.user_id = node.user_id AND past.created_at < start
        ORDER BY place
    """)  # fmt: skip
    embedded = text.vector_column("past_words", found["past_text"])
    return {name: found[name] for name in found.column_names} | embedded
