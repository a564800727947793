"""The rows that a person is shown."""

from typing import Any

from rumorgraph.labelers.claims import read_claims
from rumorgraph.labelers.decisions import mark, rulings_behind
from rumorgraph.labelers.stories import Link
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

_ANSWER = ["decision", "reviewer", "note"]
_STORY = ["url", "title", "text", "claim", "factchecks"]
QUEUE_COLUMNS = ["story_id", *_ANSWER, "why", "label", *_STORY, "ratings", "evidence"]
SAMPLE_COLUMNS = ["story_id", *_ANSWER, *_STORY, "sample_id"]

# What there is to read of each story, whether it is a page or a post.
SHOWN = """
    SELECT story_id, coalesce(stories.url, found.url) AS url, title,
        coalesce(stories.text, posts.text)[:600] AS text
    FROM stories
    FULL JOIN (SELECT story_id, min(url) AS url FROM appearances GROUP BY ALL) found
        USING (story_id)
    LEFT JOIN posts ON posts.post_id = coalesce(stories.post_id, story_id)
"""


def queued_cases(db: Database, settings: LabelSettings) -> list[dict[str, Any]]:
    """One row for each story that waits for a decision, with every ruling that bears on it."""
    query = f"""
        SELECT * FROM (
            SELECT story_id, string_agg(DISTINCT reason, '; ' ORDER BY reason) AS why
            FROM doubts WHERE queued GROUP BY ALL)
        LEFT JOIN ({SHOWN}) USING (story_id)
        LEFT JOIN (SELECT story_id, label FROM computed_labels) USING (story_id)
        LEFT JOIN (
            SELECT story_id, list(link ORDER BY claim_id) AS links
            FROM (SELECT claim_id, story_id, relation, method FROM links) link
            WHERE relation != 'unrelated' GROUP BY story_id) USING (story_id)
        ORDER BY why, story_id
    """
    cases = list(arrow(db, query).to_pylist())
    claims = read_claims(db, settings) if cases else {}
    for case in cases:
        links = [Link(**link) for link in case.pop("links") or [] if link["claim_id"] in claims]
        rulings = {r.factcheck_id: r for _, r in rulings_behind(links, claims)}.values()
        case["claim"] = " | ".join(claims[link.claim_id].text for link in links)
        case["factchecks"] = " ".join(ruling.url or "" for ruling in rulings)
        case["ratings"] = " | ".join(f"{r.publisher}: {r.rating}" for r in rulings)
        case["evidence"] = " ".join(mark(r.factcheck_id, r.verdict) for r in rulings)
    return cases
