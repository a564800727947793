"""A worker thread's part: make one request, read it, and pack it for the journal."""

from dataclasses import dataclass, fields, replace
from datetime import datetime

from rumorgraph.collectors.base import Collector
from rumorgraph.collectors.http import Reply, Retry
from rumorgraph.collectors.page import Page
from rumorgraph.store.tasks.replies import Packed, Replies, Stored
from rumorgraph.store.tasks.work import Job

# What reading a reply raises when it is JSON, but not of the documented shape.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError)

_ASKED = ("cursor", "pages", "collected", "room", "memo")
_HEAD = [field.name for field in fields(Reply) if field.name not in ("body", "file")]


@dataclass(frozen=True)
class Answer:
    page: Page
    at: datetime
    packed: Packed | None


def exchange(collector: Collector, job: Job, replies: Replies) -> Answer:
    reply = collector.fetch(job)
    try:
        try:
            page = collector.read(job, reply)
            page.check()
        except MALFORMED as error:
            raise Retry(f"a reply of unexpected shape ({type(error).__name__})") from error
        if page.empty:
            return Answer(page, reply.at, None)
        head = {
            "job": {name: getattr(job, name) for name in _ASKED},
            "reply": {name: getattr(reply, name) for name in _HEAD},
        }
        packed = replies.pack(reply.at.timestamp(), head, reply.body, reply.file, page.ids())
        return Answer(page, reply.at, packed)
    finally:
        if reply.file and reply.file.parent == replies.downloads:
            reply.file.unlink(missing_ok=True)


def read_again(collector: Collector, job: Job, stored: Stored) -> tuple[Page, datetime]:
    """Read a reply from the journal, as the job stood when it was asked for."""
    head = stored.head["reply"] | {"at": datetime.fromisoformat(stored.head["reply"]["at"])}
    reply = Reply(**head, body=stored.body, file=stored.file)
    return collector.read(replace(job, **stored.head["job"]), reply), reply.at
