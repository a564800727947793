"""The endpoints, and the bill for what they return."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from rumorgraph.sandbox.limits import Allowance
from rumorgraph.sandbox.server import Refusal, Reply, Request
from rumorgraph.sandbox.services.base import Service, iso, offset
from rumorgraph.sandbox.services.network import Account, Network, Post
from rumorgraph.sandbox.services.x import search
from rumorgraph.sandbox.services.x.compliance import Compliance
from rumorgraph.sandbox.services.x.problems import Json, invalid, refuse, unavailable
from rumorgraph.sandbox.services.x.views import Views, filled
from rumorgraph.sandbox.world.cascades import QUOTE, REPOST
from rumorgraph.sandbox.world.plan import DAY, HOUR

T = TypeVar("T")

TOKEN = "simulated-bearer-token"
_POST, _USER, _RECENT_COUNT, _ARCHIVE_COUNT = 5, 10, 5, 10  # thousandths of a dollar


class XApi(Service):
    def __init__(self, network: Network) -> None:
        self.network = network
        self.word = "tweet"  # "post" answers in the vocabulary of version 2.167
        self.credit: float | None = None  # dollars, after which every request gets a 402
        self.tokens_expired = False  # whether a search's next_token is refused
        self.compliance = Compliance(network)
        self._billed = 0
        self._lock = threading.Lock()
        self._routes: dict[str, Callable[..., Json]] = {
            "tweets": self.posts,
            "tweets/search/(?:recent|all)": self.search,
            "tweets/counts/(?:recent|all)": self.counts,
            r"tweets/(\d+)/(retweets|quote_tweets)": self.children,
            "users": self.users,
            r"users/(\d+)/(tweets|following)": self.of_user,
            "usage/tweets": lambda _: {"data": {"cap_reset_day": 1}},
            "compliance/jobs": self.compliance.create,
            r"compliance/jobs/(\d+)": self.compliance.status,
        }

    @property
    def billed(self) -> float:
        """Dollars, at the worst reading of X's prices: every item, each time, includes too."""
        return self._billed / 1000

    def __call__(self, request: Request) -> Reply:
        if request.path.startswith("/storage/"):
            return self.compliance.storage(request)
        if request.token != TOKEN:
            raise Refusal(401, {"title": "Unauthorized", "type": "about:blank", "status": 401})
        if self.credit is not None and self.billed >= self.credit:
            raise refuse(402, "CreditsDepleted", "credits", "Your account has no credits left.")
        for pattern, route in self._routes.items():
            if found := re.fullmatch(f"/2/{pattern}", request.path):
                return Reply(self._bill(request, route(request, *found.groups())))
        raise Refusal(404, {"title": "Not Found", "type": "about:blank", "status": 404})

    def search(self, request: Request) -> Json:
        if self.tokens_expired and (token := request.get("next_token")):
            raise invalid("next_token", f"The `next_token` value [{token}] is not valid.")
        most = 100 if request.path.endswith("/recent") else 500
        posts, meta = _page(request, search.matches(self.network, request), 10, most)
        if posts:
            meta |= {"newest_id": posts[0].key, "oldest_id": posts[-1].key}
        return self._views(request).posts(posts) | {"meta": meta}

    def counts(self, request: Request) -> Json:
        if not (step := {"hour": HOUR, "day": DAY}.get(request.get("granularity", "hour"))):
            raise invalid("granularity", "The sandbox counts by hour or day.")
        found = Counter(post.time // step for post in search.matches(self.network, request))
        start, end = search.window(request, self.network.world.clock)
        every_span = range(int(end - 1) // step, int(start) // step - 1, -1)
        last = (first := _start(request)) + 31 * DAY // step
        spans, name = every_span[first:last], f"{self.word}_count"
        data = [
            {"start": iso(span * step), "end": iso((span + 1) * step), name: found[span]}
            for span in reversed(spans)
        ]
        more = filled(next_token=last < len(every_span) and _token(last))
        return {"data": data, "meta": {f"total_{name}": sum(found[span] for span in spans), **more}}

    def posts(self, request: Request) -> Json:
        found = {key: self.network.posts.get(key) for key in _ids(request)}
        shown = self.network.shown(found.values())
        errors = [self._gone(key, post, "ids") for key, post in found.items() if post not in shown]
        return self._views(request).posts(shown) | filled(errors=errors)

    def children(self, request: Request, key: str, relation: str) -> Json:
        if not self.network.shown([post := self.network.posts.get(key)]):
            return {"errors": [self._gone(key, post, "id")]}
        kind, least = (REPOST, 1) if relation == "retweets" else (QUOTE, 10)
        posts, meta = _page(request, self.network.children(post, kind), least, 100)
        return self._views(request).posts(posts) | {"meta": meta}

    def users(self, request: Request) -> Json:
        data, errors = [], []
        for key in _ids(request):
            account = self.network.accounts.get(key)
            if account and self._state(account) in ("active", "protected"):
                data.append(self._views(request).user(account))
            else:
                errors.append(unavailable("user", key, "ids", self._state(account)))
        return filled(data=data, errors=errors)

    def of_user(self, request: Request, key: str, relation: str) -> Json:
        account, views = self.network.accounts.get(key), self._views(request)
        if not account or self._state(account) != "active":
            return {"errors": [unavailable("user", key, "id", self._state(account))]}
        if relation == "tweets":
            posts, meta = _page(request, self.network.newest(account.posts), 5, 100)
            return views.posts(posts) | {"meta": meta}
        followed, meta = _page(request, self.network.open(account.follows), 1, 1000)
        return filled(data=list(map(views.user, followed)), meta=meta)

    def bucket(self, request: Request) -> str:
        return re.sub(r"\d{2,}", ":id", request.path)

    def limit_headers(self, allowance: Allowance) -> dict[str, str]:
        return {
            "x-rate-limit-limit": str(allowance.limit.requests),
            "x-rate-limit-remaining": str(max(allowance.remaining, 0)),
            "x-rate-limit-reset": str(int(allowance.reset)),
        }

    def too_many(self, wait: int) -> Reply:
        return refuse(429, "Too Many Requests", "rate-limit-exceeded", "Too Many Requests").reply

    def empty_page(self, request: Request) -> Reply | None:
        if "max_results" not in request.query:
            return None
        token = (_asked_token(request) or _token(0)) + "z"
        return Reply({"meta": {"result_count": 0, "next_token": token}})

    def repeat_cursor(self, request: Request, reply: Reply) -> Reply | None:
        if not _asked_token(request) or "meta" not in reply.body:
            return None
        reply.body["meta"]["next_token"] = _asked_token(request)
        return reply

    def _views(self, request: Request) -> Views:
        return Views(self.network, request, self.word)

    def _state(self, account: Account | None) -> str:
        return self.network.state(account) if account else "unknown"

    def _gone(self, key: str, post: Post | None, parameter: str) -> Json:
        state = self._state(post.author if post and self.network.exists(post) else None)
        return unavailable("tweet", key, parameter, state)

    def _bill(self, request: Request, body: Json) -> Json:
        if "/counts/" in request.path:
            price = _RECENT_COUNT if request.path.endswith("/recent") else _ARCHIVE_COUNT
        else:
            listed = [body.get("data"), *body.get("includes", {}).values()]
            items = [item for part in listed if isinstance(part, list) for item in part]
            price = sum(_USER if "username" in item else _POST for item in items)
        with self._lock:
            self._billed += price
        return body


def _ids(request: Request) -> list[str]:
    ids = request.get("ids").split(",")
    if len(ids) > 100 or not all(re.fullmatch("[0-9]{1,19}", key) for key in ids):
        raise invalid("ids", "Give 1 to 100 ids of up to 19 digits.")
    return ids


def _token(start: int) -> str:
    return f"c{start:019}"


def _asked_token(request: Request) -> str:
    return request.get("next_token") or request.get("pagination_token")


def _start(request: Request) -> int:
    if (start := offset(_asked_token(request))) is None:
        raise invalid("pagination_token", "The token is not valid.")
    return start


def _page(request: Request, items: Sequence[T], least: int, most: int) -> tuple[list[T], Json]:
    size = request.get("max_results", "10")
    if not size.isdecimal() or not least <= int(size) <= most:
        raise invalid("max_results", f"`max_results` must be between {least} and {most}.")
    end = (start := _start(request)) + int(size)
    shown = list(items[start:end])
    return shown, {"result_count": len(shown)} | filled(next_token=end < len(items) and _token(end))
