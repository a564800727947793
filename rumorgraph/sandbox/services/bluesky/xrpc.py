"""XRPC's conventions: method names, errors, paging and rate-limit headers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from rumorgraph.sandbox.limits import Allowance
from rumorgraph.sandbox.server import Refusal, Reply, Request
from rumorgraph.sandbox.services.base import Service, detour, offset, page

Json = dict[str, Any]
T = TypeVar("T")

_LISTS = {
    "searchPosts": "posts",
    "getQuotes": "posts",
    "getRepostedBy": "repostedBy",
    "getAuthorFeed": "feed",
    "getFollows": "follows",
    "getFollowers": "followers",
    "listRecords": "records",
}


def refuse(message: str, error: str = "InvalidRequest", status: int = 400) -> Refusal:
    return Refusal(status, {"error": error, "message": message})


class Xrpc(Service):
    methods: dict[str, Callable[[Request], Json]]

    def __call__(self, request: Request) -> Reply:
        if method := self.methods.get(request.path.removeprefix("/xrpc/")):
            return Reply(method(request))
        raise refuse("Method Not Implemented", "MethodNotImplemented", 501)

    def limit_headers(self, allowance: Allowance) -> dict[str, str]:
        limit = allowance.limit
        return {
            "RateLimit-Limit": str(limit.requests),
            "RateLimit-Remaining": str(max(allowance.remaining, 0)),
            "RateLimit-Reset": str(int(allowance.reset)),
            "RateLimit-Policy": f"{limit.requests};w={limit.seconds:g}",
        }

    def too_many(self, wait: int) -> Reply:
        body = {"error": "RateLimitExceeded", "message": "Rate Limit Exceeded"}
        return Reply(body, 429, {"Retry-After": str(wait)})

    def empty_page(self, request: Request) -> Reply | None:
        if items := _LISTS.get(request.path.rpartition(".")[2]):
            return Reply(self(request).body | {items: [], "cursor": detour(request.get("cursor"))})
        return None

    def repeat_cursor(self, request: Request, reply: Reply) -> Reply | None:
        if request.get("cursor") and reply.status == 200 and "cursor" not in reply.body:
            return Reply(reply.body | {"cursor": request.get("cursor")})
        return None


def required(request: Request, name: str) -> str:
    if not request.get(name):
        raise refuse(f'Error: Params must have the property "{name}"')
    return request.get(name)


def several(request: Request, name: str, most: int) -> list[str]:
    if len(values := request.query.get(name, [])) > most:
        raise refuse(f"Error: {name} must not have more than {most} elements")
    return values


def number(request: Request, name: str, default: int, least: int, most: int) -> int:
    text = request.get(name, str(default))
    if not text.isdecimal() or not least <= int(text) <= most:
        raise refuse(f"Error: {name} must be an integer from {least} to {most}")
    return int(text)


def listing(
    request: Request, name: str, items: Sequence[T], view: Callable[[T], Json], default: int = 50
) -> Json:
    if (start := offset(request.get("cursor"))) is None:
        raise refuse("Malformed cursor")
    shown, cursor = page(items, start, number(request, "limit", default, 1, 100))
    return {name: [view(item) for item in shown]} | ({"cursor": cursor} if cursor else {})
