"""What stories and posts say, and where they are published."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.sandbox.world import words
from rumorgraph.sandbox.world.cascades import POST, REPOST, Posts
from rumorgraph.sandbox.world.plan import Ints
from rumorgraph.sandbox.world.stories import Stories
from rumorgraph.sandbox.world.words import digits, join
from rumorgraph.urls import story_id


@dataclass
class Texts:
    """Each property has one entry for each story."""

    seed: int
    stories: Stories
    posts: Posts

    @cached_property
    def places(self) -> pa.Array:
        return words.places(self.stories.wording, self.seed)

    @cached_property
    def headlines(self) -> pa.Array:
        return words.headlines(self.stories.wording, self.seed)

    @cached_property
    def articles(self) -> pa.Array:
        return words.articles(self.headlines, self.places)

    @cached_property
    def claims(self) -> pa.Array:
        return join("The ", self.headlines, ".")

    @cached_property
    def topics(self) -> pa.Array:
        return pa.array(words.TOPICS).take(self.stories.event % len(words.TOPICS))

    @cached_property
    def outlets(self) -> pa.Array:
        return join("outlet-", digits(self.stories.outlet + 1, 2), ".example")

    @cached_property
    def slugs(self) -> pa.Array:
        number = np.arange(len(self.stories.size))
        return pc.utf8_lower(join(words.places(number, self.seed), "-notice"))

    @cached_property
    def urls(self) -> pa.Array:
        return join("https://", self.outlets, "/news/", self.slugs)

    @cached_property
    def check_urls(self) -> pa.Array:
        return join(f"https://{words.CHECKER}/checks/", self.slugs)

    @cached_property
    def story_ids(self) -> pa.Array:
        return pa.array([story_id(url) for url in self.urls.to_pylist()])

    def of_posts(self, posts: Ints) -> pa.Array:
        """An original repeats its story's headline, and a repost has no text."""
        kind = self.posts.kind[posts]
        headline = self.headlines.take(pa.array(self.posts.story[posts], mask=kind != POST))
        remark = words.remarks(self.posts.stance[posts], posts)
        return pc.if_else(kind == REPOST, None, pc.coalesce(headline, remark))
