"""People's decisions, which come before every computed label."""

from typing import Any

import pyarrow as pa

from rumorgraph.recipe.labels import NO_LABEL
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

Row = dict[str, Any]

CONTRADICTED = "a new ruling contradicts the decision"
DISPUTED = "its reviewers disagree"

# For each story, the rulings that bear on it by way of its `links`.
BEHIND = """
    SELECT story_id, list(
        {{claim_id: claim_id, relation: relation, factcheck_id: factcheck_id, verdict: verdict,
         label: label, ruled_at: published_at, url: url, publisher: publisher, rating: rating}}
        ORDER BY claim_id, NOT own, published_at, factcheck_id) AS behind
    FROM ({links}) JOIN heard USING (claim_id)
    JOIN (SELECT factcheck_id, url, rating FROM factchecks) USING (factcheck_id)
    WHERE relation != 'unrelated' GROUP BY ALL
"""

_DECIDED = f"""
    SELECT * FROM (
        SELECT story_id, list(DISTINCT label) AS said,
            string_agg(coalesce(evidence, ''), ' ') AS seen
        FROM decisions SEMI JOIN candidates USING (story_id) GROUP BY ALL)
    LEFT JOIN ({BEHIND.format(links="FROM linked SEMI JOIN decisions USING (story_id)")})
        USING (story_id)
    LEFT JOIN (SELECT story_id, min(claim_id) AS first_claim FROM linked GROUP BY ALL)
        USING (story_id)
"""


def mark(ruling: Row) -> str:
    """A short name for a ruling as it stands, which a spreadsheet takes for text."""
    return content_id("r", ruling["factcheck_id"], ruling["verdict"])[:12].replace(":", "")


def follow_decisions(db: Database) -> None:
    """Add the decided stories to `labelled` and `doubted`."""
    labels: list[Row] = []
    doubts: list[Row] = []
    for story in arrow(db, _DECIDED).to_pylist():
        label, own_doubts = _follow(story)
        labels += [label | {"story_id": story["story_id"]}] if label else []
        doubts += [doubt | {"story_id": story["story_id"]} for doubt in own_doubts]
    for table, rows in (("labelled", labels), ("doubted", doubts)):
        if rows:
            db.register("decided", pa.Table.from_pylist(rows))
            db.execute(f"INSERT INTO {table} BY NAME FROM decided")


def _follow(story: Row) -> tuple[Row | None, list[Row]]:
    """A decision that new evidence contradicts keeps its force, and goes back to review."""
    behind: list[Row] = story["behind"] or []
    claim_id = behind[0]["claim_id"] if behind else story["first_claim"]
    chosen, *others = story["said"]
    if others or chosen == NO_LABEL:
        reason = DISPUTED if others else "a reviewer gave it no label"
        return None, [{"claim_id": claim_id or "", "reason": reason, "queued": bool(others)}]

    marks = set(story["seen"].split())
    seen = {ruling["label"] for ruling in behind if mark(ruling) in marks}
    contradicted = {
        ruling["claim_id"]
        for ruling in behind
        if mark(ruling) not in marks
        and (ruling["label"] == chosen) == (ruling["relation"] == "denies")
        and seen != {ruling["label"]}  # one more ruling like those that they overruled is no news
    }
    agreeing = next((ruling for ruling in behind if ruling["label"] == chosen), None)
    evidence = agreeing or {"claim_id": claim_id}
    label = {key: evidence.get(key) for key in ("claim_id", "factcheck_id", "ruled_at")}
    doubts = [{"claim_id": name, "reason": CONTRADICTED, "queued": True} for name in contradicted]
    return label | {"label": chosen, "basis": "reviewed"}, doubts
