"""Ids, in each platform's own form, for whole arrays of posts and accounts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.sandbox.world.cascades import NONE, REPLY, REPOST, Posts
from rumorgraph.sandbox.world.plan import Ints, Plan
from rumorgraph.sandbox.world.stories import Stories
from rumorgraph.sandbox.world.users import Users
from rumorgraph.sandbox.world.words import digits, join
from rumorgraph.schema import ids

MASTODON = "https://social.example"
_OTHER_SERVER = "https://federated.example"
X_EPOCH_MS = 1_288_834_974_657
_SORTABLE = b"234567abcdefghijklmnopqrstuvwxyz"
_BASE36 = b"0123456789abcdefghijklmnopqrstuvwxyz"


@dataclass
class Names:
    plan: Plan
    stories: Stories
    users: Users
    posts: Posts

    @cached_property
    def handles(self) -> pa.Array:
        return join("sim", digits(np.arange(self.users.count), 5))

    @cached_property
    def user_keys(self) -> pa.Array:
        """Each account's id as its platform writes it."""
        number = np.arange(self.users.count)
        noise = self.plan.random("names").integers(0, 2**60, self.users.count)
        servers = pc.if_else(number // self.users.platforms % 2 == 0, MASTODON, _OTHER_SERVER)
        forms = {
            "bluesky": lambda: join(
                "did:plc:", _spell(noise, _SORTABLE, 12), _spell(number, _SORTABLE, 12)
            ),
            "x": lambda: digits((noise >> 55 << 32) + 10**9 + number),
            "mastodon": lambda: join(servers, "/users/", self.handles),
            "reddit": lambda: join("u/", self.handles),
        }
        keys = [forms[platform]() for platform in self.plan.networks]
        return pc.choose(number % self.users.platforms, *keys)

    @cached_property
    def user_ids(self) -> pa.Array:
        return join(self._prefixes(np.arange(self.users.count)), self.user_keys)

    def serials(self, posts: Ints) -> pa.Array:
        """The part of each post's id that rises with time."""
        stamp = self.posts.time[posts] + self.stories.id_shift[self.posts.story[posts]]
        forms = {
            "bluesky": lambda: _spell((stamp * 10**6 << 10) + posts, _SORTABLE, 13),
            "x": lambda: digits((stamp * 1000 - X_EPOCH_MS << 22) + posts),
            "mastodon": lambda: digits((stamp * 1000 << 16) + posts),
            "reddit": lambda: _spell((stamp << 26) + posts, _BASE36, 11),
        }
        return self._by_platform(posts, [forms[name]() for name in self.plan.networks])

    def post_keys(self, posts: Ints) -> pa.Array:
        """Each post's id as its platform writes it."""
        kind, serial = self.posts.kind[posts], self.serials(posts)
        author = self.user_keys.take(self.posts.user[posts])
        collection = pc.if_else(kind == REPOST, "/app.bsky.feed.repost/", "/app.bsky.feed.post/")
        forms = {
            "bluesky": lambda: join("at://", author, collection, serial),
            "x": lambda: serial,
            "mastodon": lambda: join(author, "/statuses/", serial),
            "reddit": lambda: join(pc.if_else(kind == REPLY, "t1_", "t3_"), serial),
        }
        return self._by_platform(posts, [forms[name]() for name in self.plan.networks])

    def post_ids(self, posts: Ints) -> pa.Array:
        """The ids that a workspace gives these posts; null for NONE."""
        known = np.maximum(posts, 0)
        user = self.posts.user[known]
        # These platforms list a post's reposters, so a repost is known by its post and its user.
        listed = np.isin(self.plan.networks, ["bluesky", "mastodon"])[user % self.users.platforms]
        keyed = listed & (self.posts.kind[known] == REPOST)
        own = join(
            self._prefixes(user), self.post_keys(np.where(keyed, self.posts.parent[known], known))
        )
        suffix = pc.if_else(keyed, join(ids.REPOST, self.user_ids.take(user)), "")
        return join(own, pc.if_else(posts == NONE, None, suffix))

    def _prefixes(self, users: Ints) -> pa.Array:
        prefixes = pa.array([f"{name}:" for name in self.plan.networks])
        return prefixes.take(users % self.users.platforms)

    def _by_platform(self, posts: Ints, forms: list[pa.Array]) -> pa.Array:
        if len(forms) == 1:
            return forms[0]
        return pc.choose(self.posts.user[posts] % self.users.platforms, *forms)


def _spell(numbers: Ints, alphabet: bytes, width: int) -> pa.Array:
    letters = np.empty((len(numbers), width), np.uint8)
    for column in reversed(range(width)):
        rest = numbers // len(alphabet)
        letters[:, column] = np.frombuffer(alphabet, np.uint8)[numbers - rest * len(alphabet)]
        numbers = rest
    offsets = np.arange(len(letters) + 1, dtype=np.int32) * width
    return pa.StringArray.from_buffers(len(letters), pa.py_buffer(offsets), pa.py_buffer(letters))
