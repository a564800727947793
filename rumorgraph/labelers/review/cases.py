"""The rows that a person is shown."""

from pathlib import Path
from typing import Any

from rumorgraph.labelers.claims.rulings import settle_claims
from rumorgraph.labelers.memo import MEMOS
from rumorgraph.labelers.stories.decisions import BEHIND, mark
from rumorgraph.labelers.stories.guards import TEXTS
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

# What there is to read of the stories in `wanted`, whether they are pages or posts.
SHOWN = f"""
    SELECT story_id, coalesce(own.url, found.url) AS url, title, text
    FROM ({TEXTS.format(stories="SELECT story_id FROM wanted", length=600)})
    LEFT JOIN (SELECT story_id, url FROM stories) AS own USING (story_id)
    LEFT JOIN (SELECT story_id, min(url) AS url FROM appearances GROUP BY ALL) AS found
        USING (story_id)
"""

_QUEUED = f"""
    WITH wanted AS (
        SELECT story_id, string_agg(DISTINCT reason, '; ' ORDER BY reason) AS why
        FROM doubts WHERE queued GROUP BY ALL),
    related AS (FROM links SEMI JOIN wanted USING (story_id) WHERE relation != 'unrelated')
    SELECT * FROM wanted LEFT JOIN ({SHOWN}) USING (story_id)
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
