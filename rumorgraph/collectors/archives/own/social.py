"""The user's posts, users and follows."""

from contextlib import closing

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.cascades import Cascades
from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.own import layouts
from rumorgraph.collectors.archives.own.reading import batches, columns_of, with_columns


def read_posts(job: Job) -> None:
    job.begin_own()
    job.db.execute("CREATE TABLE authors (user_id TEXT)")
    with closing(Cascades(job, explicit=True)) as cascades:
        for rows in map(_as_posts, batches(job, layouts.POSTS)):
            job.add("posts", columns_of("posts", rows))
            job.insert("authors", "DISTINCT user_id", rows.select(["user_id"]))
            cascades.add(_for_placing(rows))
        job.add_query("users", "SELECT DISTINCT user_id FROM authors WHERE user_id IS NOT NULL")
        job.db.execute("DROP TABLE authors")
        cascades.finish()
    job.count("repeated posts merged", cascades.repeats)


def _as_posts(rows: pa.Table) -> pa.Table:
    answers, quotes = rows["parent_id"].is_valid(), rows["quoted_id"].is_valid()
    parents = pc.coalesce(rows["repost_of"], rows["parent_id"], rows["quoted_id"])
    # A post at the top is often given itself or -1 as its parent.
    is_none = pc.equal(parents, rows["post_id"])
    if pc.any(pc.ends_with(parents, "-1")).as_py():
        is_none = pc.or_(is_none, pc.match_substring_regex(parents, r"^(\w+:)?-1$"))
    quote = pc.if_else(pc.and_not(quotes, answers), "quote", None)
    url = rows["url"].combine_chunks()
    own_url = pa.ListArray.from_arrays(
        pa.concat_arrays([pa.array([0], pa.int32()), _running_count(url.is_valid())]),
        url.drop_null(),
        mask=url.is_null(),
    )
    return with_columns(
        rows,
        parent_id=pc.if_else(is_none, None, parents),
        kind=pc.coalesce(rows["kind"], pc.if_else(rows["repost_of"].is_valid(), "repost", quote)),
        quoted_id=pc.if_else(answers, rows["quoted_id"], None),
        urls=own_url
        if rows["urls"].null_count == len(rows)
        else pc.coalesce(rows["urls"], own_url),
    )


def _running_count(flags: pa.Array) -> pa.Array:
    return pc.cumulative_sum(flags.cast(pa.int32()))


def _for_placing(rows: pa.Table) -> pa.Table:
    can_be_top = pc.equal(rows["parent_id"], "0").fill_null(True)
    return with_columns(
        rows,
        is_repost=pc.equal(rows["kind"], "repost"),
        text=pc.if_else(can_be_top, rows["text"], None),
        created_at=pc.if_else(can_be_top, rows["created_at"], None),
    )


def read_users(job: Job) -> None:
    for rows in batches(job, layouts.USERS):
        job.add("users", rows)
        job.count_repeats("repeated users merged", rows.select(["user_id"]))


def read_follows(job: Job) -> None:
    for rows in batches(job, layouts.FOLLOWS):
        kept = rows.filter(pc.not_equal(rows["follower_id"], rows["followee_id"]))
        job.count("self-follows dropped", len(rows) - len(kept))
        job.add("follows", kept)
        job.count_repeats("repeated follows dropped", kept.select(["follower_id", "followee_id"]))
