"""One platform's part of a world, indexed for the look-ups that its API offers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rumorgraph.sandbox.world import World
from rumorgraph.sandbox.world.cascades import NONE, POST, REPLY, REPOST
from rumorgraph.sandbox.world.users import STATES


@dataclass(eq=False, repr=False)
class Account:
    number: int
    key: str
    handle: str
    created: int
    has_avatar: bool
    post_count: int
    follows: dict["Account", None] = field(default_factory=dict)  # an ordered set
    followers: list["Account"] = field(default_factory=list)
    posts: list["Post"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"Simulated account {self.number}"


@dataclass(eq=False, repr=False)
class Post:
    number: int
    key: str
    serial: str
    kind: int
    time: int
    author: Account
    text: str
    url: str | None
    parent: "Post | None" = None
    via: "Post | None" = None
    thread: "Post | None" = None
    children: list["Post"] = field(default_factory=list)

    @property
    def root(self) -> "Post":
        return self.thread or self

    def descendants(self) -> list["Post"]:
        """The replies below it at any depth, each after its parent."""
        found = [self]
        for post in found:
            found += [child for child in post.children if child.kind == REPLY]
        return found[1:]

    def ancestors(self) -> list["Post"]:
        """The posts above it in its thread, from the top."""
        return [*self.parent.ancestors(), self.parent] if self.parent and self.kind == REPLY else []


class Network:
    """Holds the future too: pass posts through `shown` or `newest` before serving them."""

    def __init__(self, world: World, platform: str) -> None:
        self.world = world
        networks = world.plan.networks
        self._seat = networks.index(platform) if platform in networks else NONE
        self._seen = -1, np.empty(0, bool), np.empty(0, bool)
        self._accounts = self._index_accounts()
        self.accounts = {account.key: account for account in self._accounts.values()}
        self.handles = {account.handle: account for account in self._accounts.values()}
        self.posts = {post.key: post for post in self._index_posts()}
        self._sharing: dict[str, list[Post]] = defaultdict(list)
        for post in self.posts.values():
            if post.url:
                self._sharing[post.url].append(post)

    def state(self, account: Account) -> str:
        return STATES[self.world.users.state[account.number]]

    def open(self, accounts: Iterable[Account | None]) -> list[Account]:
        return [account for account in accounts if account and self.state(account) == "active"]

    def exists(self, post: Post) -> bool:
        return bool(self._flags()[0][post.number])

    def shown(self, posts: Iterable[Post | None]) -> list[Post]:
        visible = self._flags()[1]
        return [post for post in posts if post and visible[post.number]]

    def newest(self, posts: Iterable[Post]) -> list[Post]:
        return sorted(self.shown(posts), key=lambda post: (-post.time, -post.number))

    def children(self, post: Post | None, kind: int) -> list[Post]:
        return self.newest(child for child in post.children if child.kind == kind) if post else []

    def count(self, post: Post, kind: int) -> int:
        """As on the real platforms, this can be more than a listing shows."""
        existing = self._flags()[0]
        return sum(1 for child in post.children if child.kind == kind and existing[child.number])

    def sharing(self, url: str) -> list[Post]:
        return self.newest(self._sharing.get(url, ()))

    def saying(self, query: str) -> list[Post]:
        """Posts that have every word of the query."""
        found = [self._words.get(word, set()) for word in terms(query)]
        return self.newest(set.intersection(*found)) if found else []

    @cached_property
    def url_tokens(self) -> dict[str, str]:
        """The words of each shared link, between spaces."""
        return {url: f" {' '.join(terms(url))} " for url in self._sharing}

    @cached_property
    def _words(self) -> dict[str, set[Post]]:
        index = defaultdict(set)
        for post in self.posts.values():
            if post.kind != REPOST:
                for word in terms(post.text):
                    index[word].add(post)
        return index

    def _flags(self) -> tuple[np.ndarray, np.ndarray]:
        if self._seen[0] != (changes := self.world.changes):
            self._seen = changes, self.world.existing(), self.world.visible()
        return self._seen[1:]

    def _index_accounts(self) -> dict[int, Account]:
        users, names, follows = self.world.users, self.world.names, self.world.follows
        mine = np.flatnonzero(np.arange(users.count) % users.platforms == self._seat)
        rows = zip(
            mine.tolist(),
            names.user_keys.take(mine).to_pylist(),
            names.handles.take(mine).to_pylist(),
            *(column[mine].tolist() for column in (users.created, users.has_avatar)),
            users.earlier_posts[mine].tolist(),
            strict=True,
        )
        accounts = {row[0]: Account(*row) for row in rows}
        here = follows.follower % users.platforms == self._seat
        for one, other in np.column_stack([follows.follower, follows.followee])[here].tolist():
            accounts[one].follows[accounts[other]] = None
            accounts[other].followers.append(accounts[one])
        return accounts

    def _index_posts(self) -> Iterable[Post]:
        world, source = self.world, self.world.posts
        mine = np.flatnonzero(source.user % world.users.platforms == self._seat)
        urls = world.texts.urls.to_pylist()
        via = np.where(source.names_via, source.source, NONE)
        numbers = (source.kind, source.time, source.user, source.story, source.parent, source.root)
        posts: dict[int, Post] = {}
        for number, key, serial, text, (kind, time, user, story, parent, root, through) in zip(
            mine.tolist(),
            world.names.post_keys(mine).to_pylist(),
            world.names.serials(mine).to_pylist(),
            world.texts.of_posts(mine).fill_null("").to_pylist(),
            np.column_stack([*numbers, via])[mine].tolist(),
            strict=True,
        ):
            url = urls[story] if kind == POST else None
            post = Post(number, key, serial, kind, time, self._accounts[user], text, url)
            post.parent, post.via, post.thread = map(posts.get, (parent, through, root))
            if post.parent:
                post.parent.children.append(post)
            post.author.posts.append(post)
            posts[number] = post
        return posts.values()


def terms(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
