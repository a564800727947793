"""The user's claims, stories, posts, users and follows."""

from contextlib import closing
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import urls
from rumorgraph.collectors.archives.cascades import Cascades, links, stories_by_url
from rumorgraph.collectors.archives.job import WEAK, Job, story_row
from rumorgraph.collectors.archives.own import layouts
from rumorgraph.collectors.archives.tables import Layout
from rumorgraph.collectors.factchecks.ruling import claim_id, fold
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import content_id
from rumorgraph.store.sql import arrow, database

_TABLE_FILES = [
    f"*.{suffix}{packed}"
    for suffix in ("csv", "tsv", "xlsx", "xls", "ods", "jsonl", "ndjson", "parquet")
    for packed in ("", ".gz")
]
_ON_A_PLATFORM = (
    "post_id", "user_id", "parent_id", "repost_of", "quoted_id", "root_id", "follower_id",
    "followee_id",
)  # fmt: skip

_POSTS = """
    WITH given AS (
        SELECT * REPLACE (
            -- A post at the top is often given itself or -1 as its parent.
            nullif(coalesce(repost_of, parent_id, quoted_id), post_id) AS parent_id,
            coalesce(kind, CASE WHEN repost_of IS NOT NULL THEN 'repost'
                WHEN parent_id IS NULL AND quoted_id IS NOT NULL THEN 'quote' END) AS kind,
            if(parent_id IS NOT NULL, quoted_id, NULL) AS quoted_id,
            coalesce(urls, if(url IS NOT NULL, [url], NULL)) AS urls)
        FROM rows)
    SELECT * REPLACE (if(regexp_full_match(parent_id, '(\\w+:)?-1'), NULL, parent_id) AS parent_id)
    FROM given
"""


def read_claims(job: Job) -> None:
    rows = _read(job, layouts.CLAIMS).to_pylist()
    with database() as db:
        known = dict(db.sql(stories_by_url(job)).fetchall())
    like_claimreview = any(row["appearance"] for row in rows)  # then `url` is the fact-check's
    claims, checks, stories, appearances = [], [], [], []
    for row in rows:
        claim = row["claim_id"] = row["claim_id"] or claim_id(row["text"])
        claims.append({name: row[name] for name in TABLES["claims"].columns if name in row})
        check, review, url = None, row["factcheck_url"], row["url"]
        if like_claimreview:
            review, url = review or url, row["appearance"]
        if url and urls.link_kind(url) is urls.LinkKind.FACTCHECK:  # or it would get the label
            job.count("addresses of fact-checks not taken as where the claim appeared")
            review, url = review or url, None
        if row["rating"] or review:
            # Without a review's address the rating is part of the key, so a second one is kept.
            parts = [urls.canonical_url(review)] if review else [row["publisher"] or "", claim]
            check = content_id("check", *parts, fold(row["text"] if review else row["rating"]))
            checks.append(
                {name: row[name] for name in ("claim_id", "rating", "published_at", "language")}
                | {"factcheck_id": check, "url": review, "source": "claims"}
                | {"publisher": row["publisher"] or (review and urls.site(review))}
            )
        if url:
            if not (story := known.get(urls.canonical_url(url))):
                story, post = urls.story_id(url), urls.post_id(url)
                about = {"story_id": story, "kind": "post" if post else "article", "post_id": post}
                stories.append(story_row(about | {"url": url}))
            appearances.append(
                {"claim_id": claim, "story_id": story, "role": "appearance", "url": url}
                | {"factcheck_id": check}
            )
    job.add_tables(
        {"claims": claims, "factchecks": checks, "stories": stories, "appearances": appearances}
    )


def read_stories(job: Job) -> None:
    rows = _read(job, layouts.STORIES).to_pylist()
    job.begin_own()
    with database() as db:
        known = dict(db.sql(stories_by_url(job)).fetchall())
    renamed: dict[str, str] = {}
    for row in rows:
        given = row["story_id"]
        if url := row["url"]:
            at_url = known.get(urls.canonical_url(url))
            row["story_id"] = given or at_url or urls.story_id(url)
            row["post_id"] = row["post_id"] or urls.post_id(url)
            if at_url and at_url != row["story_id"] and at_url.startswith("web:"):
                renamed.setdefault(at_url, given)
        elif not given:
            row["story_id"] = content_id("story", row["title"] or "", row["text"] or "")
        row["kind"] = row["kind"] or ("post" if row["post_id"] else "article")
    job.add_stories([{n: row[n] for n in TABLES["stories"].columns if n in row} for row in rows])
    job.add_labels("veracity", _pairs(rows, "label"))
    job.add_events(_pairs(rows, "event"))
    job.add_split(_pairs(rows, "split"))
    if renamed:
        _rename(job, renamed)


def _pairs(rows: list[dict[str, Any]], column: str) -> list[tuple[str, str]]:
    return [(row["story_id"], row[column]) for row in rows if row[column]]


def _rename(job: Job, names: dict[str, str]) -> None:
    """An earlier import knew these stories only by URL. What it said moves to the user's ids."""
    with database() as db:
        db.register("given", pa.table({"story_id": list(names), "name": list(names.values())}))
        db.execute(f"""
            CREATE TABLE names AS FROM given
            SEMI JOIN (FROM {job.stored("stories")} WHERE discovery = 'import') USING (story_id)
        """)
        for table in ("stories", "shares", "members", "appearances", "given_labels", "events"):
            columns = ", ".join(TABLES[table].columns)
            query = f"SELECT {columns}, name FROM {job.stored(table)} JOIN names USING (story_id)"
            old = arrow(db, query)
            gone = old.select(TABLES[table].key).append_column("deleted", pa.repeat(True, len(old)))
            job.add(table, gone)
            moved = old.drop("story_id").rename_columns({"name": "story_id"})
            job.add(table, moved, WEAK)


def read_posts(job: Job) -> None:
    with database() as db:
        db.register("rows", _read(job, layouts.POSTS))
        rows = arrow(db, _POSTS).combine_chunks()
    job.begin_own()
    link = links(rows["url"].to_pylist())
    bare_ids = (
        pc.replace_substring_regex(ids, r"^\w+:", "")
        for ids in (link.field("post_id"), rows["post_id"])
    )
    is_own_address = pc.and_(pc.equal(*bare_ids), link.is_valid()).fill_null(False).combine_chunks()
    job.count("links to the post itself not taken as its story", is_own_address.true_count)
    job.count("repeated posts merged", len(rows) - len(rows["post_id"].unique()))

    # A repost that names only its original leaves the path open. Any other parent is the user's.
    is_repost = pc.equal(rows["kind"], "repost").fill_null(False)
    via_repost = pc.is_in(rows["parent_id"], rows["post_id"].filter(is_repost).combine_chunks())
    given_parent = pc.if_else(pc.and_not(is_repost, via_repost), None, rows["parent_id"])
    placing = rows.select(["post_id", "parent_id", "root_id", "story_id", "text", "created_at"])
    placing = placing.append_column("link", pc.if_else(is_own_address, None, link))
    job.add(
        "posts",
        rows.select([name for name in TABLES["posts"].columns if name in rows.column_names]),
    )
    job.add("users", pa.table({"user_id": rows["user_id"].drop_null().unique()}))
    with closing(Cascades(job, explicit=True)) as cascades:
        cascades.add(placing.append_column("given_parent", given_parent))
        cascades.finish()


def read_users(job: Job) -> None:
    rows = _read(job, layouts.USERS)
    job.count("repeated users merged", len(rows) - len(rows["user_id"].unique()))
    job.add("users", rows)


def read_follows(job: Job) -> None:
    rows = _read(job, layouts.FOLLOWS)
    kept = rows.filter(pc.not_equal(rows["follower_id"], rows["followee_id"]))
    job.count("self-follows dropped", len(rows) - len(kept))
    distinct = kept.group_by(["follower_id", "followee_id"]).aggregate([])
    job.count("repeated follows dropped", len(kept) - len(distinct))
    job.add("follows", kept)


def _read(job: Job, layout: Layout) -> pa.Table:
    """The rows of all the job's tables, with the platform's prefix on ids that have none."""
    if not (paths := job.files(*_TABLE_FILES)):
        raise job.not_found("a CSV, TSV, xlsx, JSON Lines or Parquet file")
    layout = replace(layout, map=job.options.map, from_user=True)
    rows = pa.concat_tables(job.table(path, layout) for path in paths).drop("line")
    if not len(rows):
        raise job.not_found("at least one good row under the header")
    if not job.options.platform:
        return rows
    prefix = f"{job.options.platform}:"
    for at, name in enumerate(rows.column_names):
        if name in _ON_A_PLATFORM:
            prefixed = pc.binary_join_element_wise(prefix, rows[name], "")
            ids = pc.if_else(pc.starts_with(rows[name], prefix), rows[name], prefixed)
            rows = rows.set_column(at, name, ids)
    return rows
