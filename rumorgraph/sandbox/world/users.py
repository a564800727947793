"""Accounts. The lower an account's number, the more it posts and the more it is followed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rumorgraph.errors import InputError
from rumorgraph.sandbox.world.plan import DAY, Flags, Ints, Plan

STATES = ("active", "deactivated", "suspended", "protected")


@dataclass
class Users:
    """Account n is on platform n modulo the number of platforms."""

    platforms: int
    created: Ints
    has_avatar: Flags
    earlier_posts: Ints
    state: NDArray[np.int8]

    @property
    def count(self) -> int:
        return len(self.created)


def make_users(plan: Plan, largest: int) -> Users:
    random, platforms = plan.random("users"), len(plan.networks)
    count = plan.users or max(plan.post_count // 5, 2 * largest * platforms, 20 * platforms)
    if count < largest * platforms:
        raise InputError(
            f"A story of {largest} posts needs at least {largest * platforms} users, "
            "since nobody reposts a post twice."
        )
    count += -count % (2 * platforms)  # every platform has two equal camps
    age = (plan.days + 10 + random.exponential(400, count)) * DAY
    return Users(
        platforms=platforms,
        created=plan.start - age.astype(np.int64),
        has_avatar=random.random(count) < 0.85,
        earlier_posts=random.lognormal(5, 1.5, count).astype(np.int64),
        state=np.zeros(count, np.int8),
    )


def draw_users(random: np.random.Generator, users: Users, platform: Ints, skew: ArrayLike) -> Ints:
    """An account on each of the platforms: any at skew 1, and more often a low one above that."""
    seat = random.random(len(platform)) ** np.asarray(skew) * (users.count // users.platforms)
    return seat.astype(np.int64) * users.platforms + platform
