"""Asking again about stored posts and users: are they still there, and still the same?"""

from typing import Any

from rumorgraph.collectors.base import Scope, Task
from rumorgraph.collectors.social.changes import WATCHED, mark
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.schema.ids import REPOST
from rumorgraph.store import Database

# Posts that were hidden or unknown when last asked for. The wait doubles with each try.
_MISSING = """
    SELECT subject FROM (
        SELECT subject FROM fetches WHERE service = $service AND kind IN ('post', 'check')
        GROUP BY subject HAVING max(epoch(observed_at)) < $now AND arg_max(outcome, observed_at)
            IN ('deactivated', 'suspended', 'protected', 'not_found'))
    LEFT JOIN (
        SELECT subject, count(DISTINCT split_part(part, ' ', 1)) AS tries, max(finished_at) AS last
        FROM tasks WHERE kind = 'post' AND outcome != 'ok' GROUP BY subject) USING (subject)
    ANTI JOIN (SELECT post_id AS subject FROM posts WHERE text IS NOT NULL) USING (subject)
    WHERE coalesce(tries, 0) < 2 OR last + 86400 * pow(2, tries) < $now
    ORDER BY hash(subject)
"""


def missing_tasks(platform: Platform[Any], db: Database, scope: Scope) -> list[Task]:
    """An account can open again, so only a deletion is final."""
    if not platform.does("post"):
        return []
    given = {"service": platform.name, "now": scope.now.timestamp()}
    posts = [post for (post,) in db.execute(_MISSING, given).fetchall()]
    return [Task("post", post, part=scope.visit) for post in posts]


def check_tasks(platform: Platform[Any], db: Database, scope: Scope) -> list[Task]:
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
        return [
            Task("post", post, {"stored": True}, scope.visit, story, label)
            for post, story, label in rows
        ]
    tasks = []
    if platform.does("check"):
        due = "SELECT post_id FROM cascade JOIN wanted USING (story_id) WHERE due"
        # In the order of their hashes, a batch is rarely all one missing author's.
        rows = db.execute(
            f"""SELECT post_id, {", ".join(WATCHED)} FROM posts
                WHERE starts_with(post_id, ?) AND NOT contains(post_id, ?) AND user_id IS NOT NULL
                    AND epoch(observed_at) < ?
                    AND post_id NOT IN (SELECT subject FROM tasks WHERE kind = 'check')
                    {f"AND post_id IN ({due})" if scope.stage == "revisit" else ""}
                ORDER BY hash(post_id)""",
            [platform.prefix, REPOST, scope.now.timestamp()],
        ).fetchall()
        tasks += [Task("check", post, {"was": mark(values)}) for post, *values in rows]
    if scope.stage == "deletions" and platform.does("check_users"):
        users = db.execute(
            """SELECT user_id FROM users WHERE starts_with(user_id, ?)
               AND user_id NOT IN (SELECT subject FROM tasks WHERE kind = 'check_users')
               ORDER BY user_id""",
            [platform.prefix],
        ).fetchall()
        tasks += [Task("check_users", user) for (user,) in users]
    return tasks
