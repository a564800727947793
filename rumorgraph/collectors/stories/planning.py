"""Which pages the chosen claims call for."""

from collections.abc import Iterator

import orjson

from rumorgraph.collectors.base import Task
from rumorgraph.collectors.stories import wayback
from rumorgraph.recipe import Recipe
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow
from rumorgraph.urls import LinkKind, link_kind

REVIEW, LINK, PAGE, ARCHIVE, IMAGE = "review", "link", "page", "archive", "image"

# Outcomes after which an archive is not asked: the page is in hand, or is not ours to have.
_SETTLED = ("ok", "short_link", "factcheck", "profile", "not_a_page", "too_large")
_FORBIDDEN = ("robots", "private_address", "bad_url")

# Without alignment a cited page can take no label, so only appearances are worth a request.
_REVIEWS = """
    SELECT url, list([claim_id, factcheck_id] ORDER BY claim_id, factcheck_id) AS rulings
    FROM factchecks JOIN selected_claims USING (claim_id)
    WHERE url IS NOT NULL AND page_read IS NOT true AND ($align OR claim_id NOT IN (
        SELECT claim_id FROM appearances WHERE role = 'appearance'))
    GROUP BY url ORDER BY min(rank), url
"""
_STORIES = """
    WITH named AS (
        SELECT claim_id, story_id, role, factcheck_id, position, rank, source,
            appearances.url, factchecks.url AS review, published_at
        FROM appearances JOIN selected_claims USING (claim_id)
        LEFT JOIN (SELECT factcheck_id, url, published_at FROM factchecks) AS factchecks
            USING (factcheck_id)
        WHERE story_id IN (SELECT story_id FROM stories WHERE kind != 'post')
        QUALIFY role IN ('appearance', 'unresolved') OR ($align AND (role != 'cited' OR dense_rank()
            OVER (PARTITION BY claim_id, role ORDER BY position, factcheck_id) <= $most_cited))),
    wanted AS (
        SELECT story_id, min(rank) AS rank, max(url) FILTER (url LIKE '%/web/%') AS archived,
            min(published_at) AS ruled_at,
            list(struct_pack(claim_id, role, factcheck_id, position, source, review)
                ORDER BY claim_id, role) FILTER (role IS NOT NULL) AS ties
        FROM (FROM named UNION ALL BY NAME SELECT story_id, rank FROM selected_stories)
        GROUP BY story_id)
    SELECT story_id, url, kind, ties, archived, outcome,
        strftime(coalesce(ruled_at, published_at), '%Y%m%d') AS day
    FROM wanted JOIN stories USING (story_id)
    LEFT JOIN (SELECT subject AS url, outcome FROM tasks WHERE kind = 'page') USING (url)
    WHERE kind IN ('article', 'link') AND text IS NULL AND url IS NOT NULL
    ORDER BY rank, story_id
"""
_IMAGES = """
    SELECT story_id, image_url FROM stories JOIN selected_stories USING (story_id)
    WHERE image_url IS NOT NULL ORDER BY rank
"""


def plan_pages(db: Database, recipe: Recipe) -> Iterator[Task]:
    settings = recipe.claims.stories
    align = {"align": recipe.labels.align}
    for url, rulings in db.execute(_REVIEWS, align).fetchall():
        if link_kind(url) in (LinkKind.PAGE, LinkKind.FACTCHECK):
            yield Task(REVIEW, url, {"rulings": rulings}, _digest(rulings))

    for row in arrow(db, _STORIES, align | {"most_cited": settings.max_cited}).to_pylist():
        url, story = row["url"], row["story_id"]
        if row["kind"] == "link":
            if row["ties"]:
                claims = sorted({tie["claim_id"] for tie in row["ties"]})
                yield Task(LINK, url, {"ties": row["ties"]}, _digest(claims), story)
        elif row["outcome"] is None:
            yield Task(PAGE, url, story=story)
        elif row["outcome"] not in _SETTLED + _FORBIDDEN and wayback.may_ask(url, settings):
            near = wayback.named_capture(row["archived"]) or row["day"] or "1996"  # its first year
            yield Task(ARCHIVE, url, {"near": near}, story=story)

    if settings.images:
        for story, url in db.execute(_IMAGES).fetchall():
            yield Task(IMAGE, url, part=story, story=story)


def _digest(value: object) -> str:
    return content_id("for", orjson.dumps(value).decode())
