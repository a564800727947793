"""All that ever happens in a world, and what of it can be seen at one time."""

from dataclasses import dataclass

import numpy as np

from rumorgraph.sandbox.world.cascades import NONE, REPOST, Posts
from rumorgraph.sandbox.world.follows import Follows
from rumorgraph.sandbox.world.names import Names
from rumorgraph.sandbox.world.plan import Flags, Ints, Plan
from rumorgraph.sandbox.world.stories import Stories
from rumorgraph.sandbox.world.texts import Texts
from rumorgraph.sandbox.world.users import Users


@dataclass(eq=False, repr=False)
class History:
    plan: Plan
    stories: Stories
    users: Users
    posts: Posts
    follows: Follows
    names: Names
    texts: Texts
    clock: int

    def ruled(self) -> Flags:
        """Which stories have a fact-check by now."""
        return (self.stories.checked <= self.clock) & ~self.stories.presumed

    def ruled_false(self) -> Flags:
        return self.stories.first_false ^ (self.stories.corrected <= self.clock)

    def existing(self) -> Flags:
        """Which posts have been made and not deleted, whether or not their accounts are open."""
        return (self.posts.time <= self.clock) & (self.posts.deleted > self.clock)

    def visible(self) -> Flags:
        shown = self.existing() & (self.users.state == 0)[self.posts.user]
        return shown & ((self.posts.kind != REPOST) | shown[self.posts.parent])

    def children(self, kind: int) -> Ints:
        """How many children of one kind each post has. Those of closed accounts still count."""
        counted = self.existing() & (self.posts.kind == kind) & (self.posts.parent != NONE)
        return np.bincount(self.posts.parent[counted], minlength=len(counted))

    def follow_counts(self) -> tuple[Ints, Ints]:
        """Each account's followers, and the accounts that it follows."""
        followers = np.bincount(self.follows.followee, minlength=self.users.count)
        return followers, np.bincount(self.follows.follower, minlength=self.users.count)
