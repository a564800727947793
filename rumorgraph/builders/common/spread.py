"""Which posts of a story a graph may show: the cut-off, and the posts that give the label away."""

from typing import Literal

import pyarrow as pa
from pydantic import PositiveFloat, PositiveInt

from rumorgraph.builders.base import GraphOptions
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, key_of
from rumorgraph.urls import canonical_url

DEFAULT_HOURS = 24
STRAY_DAYS = 30
_DAY = 86_400
ENDLESS_HOURS = 1e7  # past any real spread, and within what a timestamp holds

_SHARED = f"""
    SELECT hash(post_id) AS post_key, shard, story_id, position, imported, delay,
        parent_id AS given_parent, {key_of("parent_id")} AS given_key
    FROM shares JOIN chosen USING (story_id)
"""

# The last two labels of a URL's host, to find cheaply the few links worth canonicalising.
_SITE = r"regexp_extract(lower(url), '^(?:\w+://)?[^/?#]*?([^./?#]+\.[^./?#:]+)(?:[:/?#]|$)', 1)"


class SpreadOptions(GraphOptions):
    hours: PositiveFloat | Literal["all"] | None = None
    """Keep each story's first hours. Default: 24 for collected stories, all for imported sets."""
    posts: PositiveInt | None = None
    """Keep each story's first posts."""


def spread_inputs(db: Database, columns: str = "", user_columns: str = "") -> dict[str, str]:
    """The inputs that `cut` reads.

    `columns` selects more from `posts` and their `users`. `user_columns` adds to `users` before the
    join, so that a long text need not be held for the sake of its length.
    """
    db.register("factcheck_links", _factcheck_links(db))
    return {
        "stories": f"""
            SELECT shard, story_id, position, imported, post_id AS source_id, published_at,
                {key_of("post_id")} AS source_key, nullif(concat_ws(' ', title, text), '') AS text
            FROM chosen JOIN stories USING (story_id)
        """,
        "posts": f"""
            SELECT shard, story_id, position, post_id, posts.user_id, posts.kind, posts.parent_id,
                via_id, root_id, given_parent, delay, posts.created_at, posts.text, post_key,
                user_key, {key_of("posts.parent_id")} AS parent_key {"," * bool(columns)} {columns}
            FROM (SELECT *, hash(post_id) AS post_key, hash(user_id) AS user_key FROM posts)
                AS posts
            JOIN ({_SHARED}) USING (post_key)
            LEFT JOIN (SELECT *, hash(user_id) AS user_key, {user_columns} FROM users) AS users
                USING (user_key)
        """,
        "citing": f"""
            SELECT DISTINCT shard, position, post_key
            FROM (SELECT hash(post_id) AS post_key, unnest(urls) AS url FROM posts)
            JOIN factcheck_links USING (url) JOIN ({_SHARED}) USING (post_key)
            JOIN stories USING (story_id)
            WHERE canonical IS DISTINCT FROM stories.canonical_url
                AND (NOT imported OR story_id IN (
                    SELECT story_id FROM appearances UNION ALL SELECT story_id FROM links))
        """,
    }


def cut(db: Database, options: SpreadOptions) -> dict[str, int]:
    """Make the tables `spread` and `windows` in a shard's database, and count what is left out.

    `spread` has the kept rows of `posts`, with `is_source` and `elapsed`: microseconds since the
    story began. `windows` has the rows of `stories`, with that `start`, `is_cut`, and the `cutoff`
    after which nothing may be used (null for none).
    """
    hours = (
        f"CASE WHEN NOT imported THEN {DEFAULT_HOURS} END" if options.hours is None
        else "NULL" if options.hours == "all"
        else min(options.hours, ENDLESS_HOURS)
    )  # fmt: skip
    first = options.posts
    is_cut = f"({hours}) IS NOT NULL OR {first is not None or options.timed}"
    db.execute(f"""
        -- A post from long before its article would start the clock, and cut off all the others.
        CREATE TEMP TABLE floors AS
        SELECT position, epoch(published_at) - {STRAY_DAYS * _DAY} AS floor
        FROM posts JOIN stories USING (position) WHERE source_key IS NULL AND ({is_cut})
        GROUP BY ALL HAVING epoch(min(created_at)) < floor AND epoch(max(created_at)) >= floor;

        CREATE TEMP TABLE stray AS SELECT position, post_key FROM posts SEMI JOIN floors
            ON floors.position = posts.position AND epoch(created_at) < floor;

        CREATE TEMP VIEW usable AS
        SELECT posts.*, post_key IS NOT DISTINCT FROM source_key AS is_source,
            round(delay * 1e6)::BIGINT AS given_elapsed
        FROM posts JOIN stories USING (position) ANTI JOIN citing USING (position, post_key)
        ANTI JOIN citing AS original ON original.position = posts.position
            AND original.post_key = if(kind = 'repost', parent_key, NULL)
        ANTI JOIN stray USING (position, post_key);

        CREATE TEMP TABLE windows AS
        SELECT stories.*, start, round(({hours})::DOUBLE * 3600e6)::BIGINT AS span,
            {is_cut} AS is_cut,
            start + to_microseconds(span) AS cutoff
        FROM stories LEFT JOIN (
            SELECT position, coalesce(min(began) FILTER (is_source), min(began)) AS start
            FROM (SELECT *, created_at - to_microseconds(coalesce(given_elapsed, 0)) AS began
                  FROM usable)
            GROUP BY ALL) USING (position);

        CREATE TEMP VIEW timed AS
        SELECT usable.* EXCLUDE (given_elapsed), is_cut, span,
            coalesce(given_elapsed, epoch_us(created_at) - epoch_us(start)) AS elapsed
        FROM usable JOIN windows USING (position);

        CREATE TEMP VIEW in_time AS FROM timed
        WHERE NOT is_cut OR is_source OR elapsed <= coalesce(span, elapsed);
    """)
    if first is None:
        db.execute("CREATE TEMP VIEW spread AS FROM in_time")
    else:
        db.execute(f"""
            CREATE TEMP TABLE spread AS FROM in_time QUALIFY row_number() OVER (
                PARTITION BY position ORDER BY is_source DESC, elapsed, post_id) <= {first};
            UPDATE windows SET cutoff = start + to_microseconds(last) FROM (
                SELECT position, max(elapsed) AS last FROM spread
                GROUP BY ALL HAVING count(*) = {first}) AS filled
            WHERE filled.position = windows.position
        """)
    given, stray, usable, untimed, kept, early = db.sql(f"""
        FROM (SELECT count(*) FROM posts), (SELECT count(*) FROM stray),
            (SELECT count(*), count(*) FILTER (is_cut AND NOT is_source AND elapsed IS NULL)
             FROM timed),
            (SELECT count(*), count(*) FILTER (epoch(published_at) - epoch(created_at) > {_DAY})
             FROM spread JOIN windows USING (position))
    """).fetchall()[0]
    return {
        "posts left out: they cite a fact-check": given - stray - usable,
        f"posts left out: over {STRAY_DAYS} days older than their story": stray,
        "posts left out: no time, so not known to be before the cut-off": untimed,
        "posts left out: after the cut-off": usable - untimed - kept,
        "posts kept, though over a day older than their story": early,
    }


def _factcheck_links(db: Database) -> pa.Table:
    """The links in posts, as written, that lead to a known fact-check."""
    checks = {url for (url,) in db.sql("SELECT DISTINCT url FROM factchecks").fetchall() if url}
    found = []
    if checks:
        # A wrapped link, such as an archive's, has the fact-checker's site further on.
        query = f"""
            SELECT DISTINCT url FROM (SELECT unnest(urls) AS url FROM posts)
            WHERE regexp_matches(lower(url), (
                SELECT string_agg(DISTINCT regexp_escape({_SITE}), '|') FROM factchecks))
        """
        known = set(map(canonical_url, checks))
        linked = arrow(db, query)["url"].to_pylist()
        found = [(url, canonical) for url in linked if (canonical := canonical_url(url)) in known]
    columns = list(zip(*found, strict=True)) or [(), ()]
    return pa.table([pa.array(column, pa.string()) for column in columns], ["url", "canonical"])
