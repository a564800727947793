"""The chain from a story's label back to the fact-checks."""

from typing import Any

from rumorgraph.errors import InputError
from rumorgraph.labelers.review.cases import SHOWN
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow
from rumorgraph.urls import canonical_url, story_id

Row = dict[str, Any]

_PARTS = {
    "labels": "SELECT dataset, task, label, basis, score FROM labels WHERE story_id = $id",
    "conflicts": "SELECT task, labels FROM label_conflicts WHERE story_id = $id",
    "decisions": "SELECT reviewer, label, note FROM decisions WHERE story_id = $id",
    "doubts": "SELECT claim_id, reason, queued FROM doubts WHERE story_id = $id",
    "selected": """SELECT rank, claims.text AS claim FROM selected_stories
        LEFT JOIN claims USING (claim_id) WHERE story_id = $id""",
    "links": """
        SELECT claim_id, claims.text AS claim, relation, method, score, reason, roles AS found_as
        FROM (FROM links WHERE story_id = $id) FULL JOIN (
            SELECT claim_id, list(role ORDER BY role) AS roles FROM appearances
            WHERE story_id = $id GROUP BY ALL) USING (claim_id)
        LEFT JOIN claims USING (claim_id)""",
}

_RULINGS = """
    SELECT publisher, url, rating, verdict, published_at,
        CASE WHEN claim_id != $id THEN claims.text END AS similar_claim
    FROM factchecks LEFT JOIN verdicts USING (factcheck_id) LEFT JOIN claims USING (claim_id)
    WHERE claim_id = $id OR claim_id IN (
        SELECT claim_id FROM claim_groups
        WHERE group_id = (SELECT group_id FROM claim_groups WHERE claim_id = $id))
    ORDER BY claim_id != $id, published_at, factcheck_id LIMIT 50
"""


def explain(db: Database, subject: str) -> Row:
    """`subject` is a story's id, any spelling of its URL, or a post that shares it."""
    first, *others = _stories(db, subject.strip())
    key = {"id": first}
    story = arrow(db, f"FROM ({SHOWN}) WHERE story_id = $id", key).to_pylist()
    parts = {
        name: arrow(db, f"FROM ({query}) ORDER BY ALL", key).to_pylist()
        for name, query in _PARTS.items()
    }
    for link in parts["links"]:
        link["factchecks"] = arrow(db, _RULINGS, {"id": link["claim_id"]}).to_pylist()
    parts["selected"] = next(iter(parts["selected"]), None)
    return (story[0] if story else {"story_id": first}) | parts | {"other_stories": others}


def _stories(db: Database, subject: str) -> list[str]:
    names = {"names": [subject, story_id(subject), canonical_url(subject), f"x:{subject}"]}
    for query in (
        "SELECT story_id FROM (SELECT story_id FROM stories UNION SELECT story_id FROM appearances)"
        " WHERE story_id IN $names",
        "SELECT story_id FROM stories WHERE url IN $names OR canonical_url IN $names"
        " OR post_id IN $names UNION SELECT story_id FROM appearances WHERE url IN $names",
        "SELECT DISTINCT story_id FROM shares WHERE post_id IN $names",
    ):
        if found := db.execute(f"{query} ORDER BY 1", names).fetchall():
            return [story for (story,) in found]
    raise InputError(
        f"No story in this workspace has the id or URL {subject!r}, or has it as a post."
    )
