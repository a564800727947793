"""The user's claims and stories. They meet the workspace's stories by canonical URL."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.addresses import described, stories_by_url
from rumorgraph.collectors.archives.job import Job, with_constants
from rumorgraph.collectors.archives.own import layouts
from rumorgraph.collectors.archives.own.reading import batches, columns_of, tables, with_columns
from rumorgraph.collectors.archives.part import WEAK
from rumorgraph.collectors.factchecks.ruling import claim_id, fold
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import content_id
from rumorgraph.schema.table import TEXT
from rumorgraph.store.sql import arrow, scalar
from rumorgraph.tabular import read_batches

_OF_STORIES = ("stories", "shares", "members", "appearances", "given_labels", "events")


def read_claims(job: Job) -> None:
    like_claimreview = _has_appearances(job)  # then `url` is the fact-check's
    known = _Known(job)
    for rows in batches(job, layouts.CLAIMS):
        review, url = rows["factcheck_url"], rows["url"]
        if like_claimreview:
            review, url = pc.coalesce(review, url), rows["appearance"]
        page = described(url, judge=True)
        is_check = page["is_factcheck"].fill_null(False)  # as a story, it would get the label
        job.count(
            "addresses of fact-checks not taken as where the claim appeared",
            pc.sum(is_check).as_py(),
        )
        review = pc.coalesce(review, pc.if_else(is_check, url, None))
        ids = pc.coalesce(
            rows["claim_id"], _where(rows["claim_id"].is_null(), claim_id, rows["text"])
        )
        rows = with_columns(rows, claim_id=ids, url=review)
        job.add("claims", columns_of("claims", rows))
        checks = _add_checks(job, rows)
        page = with_columns(page, claim_id=ids, factcheck_id=checks)
        _add_appearances(job, known, page.filter(pc.and_not(url.is_valid(), is_check)))


def _has_appearances(job: Job) -> bool:
    paths, layout = tables(job, layouts.CLAIMS)
    for path in paths:
        for read in read_batches(path, replace(layout, key=None), job.options.reading()):
            if "appearance" not in read.found:
                break
            if read.rows["appearance"].null_count < len(read.rows):
                return True
    return False


def _add_checks(job: Job, rows: pa.Table) -> pa.Array:
    """Returns each row's fact-check, where it has a rating or a review's address."""

    def name(review: str | None, publisher: str | None, claim: str, text: str, rating: str) -> str:
        if review:
            return content_id("check", review, fold(text))
        # Without a review's address the rating is part of the key, so a second one is kept.
        return content_id("check", publisher or "", claim, fold(rating))

    review = described(rows["url"])
    is_ruled = pc.or_(rows["rating"].is_valid(), rows["url"].is_valid())
    about = rows.select(["publisher", "claim_id", "text", "rating"]).columns
    ids = _where(is_ruled, name, review["canonical_url"], *about)
    checks = with_columns(
        rows, factcheck_id=ids, publisher=pc.coalesce(rows["publisher"], review["publisher"])
    )
    checks = columns_of("factchecks", checks).filter(is_ruled)
    job.add("factchecks", with_constants(checks, source="claims"))
    return ids


def _add_appearances(job: Job, known: "_Known", pages: pa.Table) -> None:
    stored = known.stories_at(pages["canonical_url"])
    pages = with_columns(pages, story_id=pc.coalesce(stored, pages["story_id"]), kind=_kinds(pages))
    new = columns_of("stories", pages).filter(stored.is_null())
    job.add("stories", with_constants(new, discovery="import"))
    job.add("appearances", with_constants(columns_of("appearances", pages), role="appearance"))


def read_stories(job: Job) -> None:
    job.begin_own()
    known = _Known(job)
    job.db.execute("CREATE TABLE renamed (story_id TEXT, name TEXT)")
    for rows in batches(job, layouts.STORIES):
        page = described(rows["url"])
        stored = known.stories_at(page["canonical_url"])
        ids = pc.coalesce(rows["story_id"], stored, page["story_id"])
        ids = pc.coalesce(ids, _where(ids.is_null(), _story_id, rows["title"], rows["text"]))
        rows = with_columns(
            rows,
            story_id=ids,
            post_id=pc.coalesce(rows["post_id"], page["post_id"]),
            publisher=pc.coalesce(rows["publisher"], page["publisher"]),
            canonical_url=page["canonical_url"],
        )
        rows = with_columns(rows, kind=pc.coalesce(rows["kind"], _kinds(rows)))
        job.add_stories(columns_of("stories", rows))
        job.add_labels("veracity", rows.select(["story_id", "label"]))
        job.add_events(rows.select(["story_id", "event"]))
        job.add_split(rows.select(["story_id", "split"]))
        is_renamed = pc.and_(pc.starts_with(stored, "web:"), pc.not_equal(stored, ids))
        job.insert("renamed", "*", pa.table({"old": stored, "new": ids}).filter(is_renamed))
    if scalar(job.db, "SELECT count(*) FROM renamed"):
        _rename(job)


def _story_id(title: str | None, text: str | None) -> str:
    return content_id("story", title or "", text or "")


def _kinds(stories: pa.Table) -> pa.ChunkedArray:
    return pc.if_else(stories["post_id"].is_valid(), "post", "article")


def _rename(job: Job) -> None:
    """An earlier import knew these stories only by URL. What it said moves to the user's ids."""
    job.db.execute(f"""
        CREATE TABLE names AS SELECT story_id, name FROM renamed
        WHERE rowid IN (SELECT min(rowid) FROM renamed GROUP BY story_id)
        AND story_id IN (SELECT story_id FROM {job.stored("stories")} WHERE discovery = 'import')
    """)
    for name in _OF_STORIES:
        table, old = TABLES[name], f"FROM {job.stored(name)} JOIN names USING (story_id)"
        job.add_query(name, f"SELECT {', '.join(table.key)}, true AS deleted {old}")
        kept = ", ".join(column for column in table.columns if column != "story_id")
        moved = f"names.name AS story_id, {kept}, '{WEAK}'::TIMESTAMPTZ AS observed_at"
        job.add_query(name, f"SELECT {moved} {old}")


class _Known:
    """The workspace's stories by canonical URL."""

    def __init__(self, job: Job) -> None:
        self.db = job.db
        self.db.execute(f"CREATE TABLE known AS {stories_by_url(job.stored('stories'))}")

    def stories_at(self, canonical: pa.ChunkedArray) -> pa.ChunkedArray:
        self.db.register("wanted", pa.table({"canonical_url": canonical}))
        found = arrow(self.db, "FROM known SEMI JOIN wanted USING (canonical_url)")
        return found["story_id"].take(pc.index_in(canonical, found["canonical_url"]))


def _where(
    chosen: pa.ChunkedArray, function: Callable[..., str], *columns: pa.ChunkedArray
) -> pa.Array:
    """The function's value in the chosen rows, and null in the others."""
    values = map(function, *(column.filter(chosen).to_pylist() for column in columns))
    return pc.replace_with_mask(
        pa.nulls(len(chosen), TEXT), chosen.combine_chunks(), pa.array(values, TEXT)
    )
