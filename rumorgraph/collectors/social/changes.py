"""What has changed, when posts, users and lists that are stored are read again."""

from typing import Any
from zlib import crc32

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.page import UNREADABLE

NOT_THERE = "some reposts are no longer on the server of the user"

WATCHED = ("text", "repost_count", "reply_count", "quote_count")


def keep_changes(job: Job, page: Page) -> None:
    """Keep only tombstones and changed posts, so that a quiet week changes no table."""
    was = {task.subject: task.args.get("was") for task in job.tasks}

    def changed(row: dict[str, Any]) -> bool:
        post = row.get("post_id")
        return post in was and was[post] != mark([row.get(column) for column in WATCHED])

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
        if page.skipped[UNREADABLE]:  # it could be any of them
            page.memo = []
        # Only a whole list, as long as the post's own count, shows that a repost is not in it.
        whole = page.cursor is None and not (page.cut or page.outcomes)
        if whole and job.collected + len(page.found) >= job.task.args["total"]:
            for post in page.memo:
                page.remove("posts", post_id=post)


def mark(values: list[Any]) -> int:
    return crc32(repr(values).encode(errors="replace"))
