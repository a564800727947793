"""A worker thread's part: make one request, read it, and pack it for the journal."""

from dataclasses import dataclass, fields, replace
from datetime import datetime

from rumorgraph.collectors.base import Collector
from rumorgraph.collectors.http import Refused, Reply, Retry, Wait
from rumorgraph.collectors.page import Page
from rumorgraph.collectors.payloads import MALFORMED, TooLarge
from rumorgraph.errors import RumorgraphError
from rumorgraph.store.tasks.replies import Packed, Replies, Stored
from rumorgraph.store.tasks.work import Job

_ASKED = ("cursor", "pages", "collected", "room", "memo")
_HEAD = [field.name for field in fields(Reply) if field.name not in ("body", "file")]


@dataclass(frozen=True)
class Answer:
    page: Page
    at: datetime
    packed: Packed | None


def exchange(collector: Collector, job: Job, replies: Replies) -> Answer:
    try:
        reply = collector.fetch(job)
    except MALFORMED as error:  # it can take several requests, each made from the last one's reply
        raise _unexpected(error) from error
    try:
        page = _read(collector, job, reply)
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
    return _read(collector, replace(job, **stored.head["job"]), reply), reply.at


def _read(collector: Collector, job: Job, reply: Reply) -> Page:
    """Whatever a parser makes of a stranger's page, it must not stop the other jobs."""
    try:
        return collector.read(job, reply)
    except (Refused, Retry, Wait, RumorgraphError, OSError):
        raise
    except TooLarge as error:
        raise Refused("too_large", str(error)) from None
    except Exception as error:
        raise _unexpected(error) from error


def _unexpected(error: Exception) -> Retry:
    return Retry(f"a reply of unexpected shape ({type(error).__name__})")
