"""The AppView: search, threads, quotes, reposts, profiles and follows."""

from collections.abc import Iterable

from rumorgraph.sandbox.server import Refusal, Request
from rumorgraph.sandbox.services.base import iso, seconds_of
from rumorgraph.sandbox.services.bluesky import views
from rumorgraph.sandbox.services.bluesky.xrpc import (
    Json,
    Xrpc,
    listing,
    number,
    refuse,
    required,
    several,
)
from rumorgraph.sandbox.services.network import Account, Network, Post
from rumorgraph.sandbox.world.cascades import QUOTE, REPLY, REPOST

_DEFS = "app.bsky.feed.defs"


class AppView(Xrpc):
    def __init__(self, network: Network, search_cap: int | None, thread_depth: int | None) -> None:
        self.network = network
        self.search_cap = search_cap
        self.thread_depth = thread_depth
        self.methods = {
            "app.bsky.feed.searchPosts": self.search,
            "app.bsky.feed.getPosts": self.posts,
            "app.bsky.feed.getPostThread": self.thread,
            "app.bsky.feed.getQuotes": self.quotes,
            "app.bsky.feed.getRepostedBy": self.reposted_by,
            "app.bsky.feed.getAuthorFeed": self.author_feed,
            "app.bsky.actor.getProfile": lambda r: views.detailed_profile(self._actor(r)),
            "app.bsky.actor.getProfiles": self.profiles,
            "app.bsky.graph.getFollows": lambda r: self._people(r, "follows"),
            "app.bsky.graph.getFollowers": lambda r: self._people(r, "followers"),
            "app.bsky.graph.getRelationships": self.relationships,
            "com.atproto.identity.resolveHandle": self.resolve,
        }

    def search(self, request: Request) -> Json:
        if request.service == "appview":  # production refuses it without a login, and not in JSON
            raise Refusal(403, "<html><body><h1>403 Forbidden</h1></body></html>")
        query, url = required(request, "q"), request.get("url")
        hits = self.network.sharing(url or query)
        if query != "*" and not query.startswith("http"):
            hits = [post for post in self.network.saying(query) if not url or post in hits]
        try:
            since = seconds_of(request.get("since", "1970-01-01"))
            until = seconds_of(request.get("until", "9000-01-01"))
        except ValueError:
            raise refuse("Invalid datetime") from None
        hits = [post for post in hits if since <= post.time < until]
        found = listing(request, "posts", hits[: self.search_cap], self._view, default=25)
        return found | {"hitsTotal": len(hits)}

    def posts(self, request: Request) -> Json:
        found = self.network.shown(map(self._post, several(request, "uris", 25)))
        return {"posts": [self._view(post) for post in found]}

    def thread(self, request: Request) -> Json:
        uri = required(request, "uri")
        depth = min(number(request, "depth", 6, 0, 1000), self.thread_depth or 1000)
        height = number(request, "parentHeight", 80, 0, 1000)
        if not (found := self.network.shown([self._post(uri)])):
            raise refuse(f"Post not found: {uri}", "NotFound")
        post = found[0]
        thread = top = self._node(post, depth)
        for _ in range(height):
            if post.kind != REPLY or not post.parent:
                break
            post = post.parent
            if not self.network.shown([post]):
                missing = {"$type": f"{_DEFS}#notFoundPost", "uri": post.key, "notFound": True}
                top["parent"] = missing
                break
            top["parent"] = top = self._node(post, 0)
        return {"thread": thread}

    def quotes(self, request: Request) -> Json:
        uri = required(request, "uri")
        quotes = self.network.children(self._post(uri), QUOTE)
        return {"uri": uri} | listing(request, "posts", quotes, self._view)

    def reposted_by(self, request: Request) -> Json:
        uri = required(request, "uri")
        accounts = [repost.author for repost in self.network.children(self._post(uri), REPOST)]
        return {"uri": uri} | listing(request, "repostedBy", accounts, views.profile)

    def author_feed(self, request: Request) -> Json:
        posts = self.network.newest(self._actor(request).posts)
        if request.get("filter") == "posts_no_replies":
            posts = [post for post in posts if post.kind != REPLY]
        return listing(request, "feed", posts, self._feed_item)

    def profiles(self, request: Request) -> Json:
        found = self.network.open(map(self._account, several(request, "actors", 25)))
        return {"profiles": [views.detailed_profile(account) for account in found]}

    def relationships(self, request: Request) -> Json:
        name = required(request, "actor")
        actor = self._account(name)
        found: list[Json] = []
        for did in several(request, "others", 30):
            if not (other := self.network.accounts.get(did)):
                kind = "app.bsky.graph.defs#notFoundActor"
                found.append({"$type": kind, "actor": did, "notFound": True})
                continue
            found.append({"$type": "app.bsky.graph.defs#relationship", "did": did})
            for key, one, two in (("following", actor, other), ("followedBy", other, actor)):
                if one and two and two in one.follows:
                    found[-1][key] = f"at://{one.key}/app.bsky.graph.follow/{two.handle}"
        return {"actor": actor.key if actor else name, "relationships": found}

    def resolve(self, request: Request) -> Json:
        if not (account := self._account(required(request, "handle"))):
            raise refuse("Unable to resolve handle")
        return {"did": account.key}

    def _people(self, request: Request, name: str) -> Json:
        actor = self._actor(request)
        people: Iterable[Account] = actor.follows if name == "follows" else actor.followers
        found = listing(request, name, self.network.open(people), views.profile)
        return {"subject": views.profile(actor)} | found

    def _account(self, name: str) -> Account | None:
        by_handle = self.network.handles.get(name.removesuffix(views.DOMAIN))
        return self.network.accounts.get(name) or by_handle

    def _actor(self, request: Request) -> Account:
        if not (account := self._account(required(request, "actor"))):
            raise refuse("Profile not found")
        if (state := self.network.state(account)) == "suspended":
            raise refuse("Account has been suspended", "AccountTakedown")
        if state != "active":
            raise refuse("Account is deactivated", "AccountDeactivated")
        return account

    def _post(self, uri: str) -> Post | None:
        name, _, rest = uri.removeprefix("at://").partition("/")
        author = self._account(name)
        post = self.network.posts.get(f"at://{author.key}/{rest}") if author else None
        return post if post and post.kind != REPOST else None

    def _view(self, post: Post) -> Json:
        return views.post_view(self.network, post)

    def _node(self, post: Post, depth: int) -> Json:
        node: Json = {"$type": f"{_DEFS}#threadViewPost", "post": self._view(post)}
        if depth:
            replies = self.network.children(post, REPLY)
            node["replies"] = [self._node(reply, depth - 1) for reply in replies]
        return node

    def _feed_item(self, post: Post) -> Json:
        if post.kind != REPOST or not post.parent:
            return {"post": self._view(post)}
        reason = views.reference(post) | {
            "$type": f"{_DEFS}#reasonRepost",
            "by": views.basic_profile(post.author),
            "indexedAt": iso(post.time),
        }
        return {"post": self._view(post.parent), "reason": reason}
