"""Which stories a refresh searches for again.

A story is looked at in every refresh while it spreads, and then each time that its silence has
doubled: after 2, 4, 8, ... days. Time is that of the newest post or ruling in the workspace.
"""

import time
from math import floor, log2

from rumorgraph.store import Database

HOT_DAYS = 2
_DAY = 86_400

# A date in the future is a mistake, and must not age every other story.
_CLOCK = """
    SELECT coalesce(max(moment), 0) FROM (
        SELECT epoch(created_at) AS moment FROM posts
        UNION ALL SELECT epoch(published_at) FROM factchecks)
    WHERE moment <= ?
"""
_LAST_ACTIVE = """
    SELECT story_id, epoch(greatest(published_at, posted_at, ruled_at))
    FROM selected_stories JOIN stories USING (story_id)
    LEFT JOIN (SELECT story_id, max(created_at) AS posted_at
               FROM shares JOIN posts USING (post_id) GROUP BY ALL) USING (story_id)
    LEFT JOIN (SELECT claim_id, min(published_at) AS ruled_at FROM factchecks GROUP BY ALL)
        USING (claim_id)
"""
# Stories that every platform has in full, and none of whose posts has been seen to change.
_SETTLED = """
    SELECT subject FROM fetches WHERE kind = 'cascade' AND service IN $1
    GROUP BY subject HAVING bool_and(outcome = 'ok') AND count(*) = len($1)
    EXCEPT SELECT story_id FROM shares JOIN posts USING (post_id)
    WHERE epoch(posts.observed_at) >= $2
"""


def settled_stories(db: Database, platforms: list[str], since: float) -> set[str]:
    """Those that a refresh need not plan for, which keeps its time in step with what is new."""
    return {story for (story,) in db.execute(_SETTLED, [platforms or [""], since]).fetchall()}


def clock(db: Database) -> float:
    return float(db.execute(_CLOCK, [time.time() + _DAY]).fetchall()[0][0])


def due_stories(db: Database, before: float, days: int) -> tuple[frozenset[str], frozenset[str]]:
    """Those due now, and those of them that were spreading at `before`, the last refresh."""
    now = clock(db)
    due, hot = set(), set()
    for story, active in db.execute(_LAST_ACTIVE).fetchall():
        if active is None:
            continue
        was, has_been = ((moment - active) / _DAY for moment in (before, max(now, before)))
        if was < HOT_DAYS:
            hot.add(story)
        elif was < days and floor(log2(has_been)) > floor(log2(was)):
            due.add(story)
    return frozenset(due | hot), frozenset(hot)
