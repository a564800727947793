"""What follows from a platform's posts: each story's shares, and how complete its cascade is."""

from collections import defaultdict
from typing import Any

from rumorgraph.collectors.base import Page, Scope
from rumorgraph.collectors.social.changes import NOT_THERE
from rumorgraph.collectors.social.planning import cascades
from rumorgraph.collectors.social.planning.cascades import LISTS
from rumorgraph.collectors.social.planning.wants import searchable, wants
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow
from rumorgraph.store.tasks.work import FAILED, LIMIT, OK, OVER_BUDGET

UNFINISHED = "unfinished"

# Pages often give only a day, in an unknown zone, so a post must be a full day older to count.
_SHARES = """
    SELECT story_id, post_id, created_at < published_at - INTERVAL 1 DAY AS before_story
    FROM cascade LEFT JOIN (SELECT story_id, published_at FROM stories) USING (story_id)
    EXCEPT SELECT story_id, post_id, before_story FROM shares
"""
_GONE = """
    SELECT story_id, post_id, true AS deleted FROM shares
    SEMI JOIN wanted USING (story_id) ANTI JOIN members USING (story_id)
    ANTI JOIN cascade USING (story_id, post_id) WHERE starts_with(post_id, ?)
"""
# A repost that its user's own server no longer has.
_NOT_RESTORED = f"""
    SELECT DISTINCT post_id FROM cascade JOIN tasks ON subject = user_id
    WHERE cascade.kind = 'repost' AND created_at IS NULL AND detail = '{NOT_THERE}'
"""
_SHORTFALLS = f"""
    SELECT DISTINCT story_id, tasks.kind, outcome, detail FROM tasks JOIN (
        SELECT story_id, post_id AS subject FROM cascade
        UNION ALL SELECT story_id, story_id FROM wanted
        UNION ALL SELECT story_id, post_id FROM stories SEMI JOIN wanted USING (story_id)
                  WHERE post_id != story_id
    ) USING (subject)
    WHERE tasks.kind IN {("shares", "post", *LISTS)}
    QUALIFY complete IS DISTINCT FROM 1 AND job = max(job) OVER (PARTITION BY tasks.kind, subject)
"""


def conclude(platform: Platform[Any], db: Database, scope: Scope) -> Page:
    cascades.load(platform, db, scope)
    page = Page()
    if scope.stage == "restore":
        db.execute(f"CREATE TEMP TABLE undone AS {_NOT_RESTORED}")
        db.execute("DELETE FROM cascade WHERE post_id IN (FROM undone)")
        page.add("posts", arrow(db, "SELECT post_id, true AS deleted FROM undone"))
    page.add("shares", arrow(db, _SHARES))
    page.add("shares", arrow(db, _GONE, [platform.prefix]))
    if scope.stage == "restore":
        return page

    stops: defaultdict[str, dict[str, str]] = defaultdict(dict)  # story -> reason -> outcome
    for story, kind, outcome, detail in db.execute(_SHORTFALLS).fetchall():
        passing = outcome if outcome in (FAILED, OVER_BUDGET) else OK
        stops[story][f"{kind}: {detail or outcome or UNFINISHED}"] = (
            passing if outcome else UNFINISHED
        )
    reported = {}
    totals = ", ".join(f"coalesce(sum({count}), 0)::BIGINT" for count, _ in LISTS.values())
    for story, roots, *counts in db.execute(
        f"""SELECT story_id, count(*) FILTER (NOT inside), {totals} FROM (
                SELECT *, (story_id, coalesce(parent_id, '')) IN (
                    SELECT (story_id, post_id) FROM cascade) AS inside FROM cascade)
            GROUP BY ALL"""
    ).fetchall():
        reported[story] = roots + sum(counts)
        for name, count in zip(LISTS, counts, strict=True):
            if count and not platform.does(name):
                stops[story][f"{name}: not collected"] = OK

    stories = cascades.load(platform, db, scope)
    lacking = wants(platform, db, scope, stories)
    written = {
        row[0]: row[1:]
        for row in db.execute(
            "SELECT subject, outcome, detail, collected, reported, complete FROM fetches"
            " WHERE kind = 'cascade' AND service = ?",
            [platform.name],
        ).fetchall()
    }
    for story in stories:
        if not (story.post or story.size or searchable(platform, story)):
            continue
        reasons = stops[story.id]
        if lacking.get(story.id):
            if story.size >= platform.options.max_posts_per_story:
                reasons[f"max_posts_per_story: {LIMIT}"] = OK
            elif platform.paid and scope.finished:
                reasons["its share of the budget is spent"] = OVER_BUDGET
            else:
                reasons[UNFINISHED] = UNFINISHED
        outcome = next((o for o in (UNFINISHED, FAILED, OVER_BUDGET) if o in reasons.values()), OK)
        size = max(reported.get(story.id, 0), story.size)
        values = outcome, "; ".join(sorted(reasons)), story.size, size, not reasons
        if written.get(story.id) != values:
            names = "outcome", "detail", "collected", "reported", "complete"
            key = {"subject": story.id, "kind": "cascade", "service": platform.name}
            page.add("fetches", key | dict(zip(names, values, strict=True)))
    return page
