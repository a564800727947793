"""What each story still lacks: a search for its URL, or a list below one of its posts."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from rumorgraph.collectors.base import Scope, Task
from rumorgraph.collectors.social.planning.cascades import LISTS, Story, tuples
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.schema.ids import REPOST
from rumorgraph.store import Database
from rumorgraph.store.tasks.work import LIMIT
from rumorgraph.urls import canonical_url, unwrap

LEAD = timedelta(days=30)  # how long before its first known date a story may have spread
OVERLAP = timedelta(days=1)  # search lags, so a refresh looks this far behind its newest hit

# The lists that are still to be read. One request brings the whole thread below a post, so a reply
# `inside` a thread needs its own only when a refresh finds that its count has grown.
_UNREAD = """
    WITH asked AS (
        SELECT kind AS list, subject AS post_id,
            bool_or(outcome IS NULL OR finished_at >= $now) AS current,
            arg_max(struct_pack(part, "limit", collected, detail, complete,
                                total := (args ->> 'total')::BIGINT), job) AS last
        FROM tasks WHERE kind IN {kinds} AND subject IN (SELECT post_id FROM cascade) GROUP BY ALL),
    below AS (
        FROM (SELECT DISTINCT post_id, created_at, unnest([
                  (parent_id, if(kind = 'reply', 'replies', kind || 's'), true),
                  (quoted_id, 'quotes', true),
                  (nullif(root_id, parent_id), 'replies', false)
              ]::STRUCT(above TEXT, list TEXT, direct BOOL)[], recursive := true)
              FROM cascade WHERE $visit != '')
        WHERE above IS NOT NULL),
    children AS (
        SELECT above AS post_id, list, count(*) FILTER (direct) AS have, max(created_at) AS newest,
            list(below.post_id) FILTER (contains(below.post_id, '{repost}')) AS had
        FROM below GROUP BY ALL),
    listed AS (
        SELECT lists.*, due, hot, last, current, had, newest, coalesce(have, 0) AS have,
            list = 'replies' AND lists.kind = 'reply' AND above.post_id IS NOT NULL AS inside
        FROM ({lists}) AS lists JOIN wanted USING (story_id)
        LEFT JOIN asked USING (list, post_id) LEFT JOIN children USING (list, post_id)
        LEFT JOIN cascade AS above
            ON above.story_id = lists.story_id AND above.post_id = lists.parent_id)
    SELECT story_id, post_id, list, total, last, created_at, root_id, had, have, newest FROM listed
    WHERE CASE
        WHEN last.detail = $cut THEN true
        WHEN last IS NULL AND NOT inside THEN total IS DISTINCT FROM 0
        WHEN $visit = '' OR current THEN false
        -- Replies' own counts are not bought again, but a search that finds nothing new is free.
        WHEN list = 'replies' AND NOT $free THEN due AND NOT inside AND total > 0
        -- One repost can replace another, and a count can stay above what is listed for good.
        WHEN list = 'reposts' AND $free THEN (hot AND total > 0)
            OR (total != have AND (due OR total IS DISTINCT FROM last.total))
        ELSE total > have AND ((due AND $free) OR total IS DISTINCT FROM last.total)
        END
    ORDER BY story_id, created_at, post_id, list
"""


@dataclass(frozen=True)
class Want:
    task: Task  # its limit is what it has been allowed so far
    items: int | None  # how many more there are, if that is known


def search_args(story: Story) -> dict[str, Any]:
    url = unwrap(story.url or "")
    since = (story.earliest - LEAD).isoformat() if story.earliest else None
    return {"url": url, "canonical": canonical_url(url), "since": since}


def searchable(platform: Platform[Any], story: Story) -> bool:
    return bool(story.url and not story.post and platform.does("shares"))


def wants(
    platform: Platform[Any], db: Database, scope: Scope, stories: list[Story]
) -> dict[str, list[list[Want]]]:
    """For each story, its wants in groups of equal standing, the most pressing first."""
    found: defaultdict[str, list[list[Want]]] = defaultdict(list)
    below: defaultdict[tuple[str, str], list[Want]] = defaultdict(list)
    for story_id, post, want in _lists(platform, db, scope):
        below[story_id, post].append(want)
    for (story_id, _), group in below.items():
        found[story_id].append(group)

    counts = dict(
        db.execute(
            "SELECT subject, reported FROM tasks WHERE kind = 'count' AND complete"
        ).fetchall()
    )
    searches = defaultdict(list)
    for subject, *search in db.execute(
        """SELECT subject, part, "limit", detail, finished_at FROM tasks
           WHERE kind = 'shares' AND subject IN (SELECT story_id FROM wanted)"""
    ).fetchall():
        searches[subject].append(search)
    newest = _newest(db) if scope.due else {}
    for story in stories:
        if not searchable(platform, story):
            continue
        count, earlier = counts.get(story.id), searches[story.id]
        task = Task("shares", story.id, limit=0, reported=count)
        for part, limit, detail, _ in earlier:
            if detail == LIMIT and limit < platform.options.max_shares_per_story:
                found[story.id].append([Want(replace(task, part=part, limit=limit), None)])
        if not earlier and count != 0:
            found[story.id].insert(0, [Want(replace(task, args=search_args(story)), count)])
        elif story.id in scope.due and all(
            ended is not None and ended < scope.now.timestamp() for *_, ended in earlier
        ):
            args = search_args(story)
            if story.id in newest:
                after, args["had"] = newest[story.id]
                args["since"] = args["after"] = after.isoformat()
            again = replace(task, args=args, part=scope.visit, reported=None)
            found[story.id].insert(0, [Want(again, None)])
    return found


def _newest(db: Database) -> dict[str, Any]:
    """For each story that is due: where its next search starts, and its posts since then."""
    query = """
        SELECT story_id, start, list(post_id ORDER BY post_id) FROM (
            SELECT *, max(created_at) FILTER (kind = 'post') OVER (PARTITION BY story_id) - $1
                AS start
            FROM cascade JOIN wanted USING (story_id) WHERE due AND kind != 'repost')
        WHERE created_at >= start GROUP BY ALL
    """
    return {story: rest for story, *rest in tuples(db.sql(query, params=[OVERLAP]))}


def _lists(platform: Platform[Any], db: Database, scope: Scope) -> list[tuple[str, str, Want]]:
    lists = " UNION ALL ".join(
        f"SELECT *, '{name}' AS list, {count} AS total FROM cascade WHERE kind != 'repost'"
        for name, (count, _) in LISTS.items()
        if platform.does(name)
    )
    if not lists:
        return []
    rows = db.sql(
        _UNREAD.format(lists=lists, kinds=tuple(LISTS), repost=REPOST),
        params={
            "now": scope.now.timestamp(),
            "visit": scope.visit,
            "cut": LIMIT,
            "free": not platform.paid,
        },
    )
    found = []
    for story, post, name, total, last, created_at, root, had, have, newest in tuples(rows):
        args = {
            "created_at": created_at and created_at.isoformat(),
            "root_id": root,
            "total": total,
        }
        if had and total is not None:
            args["had"] = sorted(had)
        if newest and last and last["complete"]:  # a platform that sells items can skip these
            args |= {"after": newest.isoformat(), "have": have}
        task = Task(name, post, args, scope.visit, limit=0, reported=total)
        if last and last["detail"] == LIMIT:
            task = replace(task, part=last["part"], limit=max(last["limit"], last["collected"]))
            total = max(total - last["collected"], 1) if total else None
        found.append((story, post, Want(task, total)))
    return found
