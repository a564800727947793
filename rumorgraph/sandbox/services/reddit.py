"""Reddit's Data API. A world's quotes are its crossposts."""

import re
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from rumorgraph.sandbox.limits import Allowance
from rumorgraph.sandbox.server import Refusal, Reply, Request
from rumorgraph.sandbox.services.base import Service, detour, offset, page
from rumorgraph.sandbox.services.logins import Tokens
from rumorgraph.sandbox.services.network import Account, Network, Post
from rumorgraph.sandbox.world.cascades import QUOTE, REPLY

Json = dict[str, Any]

CLIENT_ID, CLIENT_SECRET, USERNAME = "simulated-client", "simulated-reddit-secret", "sim_collector"
# Far lower than Reddit's own, so that small threads have stubs too.
_WIDTH, _DEPTH = 3, 3


class Reddit(Service):
    def __init__(self, network: Network, token_seconds: float) -> None:
        self.network = network
        self.access = Tokens(token_seconds)
        self._routes: dict[str, Callable[..., Any]] = {
            "api/info": self.info,
            "search": lambda request: self._listing(request, self._submissions(request.get("q"))),
            r"comments/(\w+)(?:/_/(\w+))?": self.comments,
            "api/morechildren": self.more_children,
            r"duplicates/(\w+)": self.duplicates,
            r"user/([\w-]+)/(about|overview)": self.of_user,
        }

    def __call__(self, request: Request) -> Reply:
        if request.path == "/api/v1/access_token":
            if request.token != b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode():
                raise _refuse(401, "Unauthorized")
            token = {"access_token": self.access.issue(), "expires_in": self.access.seconds}
            return Reply(token | {"token_type": "bearer", "scope": "*"})
        if self.access.check(request.token) != "valid":
            raise _refuse(401, "Unauthorized")
        for pattern, route in self._routes.items():
            if found := re.fullmatch(f"/{pattern}/?", request.path):
                return Reply(route(request, *found.groups()))
        raise _refuse(404, "Not Found")

    def info(self, request: Request) -> Json:
        if url := request.get("url"):
            return self._listing(request, self.network.sharing(url))
        found = map(self.network.posts.get, request.get("id").split(",")[:100])
        return _listed([self._thing(post) for post in found if post and self._made(post)])

    def comments(self, request: Request, link: str, comment: str | None) -> list[Json]:
        post = self._post(f"t3_{link}")
        top = [self._tree(self._post(f"t1_{comment}"), 1)] if comment else self._level(post, 1)
        return [_listed([self._thing(post)]), _listed(top)]

    def more_children(self, request: Request) -> Json:
        names = request.get("children").split(",")[:100]
        things = [self._thing(self._post(f"t1_{name}")) for name in names]
        return {"json": {"errors": [], "data": {"things": things}}}

    def duplicates(self, request: Request, link: str) -> list[Json]:
        post = self._post(f"t3_{link}")
        crossposts = self._listing(request, self.network.children(post, QUOTE))
        return [_listed([self._thing(post)]), crossposts]

    def of_user(self, request: Request, name: str, part: str) -> Json:
        account = self.network.handles.get(name)
        if account and self.network.state(account) == "suspended":
            if part == "about":
                return {"kind": "t2", "data": {"name": name, "is_suspended": True}}
            raise _refuse(403, "Forbidden")
        if not account or not self.network.open([account]):
            raise _refuse(404, "Not Found")
        if part == "about":
            return _profile(account)
        return self._listing(request, self.network.newest(account.posts))

    def limit_headers(self, allowance: Allowance) -> dict[str, str]:
        return {
            "X-Ratelimit-Used": str(allowance.limit.requests - allowance.remaining),
            "X-Ratelimit-Remaining": f"{max(allowance.remaining, 0):.1f}",
            "X-Ratelimit-Reset": str(allowance.wait),
        }

    def too_many(self, wait: int) -> Reply:
        return _refuse(429, "Too Many Requests").reply

    def empty_page(self, request: Request) -> Reply | None:
        if "url" not in request.query and not request.path.endswith(("/search", "/overview")):
            return None
        return Reply(_listed([], detour(request.get("after"))))

    def _submissions(self, query: str) -> list[Post]:
        return [post for post in self.network.saying(query) if post.kind != REPLY]

    def _made(self, post: Post) -> bool:
        return post.time <= self.network.world.clock

    def _post(self, name: str) -> Post:
        if not (post := self.network.posts.get(name)) or not self._made(post):
            raise _refuse(404, "Not Found")
        return post

    def _listing(self, request: Request, posts: list[Post]) -> Json:
        size = min(int(request.get("limit", "25")), 100)
        shown, after = page(posts[:1000], offset(request.get("after")) or 0, size)
        return _listed(list(map(self._thing, shown)), after)

    def _below(self, post: Post) -> list[Post]:
        """Its comments at any depth. A deleted one stays, emptied, while it has replies."""
        return [
            comment
            for comment in post.descendants()
            if self.network.shown([comment]) or self.network.shown(comment.descendants())
        ]

    def _level(self, post: Post, depth: int) -> list[Json]:
        replies = [comment for comment in self._below(post) if comment.parent is post]
        if replies and depth > _DEPTH:
            return [_stub(post, [])]  # "continue this thread"
        hidden = [each for reply in replies[_WIDTH:] for each in (reply, *self._below(reply))]
        shown = [self._tree(reply, depth) for reply in replies[:_WIDTH]]
        return [*shown, _stub(post, hidden)] if hidden else shown

    def _tree(self, comment: Post, depth: int) -> Json:
        thing = self._thing(comment)
        if replies := self._level(comment, depth + 1):
            thing["data"]["replies"] = _listed(replies)
        return thing

    def _thing(self, post: Post) -> Json:
        shown = bool(self.network.shown([post]))
        data: Json = {
            "id": post.serial,
            "name": post.key,
            "author": post.author.handle if shown else "[deleted]",
            "created_utc": float(post.time),
            "subreddit": "simulated",
            "score": 1,
        }
        if post.parent and post.kind == REPLY:
            data |= {"body": post.text if shown else "[deleted]", "replies": ""}
            data |= {"parent_id": post.parent.key, "link_id": post.root.key}
            return {"kind": "t1", "data": data}
        data |= {"title": post.text, "selftext": "" if shown else "[deleted]", "is_self": False}
        data["num_comments"] = sum(map(self.network.exists, post.descendants()))
        data["num_crossposts"] = self.network.count(post, QUOTE)
        data["url"] = post.url
        if post.parent:
            data["crosspost_parent"] = post.parent.key
            data["url"] = f"/r/simulated/comments/{post.parent.serial}/"
        return {"kind": "t3", "data": data}


def _refuse(status: int, message: str) -> Refusal:
    return Refusal(status, {"message": message, "error": status})


def _listed(children: list[Json], after: str | None = None) -> Json:
    return {"kind": "Listing", "data": {"children": children, "after": after, "before": None}}


def _stub(parent: Post, hidden: list[Post]) -> Json:
    children = [post.serial for post in hidden]
    data = {"count": len(children), "parent_id": parent.key, "children": children}
    return {"kind": "more", "data": data | {"id": children[0] if children else "_"}}


def _profile(account: Account) -> Json:
    return {"kind": "t2", "data": {"name": account.handle, "created_utc": float(account.created)}}
