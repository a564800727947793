"""Puts loose posts into stories, by following their parents upwards.

A post is in the stories that it names. Failing that, it is in those that the workspace already
has it in, then in its parent's. A post with none of these is a story of its own.

The posts wait in a file, and the work is done on hashes of their ids, so any number of them fits.
"""

from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.collectors.archives.addresses import described, stories_by_url
from rumorgraph.collectors.archives.job import Job
from rumorgraph.errors import InputError
from rumorgraph.progress import track
from rumorgraph.schema.table import FLAG, TEXT, TIME
from rumorgraph.store.sql import arrow, key_of, read_parquet, scalar

# `story_id` and `url` name a post's story. The text and time are needed only of posts at the top.
SEEN = pa.schema(
    dict.fromkeys(("post_id", "parent_id", "root_id", "story_id", "url", "text"), TEXT)
    | {"created_at": TIME, "is_repost": FLAG}
)
_URLS_AT_ONCE = 100_000

_SEEN = f"""
    CREATE VIEW seen AS
    SELECT *, file_row_number AS row, hash(post_id) AS id, {key_of("parent_id")} AS parent,
        nullif({key_of("root_id")}, hash(post_id)) AS root
    FROM {{file}};

    CREATE TABLE addresses AS SELECT DISTINCT url FROM seen WHERE url IS NOT NULL;
    CREATE TABLE pages (url TEXT, story_id TEXT, canonical_url TEXT, publisher TEXT, post_id TEXT);

    -- Of a post's several rows, the one that says the most stands for it.
    CREATE TABLE twice AS
    SELECT id, row, row + (1::BIGINT << 40) * (
        16 * (parent IS NULL)::INT + 8 * (root IS NULL)::INT + 4 * (is_repost IS NOT true)::INT
        + 2 * (text IS NULL)::INT + (created_at IS NULL)::INT) AS rank
    FROM seen WHERE id IN (SELECT id FROM seen GROUP BY id HAVING count(*) > 1);
    CREATE TABLE extra AS
    SELECT row FROM twice WHERE rank NOT IN (SELECT min(rank) FROM twice GROUP BY id);
    DROP TABLE twice;
    CREATE VIEW posts AS FROM seen ANTI JOIN extra USING (row)
"""
_ANCHORS = r"""
    CREATE TABLE links AS
    SELECT pages.* REPLACE (coalesce(known.story_id, pages.story_id) AS story_id),
        hash(url) AS address, row_number() OVER (ORDER BY pages.story_id, url) AS link
    FROM pages LEFT JOIN ({by_url}) AS known USING (canonical_url);
    DROP TABLE pages;

    CREATE VIEW linked AS
    SELECT id, seen.story_id AS given, links.story_id, link,
        CASE WHEN links.post_id IS NULL THEN false ELSE
            regexp_replace(links.post_id, '^\w+:', '') = regexp_replace(seen.post_id, '^\w+:', '')
        END AS is_own_address
    FROM seen LEFT JOIN links ON hash(seen.url) = address
    WHERE seen.story_id IS NOT NULL OR seen.url IS NOT NULL;

    CREATE TABLE above AS
    SELECT parent AS id FROM seen WHERE parent IS NOT NULL
    UNION SELECT root FROM seen WHERE root IS NOT NULL;

    CREATE TABLE placed AS SELECT hash(post_id) AS id, story_id FROM {shares}
    WHERE hash(post_id) IN (SELECT id FROM seen UNION ALL FROM above);

    CREATE VIEW naming AS
    SELECT id, coalesce(given, story_id) AS story_id, if(is_own_address, NULL, link) AS link
    FROM linked WHERE (given IS NOT NULL OR NOT is_own_address)
        AND ({explicit} OR id NOT IN (SELECT id FROM placed));

    CREATE TABLE named AS SELECT story_id, min(link) AS link FROM naming GROUP BY story_id;
    CREATE TABLE anchors AS SELECT DISTINCT id, hash(story_id) AS story FROM naming;
    INSERT INTO anchors SELECT id, hash(story_id) FROM placed ANTI JOIN anchors USING (id)
"""
_STEPS = """
    CREATE TABLE parents AS SELECT id, is_repost FROM posts SEMI JOIN above USING (id);
    DROP TABLE above;

    CREATE TABLE steps AS
    SELECT row, id, post_id, given_parent, if(up_id IS NULL, id, hash(up_id)) AS up,
        if(has_parent AND up_id = parent_id, NULL, up_id) AS up_id
    FROM (
        SELECT row, posts.id, post_id, parent_id, parents.id IS NOT NULL AS has_parent,
            -- A repost that names only its original leaves the path open.
            if({explicit} AND (posts.is_repost IS NOT true OR parents.is_repost), parent_id, NULL)
                AS given_parent,
            CASE WHEN posts.id IN (SELECT id FROM anchors) THEN NULL
                WHEN has_parent OR parent IN (SELECT id FROM placed) THEN parent_id
                WHEN root IS NOT NULL THEN root_id
                -- A parent 0 that is no post is how some tables say that there is none.
                ELSE nullif(parent_id, '0') END AS up_id
        FROM posts LEFT JOIN parents ON parent = parents.id);

    -- Only the posts that others hang from need to climb.
    CREATE TABLE climbing AS
    SELECT id, up AS top, up = id AS done FROM steps SEMI JOIN parents USING (id)
"""
# Each round doubles how far up a post looks.
_CLIMB = """
    CREATE OR REPLACE TABLE climbing AS
    FROM climbing WHERE done UNION ALL
    SELECT below.id, coalesce(above.top, below.top), coalesce(above.done, true)
    FROM (FROM climbing WHERE NOT done) AS below LEFT JOIN climbing AS above ON below.top = above.id
"""
_CIRCLING = """
    SELECT post_id FROM steps WHERE id IN (SELECT top FROM climbing WHERE NOT done)
    ORDER BY ALL LIMIT 5
"""
_TOPS = """
    CREATE TABLE ends AS
    SELECT id, post_id, row FROM steps WHERE up = id UNION ALL
    SELECT DISTINCT up, up_id, NULL FROM (FROM steps WHERE up_id IS NOT NULL)
    ANTI JOIN parents ON up = parents.id;

    CREATE TABLE sources AS FROM ends
    WHERE id NOT IN (SELECT id FROM anchors)
        OR id IN (SELECT hash(story_id) FROM {stories} WHERE story_id = post_id);
    DROP TABLE ends;

    INSERT INTO anchors SELECT id, id FROM sources
    WHERE id NOT IN (SELECT id FROM anchors WHERE id = story);
    CREATE TABLE names AS SELECT story_id, hash(story_id) AS story FROM (
        SELECT story_id FROM named UNION SELECT story_id FROM placed
        UNION SELECT post_id FROM sources)
"""
_SHARES = """
    SELECT story_id, post_id, given_parent AS parent_id
    FROM steps LEFT JOIN climbing ON up = climbing.id
    JOIN anchors ON coalesce(top, up) = anchors.id JOIN names USING (story)
"""
_STORIES = """
    SELECT *, 'import' AS discovery FROM (
        SELECT named.story_id, if(post_id IS NULL, 'article', 'post') AS kind, url, canonical_url,
            publisher, post_id
        FROM named LEFT JOIN links USING (link)
        UNION ALL BY NAME
        SELECT post_id AS story_id, 'post' AS kind, post_id, text, created_at AS published_at
        FROM seen WHERE row IN (SELECT row FROM sources)
        UNION ALL BY NAME
        SELECT post_id AS story_id, 'post' AS kind, post_id FROM sources WHERE row IS NULL
    ) WHERE hash(story_id) NOT IN (SELECT hash(story_id) FROM {stories})
"""
# A story that had posts before keeps its standing, and with it any cut-off.
_MEMBERS = """
    SELECT $dataset AS dataset, story_id FROM names
    WHERE story NOT IN (SELECT DISTINCT hash(story_id) FROM {shares})
"""


class Cascades:
    def __init__(self, job: Job, *, explicit: bool) -> None:
        """`explicit`: the input itself gives a post's story and parent; they are not a guess."""
        self.job = job
        self.repeats = 0  # rows of a post that has another, once it is finished
        path = job.scratch / "cascades.parquet"
        self._names = {
            "file": read_parquet([path], ", file_row_number = true"),
            "shares": job.stored("shares"),
            "stories": job.stored("stories"),
            "by_url": stories_by_url(job.stored("stories")),
            "explicit": explicit,
        }
        self._file = pq.ParquetWriter(
            path, SEEN, use_dictionary=["story_id", "url"], write_statistics=False
        )

    def add(self, posts: pa.Table) -> None:
        """Takes `post_id` and any other columns of SEEN."""
        columns = [
            posts[name] if name in posts.column_names else pa.nulls(len(posts), kind)
            for name, kind in zip(SEEN.names, SEEN.types, strict=True)
        ]
        self._file.write_table(pa.table(columns, schema=SEEN), 122_880)

    def finish(self) -> None:
        """Add the shares, and the stories that are new."""
        self._file.close()
        steps = (self._read_links, self._find_anchors, self._climb, self._add_rows)
        for step in track(steps, "Putting posts into stories"):
            step()

    def close(self) -> None:
        with suppress(OSError):  # a full disk, which has been reported
            self._file.close()

    def _read_links(self) -> None:
        db = self.job.db
        self._run(_SEEN)
        self.repeats = scalar(db, "SELECT count(*) FROM extra")
        for start in range(0, scalar(db, "SELECT count(*) FROM addresses"), _URLS_AT_ONCE):
            query = f"FROM addresses WHERE rowid >= {start} AND rowid < {start + _URLS_AT_ONCE}"
            self.job.insert("pages", "* EXCLUDE (is_factcheck)", described(arrow(db, query)[0]))
        db.execute("DROP TABLE addresses")

    def _find_anchors(self) -> None:
        self._run(_ANCHORS)
        if scalar(self.job.db, "SELECT count(post_id) FROM links"):
            own = scalar(self.job.db, "SELECT count(*) FROM linked WHERE is_own_address")
            self.job.count("links to the post itself not taken as its story", own)

    def _climb(self) -> None:
        db = self.job.db
        self._run(_STEPS)
        rounds = scalar(db, "SELECT count(*) FROM climbing").bit_length() + 1
        while scalar(db, "SELECT count(*) FROM climbing WHERE NOT done"):
            if not rounds:
                raise InputError(
                    "The parents of these posts lead in a circle: "
                    f"{', '.join(arrow(db, _CIRCLING)[0].to_pylist())}. Correct their parent_id."
                )
            db.execute(_CLIMB)
            rounds -= 1

    def _add_rows(self) -> None:
        job = self.job
        self._run(_TOPS)
        absent = scalar(job.db, "SELECT count(*) FROM sources WHERE row IS NULL")
        job.count("stories whose first post is not in the input", absent)
        job.add_query("shares", _SHARES)
        job.add_query("stories", _STORIES.format_map(self._names))
        job.add_query("members", _MEMBERS.format_map(self._names), {"dataset": job.dataset})

    def _run(self, statements: str) -> None:
        self.job.db.execute(statements.format_map(self._names))
