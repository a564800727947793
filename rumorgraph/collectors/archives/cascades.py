"""Puts loose posts into stories, by following their parents upwards.

A post is in the stories that it names. Failing that, it is in those that the workspace already
has it in, then in its parent's. A post with none of these is a story of its own.
"""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import pyarrow as pa

from rumorgraph import urls
from rumorgraph.collectors.archives.job import Job
from rumorgraph.errors import InputError
from rumorgraph.schema.table import TEXT
from rumorgraph.store.sql import arrow, database, scalar

_MEMORY = "250MB"  # the rest spills to disk, so a dump of any length fits
_BATCH = 250_000

# `link` is a story named by its address; the text and time are needed only of posts at the top.
_SEEN = """
    CREATE TABLE seen (
        post_id TEXT, parent_id TEXT, root_id TEXT, given_parent TEXT, story_id TEXT,
        link STRUCT(story_id TEXT, url TEXT, canonical_url TEXT, publisher TEXT, post_id TEXT),
        text TEXT, created_at TIMESTAMPTZ)
"""
_LINK = pa.struct(dict.fromkeys(("story_id", "url", "canonical_url", "publisher", "post_id"), TEXT))

_START = """
    CREATE TABLE placed AS SELECT post_id, story_id FROM {shares} WHERE post_id IN (
        SELECT unnest([post_id, parent_id, root_id]) FROM seen);

    CREATE TABLE named AS
    SELECT DISTINCT post_id, link,
        coalesce(seen.story_id, known.story_id, link.story_id) AS story_id
    FROM (FROM seen WHERE story_id IS NOT NULL OR link IS NOT NULL) AS seen
    LEFT JOIN ({by_url}) AS known ON known.canonical_url = link.canonical_url
    WHERE {explicit} OR post_id NOT IN (SELECT post_id FROM placed);

    CREATE TABLE anchors AS
    SELECT post_id, story_id FROM named UNION FROM placed ANTI JOIN named USING (post_id);

    CREATE TABLE links AS
    SELECT post_id, any_value(parent_id) AS parent_id, any_value(given_parent) AS given_parent,
        nullif(any_value(root_id), post_id) AS root_id
    FROM seen GROUP BY post_id;

    CREATE TABLE climbing AS
    SELECT *, top = post_id AS done FROM (
        SELECT post_id, given_parent, CASE
            WHEN post_id IN (SELECT post_id FROM anchors) THEN post_id
            WHEN parent_id IN (SELECT post_id FROM links UNION ALL SELECT post_id FROM placed)
                THEN parent_id
            -- A parent 0 that is no post is how some tables say that there is none.
            ELSE coalesce(root_id, nullif(parent_id, '0'), post_id) END AS top
        FROM links);
    DROP TABLE links
"""
# Each round doubles how far up a post looks.
_CLIMB = """
    CREATE OR REPLACE TABLE climbing AS
    SELECT below.post_id, below.given_parent, coalesce(above.top, below.top) AS top,
        coalesce(above.done, true) AS done
    FROM climbing AS below LEFT JOIN climbing AS above ON below.top = above.post_id
"""
_END = """
    CREATE TABLE sources AS
    SELECT DISTINCT top AS post_id FROM climbing
    WHERE top NOT IN (SELECT post_id FROM anchors)
        OR top IN (SELECT story_id FROM {stories} WHERE story_id = post_id);

    CREATE TABLE tops AS FROM anchors UNION SELECT post_id, post_id FROM sources
"""
_SHARES = """
    SELECT story_id, climbing.post_id, given_parent AS parent_id
    FROM climbing JOIN tops ON top = tops.post_id
"""
_STORIES = """
    SELECT *, 'import' AS discovery FROM (
        SELECT story_id, if(link.post_id IS NULL, 'article', 'post') AS kind, link.url,
            link.canonical_url, link.publisher, link.post_id
        FROM (SELECT story_id, min(link) AS link FROM named GROUP BY ALL)
        UNION ALL BY NAME
        SELECT post_id AS story_id, 'post' AS kind, post_id, any_value(text) AS text,
            any_value(created_at) AS published_at
        FROM sources LEFT JOIN seen USING (post_id) GROUP BY post_id
    ) ANTI JOIN {stories} AS stored USING (story_id)
"""
# A story that had posts before keeps its standing, and with it any cut-off.
_MEMBERS = """
    SELECT DISTINCT $dataset AS dataset, story_id FROM tops
    ANTI JOIN {shares} AS stored USING (story_id)
"""


def links(addresses: Sequence[str | None]) -> pa.Array:
    """The story at each address, as the column `link`."""
    encoded = pa.array(addresses, TEXT).dictionary_encode()
    found = [
        (
            urls.story_id(url), url, urls.canonical_url(url), urls.site(urls.unwrap(url)),
            urls.post_id(url),
        )
        for url in encoded.dictionary.to_pylist()
    ]  # fmt: skip
    return pa.array(found, _LINK).take(encoded.indices)


def stories_by_url(job: Job) -> str:
    """SQL for the workspace's story at each canonical URL. An id that a file gave comes first."""
    return f"""
        SELECT canonical_url,
            arg_min(story_id, (starts_with(story_id, 'web:'), story_id)) AS story_id
        FROM {job.stored("stories")} WHERE canonical_url IS NOT NULL GROUP BY ALL
    """


class Cascades:
    def __init__(self, job: Job, *, explicit: bool) -> None:
        """`explicit`: the input itself says which story a post carries; it is not a guess."""
        self.job = job
        self._names = {
            "shares": job.stored("shares"),
            "stories": job.stored("stories"),
            "by_url": stories_by_url(job),
            "explicit": explicit,
        }
        self._held: list[pa.Table] = []
        self._db = database()
        self._db.execute(f"SET memory_limit = '{_MEMORY}'; SET preserve_insertion_order = false")
        self._db.execute(_SEEN)

    def add(self, posts: pa.Table) -> None:
        """Takes `post_id` and any other columns of the table `seen`."""
        self._held.append(posts)
        if sum(map(len, self._held)) > _BATCH:
            self._flush()

    def finish(self) -> None:
        """Add the shares, and the stories that are new."""
        db = self._db
        self._flush()
        db.execute(_START.format_map(self._names))
        rounds = scalar(db, "SELECT count(*) FROM climbing").bit_length() + 1
        while scalar(db, "SELECT count(*) FROM climbing WHERE NOT done"):
            if not rounds:
                query = "SELECT DISTINCT top FROM climbing WHERE NOT done ORDER BY ALL LIMIT 5"
                raise InputError(
                    "The parents of these posts lead in a circle: "
                    f"{', '.join(arrow(db, query)['top'].to_pylist())}. Correct their parent_id."
                )
            db.execute(_CLIMB)
            rounds -= 1
        db.execute(_END.format_map(self._names))
        absent = scalar(db, "SELECT count(*) FROM sources ANTI JOIN climbing USING (post_id)")
        self.job.count("stories whose first post is not in the input", absent)
        self._copy("shares", _SHARES)
        self._copy("stories", _STORIES)
        self._copy("members", _MEMBERS, {"dataset": self.job.dataset})

    def close(self) -> None:
        self._db.close()

    def _flush(self) -> None:
        if self._held:
            self._db.register("batch", pa.concat_tables(self._held))
            self._db.execute("INSERT INTO seen BY NAME FROM batch")
            self._db.unregister("batch")
            self._held = []

    def _copy(self, table: str, query: str, parameters: Any = None) -> None:
        result = self._db.sql(query.format_map(self._names), params=parameters)
        with closing(result.to_arrow_reader(_BATCH)) as batches:
            for batch in batches:
                self.job.add(table, pa.Table.from_batches([batch]))
