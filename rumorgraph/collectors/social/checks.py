"""Asking again about posts and users that are stored: are they still there, and still the same?"""

from typing import TYPE_CHECKING, Any
from zlib import crc32

from rumorgraph.collectors.base import Job, Page, Scope, Task
from rumorgraph.schema.ids import REPOST
from rumorgraph.store import Database

if TYPE_CHECKING:
    from rumorgraph.collectors.social.platform import Platform

NOT_THERE = "some reposts are no longer on the server of the user"

_WATCHED = ("text", "repost_count", "reply_count", "quote_count")


def check_tasks(platform: "Platform[Any]", db: Database, scope: Scope) -> list[Task]:
    """`revisit` is for new counts in the stories that are due; `deletions` covers all the rest."""
    if scope.stage == "revisit" and platform.paid:
        # Counts are sold only with the post, so only those that cascades hang from are bought.
        rows = db.execute(
            """SELECT post_id, arg_min(story_id, rank), arg_min(label, rank)
               FROM cascade JOIN wanted USING (story_id)
               WHERE due AND kind IN ('post', 'quote') AND epoch(observed_at) < ?
               GROUP BY post_id ORDER BY min(rank), post_id""",
            [scope.now.timestamp()],
        ).fetchall()
        return [Task("post", post, {}, scope.visit, story, label) for post, story, label in rows]
    tasks = []
    if platform.does("check"):
        due = "SELECT post_id FROM cascade JOIN wanted USING (story_id) WHERE due"
        # In the order of their hashes, a batch is rarely all one missing author's.
        rows = db.execute(
            f"""SELECT post_id, {", ".join(_WATCHED)} FROM posts
                WHERE starts_with(post_id, ?) AND NOT contains(post_id, ?) AND user_id IS NOT NULL
                    AND epoch(observed_at) < ?
                    AND post_id NOT IN (SELECT subject FROM tasks WHERE kind = 'check')
                    {f"AND post_id IN ({due})" if scope.stage == "revisit" else ""}
                ORDER BY hash(post_id)""",
            [platform.prefix, REPOST, scope.now.timestamp()],
        ).fetchall()
        tasks += [Task("check", post, {"was": _mark(values)}) for post, *values in rows]
    if scope.stage == "deletions" and platform.does("check_users"):
        users = db.execute(
            """SELECT user_id FROM users WHERE starts_with(user_id, ?)
               AND user_id NOT IN (SELECT subject FROM tasks WHERE kind = 'check_users')
               ORDER BY user_id""",
            [platform.prefix],
        ).fetchall()
        tasks += [Task("check_users", user) for (user,) in users]
    return tasks


def keep_changes(job: Job, page: Page) -> None:
    """Keep only tombstones and changed posts, so that a quiet week changes no table."""
    was = {task.subject: task.args.get("was") for task in job.tasks}

    def changed(row: dict[str, Any]) -> bool:
        post = row.get("post_id")
        return post in was and was[post] != _mark([row.get(column) for column in _WATCHED])

    kept = {
        table: [row for row in rows if row.get("deleted") or changed(row)]
        for table, rows in page.rows.items()
    }
    if any(kept.values()):
        page.dropped |= page.ids()
    page.rows = {table: rows for table, rows in kept.items() if rows}
    page.empty, page.collected = not page.rows, {}


def compare_list(job: Job, page: Page) -> None:
    """For a list that is read again: leave out what it `had`, and remove reposts now undone."""
    had = {post for task in job.tasks for post in task.args.get("had", ())}
    if not had:
        return
    page.drop(had.intersection(page.found))
    if job.kind == "reposts":
        page.memo = sorted(set(had if job.memo is None else job.memo).difference(page.found))
        # Only a whole list, as long as the post's own count, shows that a repost is not in it.
        whole = page.cursor is None and not (page.cut or page.outcomes)
        if whole and job.collected + len(page.found) >= job.task.args["total"]:
            for post in page.memo:
                page.remove("posts", post_id=post)


def _mark(values: list[Any]) -> int:
    return crc32(repr(values).encode(errors="replace"))
