"""What a service may tell the sandbox about its protocol, beyond answering requests."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TypeVar

from rumorgraph.sandbox.limits import Allowance
from rumorgraph.sandbox.server import Reply, Request

T = TypeVar("T")


class Service:
    def __call__(self, request: Request) -> Reply:
        raise NotImplementedError

    def bucket(self, request: Request) -> str:
        """Requests of one bucket share a rate limit."""
        return ""

    def limit_headers(self, allowance: Allowance) -> dict[str, str]:
        return {}

    def too_many(self, wait: int) -> Reply:
        return Reply("Too many requests", 429, {"Retry-After": str(wait)})

    def empty_page(self, request: Request) -> Reply | None:
        """For a listing, a page without items whose cursor leads to the page that was asked for."""
        return None

    def repeat_cursor(self, request: Request, reply: Reply) -> Reply | None:
        """For a later page of a listing, the reply with the cursor that it was asked with."""
        return None


def offset(cursor: str) -> int | None:
    """Where a page starts. What follows a "z" only makes one cursor differ from another."""
    start = cursor.partition("z")[0].removeprefix("c") or "0"
    return int(start) if start.isdecimal() else None


def page(items: Sequence[T], start: int, size: int) -> tuple[Sequence[T], str | None]:
    """One page, and the cursor of the next."""
    end = start + size
    return items[start:end], f"c{end}" if end < len(items) else None


def detour(cursor: str) -> str:
    """A new cursor for the same page."""
    return f"{cursor or 'c0'}z"


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def seconds_of(text: str) -> float:
    """Raises ValueError for what is not a time."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
