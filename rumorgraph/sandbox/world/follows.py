"""Who follows whom: the ties that stories spread along, among many that they do not."""

from dataclasses import dataclass

import numpy as np

from rumorgraph.sandbox.world.cascades import Posts
from rumorgraph.sandbox.world.plan import Ints, Plan
from rumorgraph.sandbox.world.users import Users, draw_users


@dataclass
class Follows:
    """Distinct pairs, sorted."""

    follower: Ints
    followee: Ints


def make_follows(plan: Plan, users: Users, posts: Posts) -> Follows:
    random, count = plan.random("follows"), users.count
    wanted = 10 * count if plan.follows is None else plan.follows
    children = np.flatnonzero(posts.follows_source)
    seats = count // users.platforms
    avid = random.choice(seats, min(plan.most_follows, seats), replace=False) * users.platforms
    pairs = np.concatenate(
        [posts.user[children] * count + posts.user[posts.source[children]], avid]
    )
    pairs = _distinct(pairs, count)
    for _ in range(3):  # each round makes up for most of the repeats in the one before
        if (missing := wanted - len(pairs)) > 0:
            platform = random.integers(0, users.platforms, missing)
            follower, followee = (draw_users(random, users, platform, skew) for skew in (1.3, 3))
            pairs = _distinct(np.concatenate([pairs, follower * count + followee]), count)
    return Follows(*np.divmod(pairs, count))


def _distinct(pairs: Ints, count: int) -> Ints:
    """Without repeats and without accounts that follow themselves."""
    pairs.sort()
    return pairs[(np.diff(pairs, prepend=-1) != 0) & (pairs % (count + 1) != 0)]
