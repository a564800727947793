"""The chain from a story's label back to the fact-checks."""

import re
from datetime import UTC
from typing import Any

from rumorgraph.errors import InputError
from rumorgraph.store import Database
from rumorgraph.urls import canonical_url, post_id, story_id

Row = dict[str, Any]

_STORY = """
    SELECT $id AS story_id, coalesce(url, (SELECT min(url) FROM appearances WHERE story_id = $id))
        AS url, title, text[:600] AS text, post_id
    FROM (SELECT 1) LEFT JOIN (FROM stories WHERE story_id = $id) ON true
"""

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
    SELECT publisher, url, rating, verdict, published_at::TIMESTAMP AS published_at,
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
    [story] = _rows(db, _STORY, first)
    post = story.pop("post_id")
    if story["text"] is None and (post or not first.startswith("web:")):
        query = "SELECT text[:600] AS text FROM posts WHERE post_id = $id LIMIT 1"
        story |= next(iter(_rows(db, query, post or first)), {})
    story |= {n: _rows(db, f"FROM ({query}) ORDER BY ALL", first) for n, query in _PARTS.items()}
    for link in story["links"]:
        link["factchecks"] = _rows(db, _RULINGS, link["claim_id"])
        for ruling in link["factchecks"]:
            day = ruling["published_at"]
            ruling["published_at"] = day and day.replace(tzinfo=UTC)
    return story | {"selected": next(iter(story["selected"]), None), "other_stories": others}


def _rows(db: Database, query: str, id_: str) -> list[Row]:
    """Not by way of Arrow, which would load pandas and double the time that `explain` takes."""
    rows = db.execute(query, {"id": id_}).fetchall()
    return [dict(zip((column[0] for column in db.description), row, strict=True)) for row in rows]


def _stories(db: Database, subject: str) -> list[str]:
    post = post_id(subject) or (f"x:{subject}" if subject.isdecimal() else subject)
    names = list({subject, post, story_id(subject), canonical_url(subject)})
    if by_handle := re.fullmatch(r"bluesky:at://(?!did:)([^/]+)/.+", post):
        query = "SELECT user_id FROM users WHERE lower(handle) = ? AND user_id LIKE 'bluesky:%'"
        for (user,) in db.execute(query, [by_handle[1].lower()]).fetchmany(1):
            post = post.replace(by_handle[1], user.removeprefix("bluesky:"), 1)
    for query, value in (
        (
            "SELECT story_id FROM stories WHERE story_id IN $1"
            " UNION SELECT story_id FROM appearances WHERE story_id IN $1",
            names,
        ),
        (
            "SELECT story_id FROM stories WHERE url IN $1 OR canonical_url IN $1 OR post_id IN $1"
            " UNION SELECT story_id FROM appearances WHERE url IN $1",
            names,
        ),
        ("SELECT DISTINCT story_id FROM shares WHERE post_id = $1", post),
    ):
        if found := db.execute(f"{query} ORDER BY 1", [value]).fetchall():
            return [story for (story,) in found]
    raise InputError(
        f"No story in this workspace has the id or URL {subject!r}, or has it as a post. "
        '`rumorgraph sql "SELECT story_id, url FROM stories LIMIT 20"` lists some.'
    )
