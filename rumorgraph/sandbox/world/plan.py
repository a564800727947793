"""What can be chosen about a world."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rumorgraph.errors import InputError
from rumorgraph.registry import unknown_name

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
NEVER = np.iinfo(np.int64).max

PLATFORMS = ("bluesky", "x", "mastodon", "reddit")
LEAKS = (
    *("time", "id", "event", "publisher", "platform"),
    *("basis", "discovery", "size", "user", "duplicate"),
)


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    stories: int = 200
    """Stories before `now`."""
    posts: int | None = None
    """Posts in all. By default, 20 for each story."""
    users: int | None = None
    """By default, one for every five posts."""
    follows: int | None = None
    """By default, ten for each user. Most who pass a story on follow its source in any case."""
    largest: int | None = None
    """Posts in the largest story, where it should be larger than chance makes it."""
    most_follows: int = 0
    """Gives the first account about this many follows."""
    platforms: tuple[str, ...] = ("bluesky",)
    false_share: float = 0.5
    signal: float = 1.0
    """How differently false stories spread. At 0 nothing but a leak tells the classes apart."""
    leaks: tuple[str, ...] = ()
    via: float = 0.6
    """The share of Bluesky's reposts that name the repost they came through."""
    now: datetime = datetime(2026, 6, 1, tzinfo=UTC)
    days: int = 180
    weeks: int = 0
    """Weeks after `now` in which new stories keep coming."""
    weekly: int = 5
    deletions: float = 0.0
    """The share of childless posts that are deleted at some time after `now`."""
    corrections: float = 0.0
    """The share of verdicts that start out wrong and are reversed at some time after `now`."""

    def __post_init__(self) -> None:
        for what, names, known in (
            ("leak", self.leaks, LEAKS),
            ("platform", self.platforms, PLATFORMS),
        ):
            for name in names:
                if name not in known:
                    raise InputError(unknown_name(what, name, known))
        if self.stories < 1 or not self.platforms:
            raise InputError("A world needs at least one story and one platform.")
        if self.post_count < self.story_count + (self.largest or 1) - 1:
            raise InputError("A world needs a post for each story, besides those of the largest.")

    @property
    def start(self) -> int:
        """`now`, in the seconds since 1970 that all of a world's times are."""
        return int(self.now.timestamp())

    @property
    def story_count(self) -> int:
        return self.stories + self.weeks * self.weekly

    @property
    def post_count(self) -> int:
        return self.posts or 20 * self.story_count + (self.largest or 0)

    @property
    def networks(self) -> tuple[str, ...]:
        """The platforms in use. A platform leak needs two."""
        if "platform" in self.leaks and len(self.platforms) == 1:
            return (*self.platforms, "x" if self.platforms[0] != "x" else "bluesky")
        return tuple(self.platforms)

    def random(self, purpose: str) -> np.random.Generator:
        """Each part of the world has its own stream, so that one switch changes one thing."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def later(self, random: np.random.Generator, after: Ints, share: Any) -> Ints:
        """For that share of things, a time after both `now` and `after`; for the rest, never."""
        wait = random.integers(HOUR, max(self.weeks, 1) * WEEK, len(after))
        chosen = random.random(len(after)) < share
        return np.where(chosen, np.maximum(after, self.start) + wait, NEVER)
