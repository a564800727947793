"""The tasks that the tables call for on one platform, stage by stage."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rumorgraph.collectors.base import Job, Scope, Task
from rumorgraph.collectors.social.planning import cascades
from rumorgraph.collectors.social.planning.allowance import rooms
from rumorgraph.collectors.social.planning.cascades import Story
from rumorgraph.collectors.social.planning.checks import check_tasks, missing_tasks
from rumorgraph.collectors.social.planning.follows import follow_tasks
from rumorgraph.collectors.social.planning.terms import term_tasks
from rumorgraph.collectors.social.planning.wants import Want, search_args, searchable, wants
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.schema.ids import REPOST
from rumorgraph.store import Database
from rumorgraph.store.tasks.spend import millionths

COUNT_SHARE = 0.1  # the most of a budget that goes on counting


def plan(platform: Platform[Any], db: Database, scope: Scope) -> Iterable[Task]:
    if scope.stage == "stories":
        # The labeler reads a post to judge it. Where posts cost money, only chosen ones are bought.
        return [] if platform.paid else _named_posts(platform, db)
    if scope.stage == "terms":
        return term_tasks(platform, db, scope)
    if scope.stage == "deletions":
        return check_tasks(platform, db, scope)
    stories = cascades.load(platform, db, scope)
    if scope.stage == "counts":
        return _counts(platform, db, stories)
    if scope.stage == "revisit":
        return check_tasks(platform, db, scope) + missing_tasks(platform, db, scope)
    if scope.stage == "restore":
        return _hydration(platform, db, "wanted") or [*_people(platform, db), *platform.details(db)]
    if scope.stage == "follows":
        return follow_tasks(platform, db)
    whole = not scope.sample
    return (
        _counts(platform, db, stories)
        or [*_story_posts(platform, db, stories), *_spread(platform, db, scope, stories)]
        or (_hydration(platform, db, "members") if platform.options.hydrate and whole else [])
        or [*_people(platform, db), *platform.details(db)]
    )


def _asked(db: Database, kind: str) -> set[str]:
    rows = db.execute("SELECT subject FROM tasks WHERE kind = ?", [kind]).fetchall()
    return {subject for (subject,) in rows}


def _counts(platform: Platform[Any], db: Database, stories: list[Story]) -> list[Task]:
    if not (platform.does("count") and platform.ledger):
        return []
    counted = _asked(db, "count")
    known = counted | _asked(db, "shares")
    new = [story for story in stories if searchable(platform, story) and story.id not in known]
    if price := millionths(platform.price("count")[0]):
        budget = platform.ledger.spent + platform.ledger.left
        new = new[: max(int(budget * COUNT_SHARE / price) - len(counted), 0)]
    return [Task("count", s.id, search_args(s), story=s.id, label=s.label) for s in new]


def _named_posts(platform: Platform[Any], db: Database) -> list[Task]:
    if not platform.does("post"):
        return []
    rows = db.execute(
        """SELECT story_id, any_value(stories.url), any_value(post_id) FROM stories
           JOIN appearances USING (story_id) JOIN selected_claims USING (claim_id)
           WHERE text IS NULL GROUP BY ALL ORDER BY min(rank), story_id"""
    ).fetchall()
    return [Task("post", post) for row in rows if (post := platform.post_of(*row))]


def _story_posts(platform: Platform[Any], db: Database, stories: list[Story]) -> list[Task]:
    asked = _asked(db, "post")
    return [
        Task("post", story.post, story=story.id, label=story.label)
        for story in stories
        if story.post and not story.size and story.post not in asked and platform.does("post")
    ]


def _spread(
    platform: Platform[Any], db: Database, scope: Scope, stories: list[Story]
) -> list[Task]:
    wanted = wants(platform, db, scope, stories)
    room = rooms(platform, scope, stories, wanted)
    tasks: dict[tuple[str, str, str], Task] = {}
    for story in stories:
        for task in _granted(platform, wanted.get(story.id, []), room.get(story.id, 0)):
            task = replace(task, story=story.id, label=story.label)
            # A post of two stories is asked about once, as far as the roomier one allows.
            first = tasks.setdefault(key := (task.kind, task.subject, task.part), task)
            tasks[key] = replace(first, limit=max(first.limit or 0, task.limit or 0))
    return [task for task in tasks.values() if _affordable(platform, task)]


def _affordable(platform: Platform[Any], task: Task) -> bool:
    """Whether the budget covers the smallest page that the platform sells."""
    if not (platform.paid and platform.ledger):
        return True
    return millionths(platform.cost(Job(task.kind, (task,), room=1))) <= platform.ledger.left


def _granted(platform: Platform[Any], groups: list[list[Want]], room: int) -> Iterator[Task]:
    """Each group may take all the room that the groups before it are not expected to need."""
    for group in groups:
        if room <= 0:
            return
        expected = sum(want.items or 1 for want in group)
        for want in group:
            more = room if expected <= room else max(room * (want.items or 1) // expected, 1)
            limit = (want.task.limit or 0) + more
            if want.task.kind == "shares":
                # Half is kept for what lies below the hits. The search goes on if that is not used.
                limit -= more // 2 if platform.paid else 0
                limit = min(limit, platform.options.max_shares_per_story)
            yield replace(want.task, limit=limit)
        room -= expected


def _hydration(platform: Platform[Any], db: Database, stories: str) -> list[Task]:
    """Posts known only by id, in the stories that a table lists. Stories and classes take turns."""
    if not platform.does("post"):
        return []
    rows = db.execute(
        f"""SELECT post_id, coalesce(arg_min(label, story_id), '') FROM (
                SELECT story_id, post_id, label, text, kind, created_at, row_number() OVER (
                    PARTITION BY story_id ORDER BY length(post_id), post_id) AS turn
                FROM (SELECT story_id, post_id FROM shares
                      UNION SELECT story_id, post_id FROM stories)
                SEMI JOIN {stories} USING (story_id) LEFT JOIN posts USING (post_id)
                LEFT JOIN (SELECT story_id, min(label) AS label FROM labels GROUP BY ALL)
                    USING (story_id)
                WHERE starts_with(post_id, $1) AND NOT contains(post_id, $2))
            WHERE text IS NULL AND (kind IS DISTINCT FROM 'repost' OR created_at IS NULL)
                AND post_id NOT IN (SELECT subject FROM tasks WHERE kind = 'post')
            GROUP BY post_id ORDER BY min(turn), post_id""",
        [platform.prefix, REPOST],
    ).fetchall()
    return [Task("post", post, label=label) for post, label in rows]


def _people(platform: Platform[Any], db: Database) -> Iterator[Task]:
    for kind, lacking, limit in (
        ("profile", "follower_count IS NULL", None),
        ("timeline", "true", platform.options.timeline_posts),
    ):
        if platform.does(kind):
            for user, label in db.execute(
                f"""SELECT user_id, arg_min(label, rank) FROM cascade JOIN wanted USING (story_id)
                    LEFT JOIN users USING (user_id)
                    WHERE user_id IS NOT NULL AND {lacking}
                        AND user_id NOT IN (SELECT subject FROM tasks WHERE kind = ?)
                    GROUP BY user_id ORDER BY min(rank), user_id""",
                [kind],
            ).fetchall():
                yield Task(kind, user, label=label if platform.paid else "", limit=limit)
