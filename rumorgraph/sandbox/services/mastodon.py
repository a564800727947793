"""One Mastodon server. It knows the whole world, which a real one never does."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from rumorgraph.sandbox.limits import Allowance
from rumorgraph.sandbox.server import Refusal, Reply, Request
from rumorgraph.sandbox.services.base import Service, iso
from rumorgraph.sandbox.services.network import Account, Network, Post
from rumorgraph.sandbox.world.cascades import QUOTE, REPLY, REPOST
from rumorgraph.sandbox.world.names import MASTODON
from rumorgraph.sandbox.world.tables import BIO

Json = dict[str, Any]

TOKEN = "simulated-mastodon-token"
_APP = {"id": "1", "name": "Simulated", "scopes": ["read"], "vapid_key": ""}
_APP |= {"redirect_uri": MASTODON, "redirect_uris": [MASTODON]}
_TRENDING = 3  # posts that make a link trend


class Mastodon(Service):
    def __init__(self, network: Network) -> None:
        self.network = network
        self._posts = {post.serial: post for post in network.posts.values()}
        self._accounts = {_id(account): account for account in network.accounts.values()}
        self._routes: dict[str, Callable[..., Reply]] = {
            "v1/apps/verify_credentials": lambda _: Reply(_APP),
            "v1/timelines/link": self.link_timeline,
            "v2/search": self.search,
            r"v1/statuses/(\d+)(?:/(context|reblogged_by|quotes))?": self.of_status,
            r"v1/accounts/(\d+)(?:/(statuses|following))?": self.of_account,
        }

    def __call__(self, request: Request) -> Reply:
        if request.token != TOKEN:
            raise Refusal(401, {"error": "The access token is invalid"})
        for pattern, route in self._routes.items():
            if found := re.fullmatch(f"/api/{pattern}", request.path):
                return route(request, *found.groups())
        raise _not_found()

    def link_timeline(self, request: Request) -> Reply:
        if len(posts := self.network.sharing(request.get("url"))) < _TRENDING:
            raise _not_found()
        return self._statuses(request, posts)

    def search(self, request: Request) -> Reply:
        query, network = request.get("q"), self.network
        posts, accounts = [], []
        if request.get("resolve") == "true":
            posts = network.shown([network.posts.get(query)])
            accounts = network.open([network.accounts.get(query)])
        else:
            phrase = re.sub(r" (before|after):\S+", "", query).strip('"')
            start = int(request.get("offset", "0"))
            posts = (network.sharing(phrase) or network.saying(phrase))[start:][
                : _size(request, 40)
            ]
        statuses = list(map(self._status, posts))
        return Reply(
            {"statuses": statuses, "accounts": list(map(_account, accounts)), "hashtags": []}
        )

    def of_status(self, request: Request, key: str, relation: str | None) -> Reply:
        if not (found := self.network.shown([self._posts.get(key)])):
            raise _not_found()
        if relation == "context":
            thread = {"ancestors": found[0].ancestors(), "descendants": found[0].descendants()}
            shown = self.network.shown
            return Reply({name: list(map(self._status, shown(thread[name]))) for name in thread})
        if relation == "quotes":
            return self._statuses(request, self.network.children(found[0], QUOTE))
        if relation == "reblogged_by":
            boosts = self.network.children(found[0], REPOST)
            return _page(request, {int(b.serial): b.author for b in boosts}, _account, 80)
        return Reply(self._status(found[0]))

    def of_account(self, request: Request, key: str, relation: str | None) -> Reply:
        if not (found := self.network.open([self._accounts.get(key)])):
            raise _not_found()
        if relation == "statuses":
            return self._statuses(request, self.network.shown(found[0].posts))
        if relation == "following":
            followed = self.network.open(found[0].follows)
            return _page(request, dict(enumerate(followed, 1)), _account, 80)
        return Reply(_account(found[0]))

    def limit_headers(self, allowance: Allowance) -> dict[str, str]:
        return {
            "X-RateLimit-Limit": str(allowance.limit.requests),
            "X-RateLimit-Remaining": str(max(allowance.remaining, 0)),
            "X-RateLimit-Reset": iso(allowance.reset),
        }

    def too_many(self, wait: int) -> Reply:
        return Reply({"error": "Too many requests"}, 429)

    def empty_page(self, request: Request) -> Reply | None:
        if "limit" not in request.query or "min_id" in request.query or "q" in request.query:
            return None
        return Reply([], headers=_next(request, f"0{request.get('max_id', str(2**63))}"))

    def repeat_cursor(self, request: Request, reply: Reply) -> Reply | None:
        if "max_id" not in request.query:
            return None
        return Reply(reply.body, reply.status, _next(request, request.get("max_id")))

    def _statuses(self, request: Request, posts: list[Post]) -> Reply:
        return _page(request, {int(post.serial): post for post in posts}, self._status, 40)

    def _status(self, post: Post) -> Json:
        link = f' <a href="{post.url}" rel="nofollow noopener">{post.url}</a>' if post.url else ""
        status: Json = {
            "id": post.serial,
            "uri": post.key + ("/activity" if post.kind == REPOST else ""),
            "created_at": iso(post.time),
            "account": _account(post.author),
            "content": f"<p>{post.text}{link}</p>" if post.text else "",
            "spoiler_text": "",
            "sensitive": False,
            "visibility": "public",
            "language": "en",
            "replies_count": self.network.count(post, REPLY),
            "reblogs_count": self.network.count(post, REPOST),
            "quotes_count": self.network.count(post, QUOTE),
            "favourites_count": 0,
            **{name: [] for name in ("media_attachments", "mentions", "tags", "emojis")},
            **dict.fromkeys(("in_reply_to_id", "reblog", "quote", "card")),
        }
        if post.parent and post.kind == REPLY:
            status["in_reply_to_id"] = post.parent.serial
        elif post.parent and post.kind == REPOST:
            status["reblog"] = self._status(post.parent)
        elif post.parent and self.network.shown([post.parent]):
            quoted = self._status(post.parent) | {"quote": None}
            if post.parent.kind == QUOTE and post.parent.parent:  # the second level is only named
                quoted["quote"] = {
                    "state": "accepted",
                    "quoted_status_id": post.parent.parent.serial,
                }
            status["quote"] = {"state": "accepted", "quoted_status": quoted}
        elif post.parent:
            status["quote"] = {"state": "deleted", "quoted_status": None}
        return status


def _id(account: Account) -> str:
    return str(10**17 + account.number)


def _account(account: Account) -> Json:
    host = account.key.split("/")[2]
    picture = f"{MASTODON}/avatars/{account.handle if account.has_avatar else 'missing'}.png"
    return {
        "id": _id(account),
        "uri": account.key,
        "url": f"https://{host}/@{account.handle}",
        "username": account.handle,
        "acct": account.handle + ("" if account.key.startswith(MASTODON) else f"@{host}"),
        "display_name": account.name,
        "note": f"<p>{BIO}</p>",
        "created_at": iso(account.created),
        "followers_count": len(account.followers),
        "following_count": len(account.follows),
        "statuses_count": account.post_count,
        "indexable": True,
        **dict.fromkeys(("avatar", "avatar_static", "header", "header_static"), picture),
        **dict.fromkeys(("locked", "bot", "group"), False),
        **{name: [] for name in ("emojis", "fields")},
    }


def _not_found() -> Refusal:
    return Refusal(404, {"error": "Record not found"})


def _size(request: Request, most: int) -> int:
    return min(int(request.get("limit", str(most // 2))), most)


def _next(request: Request, max_id: object) -> dict[str, str]:
    query = urlencode(request.query | {"max_id": [max_id]}, doseq=True)
    return {"Link": f'<{MASTODON}{request.path}?{query}>; rel="next"'}


def _page(request: Request, items: dict[int, Any], view: Callable[[Any], Json], most: int) -> Reply:
    """Newest first: those before `max_id`, or the ones straight after `min_id`."""
    low, high = int(request.get("min_id", "0")), int(request.get("max_id", str(2**63)))
    keys, size = (
        sorted((key for key in items if low < key < high), reverse=True),
        _size(request, most),
    )
    keys = keys[-size:] if low else keys[:size]
    link = _next(request, keys[-1]) if len(keys) == size else {}
    return Reply([view(items[key]) for key in keys], headers=link)
