"""The stories that could take a label, and their links to claims."""

from dataclasses import dataclass, field
from datetime import datetime

from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

# The methods of links.
BY_RULE = "appearance"  # a fact-check names the story: also the role in `appearances`
GIVEN = "source"  # people judged the link, for an imported set
GUARD = "guard"  # the story is of a kind that takes no label
UNREAD = "none"  # nothing could compare the two
MATCHED = "match"  # the first step of alignment, whose score is that the story is about the claim
READ = "match+nli"  # both steps, with the score of the second

# An imported set's stories have labels of their own, and are left alone unless a fact-check
# names them or the set links them to one.
_STORIES = """
    WITH named AS (
        SELECT story_id, min(url) AS url, list([claim_id, role] ORDER BY claim_id, role) AS roles
        FROM appearances GROUP BY ALL),
    judged AS (
        SELECT story_id, list([claim_id, relation] ORDER BY claim_id) AS given
        FROM given_links SEMI JOIN factchecks USING (claim_id)
        ANTI JOIN given_labels USING (story_id) GROUP BY ALL)
    SELECT story_id, coalesce(stories.url, named.url) AS url, coalesce(title, '') AS title,
        coalesce(stories.text, posts.text, '')[:$length] AS text, stories.topics,
        coalesce(stories.language, posts.language) AS language, discovery, stories.kind,
        coalesce(published_at, posts.created_at) AS time, coalesce(roles, []) AS roles,
        coalesce(given, []) AS given
    FROM named FULL JOIN stories USING (story_id) LEFT JOIN judged USING (story_id)
    LEFT JOIN posts ON posts.post_id = coalesce(stories.post_id, story_id)
    WHERE roles IS NOT NULL OR given IS NOT NULL OR story_id IN (SELECT story_id FROM decisions)
        OR story_id NOT IN (SELECT story_id FROM given_labels UNION SELECT story_id FROM members)
    ORDER BY story_id
"""
_READ = 3_000  # characters: a story says what it is about well before this


@dataclass(slots=True)
class Story:
    story_id: str
    url: str | None = None
    title: str = ""
    text: str = ""
    topics: list[str] | None = None
    language: str | None = None
    discovery: str | None = None
    kind: str | None = None
    time: datetime | None = None
    roles: list[list[str]] = field(default_factory=list)  # [claim_id, role], from `appearances`
    given: list[list[str]] = field(default_factory=list)  # [claim_id, relation], from `given_links`

    def claims(self, role: str | None = None) -> list[str]:
        """The claims that it was found for."""
        return list(dict.fromkeys(claim for claim, found in self.roles if role in (None, found)))


@dataclass(slots=True)
class Link:
    claim_id: str
    story_id: str
    relation: str  # supports, denies, discusses, unrelated, unsure
    method: str
    score: float | None = None
    reason: str | None = None


def read_stories(db: Database) -> dict[str, Story]:
    rows = arrow(db, _STORIES, {"length": _READ}).to_pylist()
    return {row["story_id"]: Story(**row) for row in rows}
