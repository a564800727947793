"""The rows that a person is shown."""

from pathlib import Path
from typing import Any

from rumorgraph.labelers.claims.rulings import settle_claims
from rumorgraph.labelers.memo import MEMOS
from rumorgraph.labelers.stories.decisions import BEHIND, mark
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

# What there is to read of each story, whether it is a page or a post.
SHOWN = """
    SELECT story_id, coalesce(stories.url, found.url) AS url, title,
        coalesce(stories.text, posts.text)[:600] AS text
    FROM stories
    FULL JOIN (SELECT story_id, min(url) AS url FROM appearances GROUP BY ALL) found
        USING (story_id)
    LEFT JOIN posts ON posts.post_id = coalesce(stories.post_id, story_id)
"""

_QUEUED = f"""
    WITH queue AS (
        SELECT story_id, string_agg(DISTINCT reason, '; ' ORDER BY reason) AS why
        FROM doubts WHERE queued GROUP BY ALL),
    related AS (FROM links SEMI JOIN queue USING (story_id) WHERE relation != 'unrelated')
    SELECT * FROM queue LEFT JOIN ({SHOWN}) USING (story_id)
    LEFT JOIN (SELECT story_id, label FROM computed_labels) USING (story_id)
    LEFT JOIN (
        SELECT story_id, string_agg(text, ' | ' ORDER BY claim_id) AS claim
        FROM related JOIN worded USING (claim_id) GROUP BY ALL) USING (story_id)
    LEFT JOIN ({BEHIND.format(links="FROM related")}) USING (story_id)
    ORDER BY why, story_id
"""


def queued_cases(db: Database, settings: LabelSettings, cache: Path) -> list[dict[str, Any]]:
    """One row for each story that waits for a decision, with every ruling that bears on it."""
    settle_claims(db, settings, cache / MEMOS)
    cases: list[dict[str, Any]] = arrow(db, _QUEUED).to_pylist()
    for case in cases:
        rulings = {ruling["factcheck_id"]: ruling for ruling in case.pop("behind") or []}.values()
        case["factchecks"] = " ".join(ruling["url"] or "" for ruling in rulings)
        case["ratings"] = " | ".join(f"{r['publisher']}: {r['rating']}" for r in rulings)
        case["evidence"] = " ".join(map(mark, rulings))
    return cases
