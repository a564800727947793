"""Who passed each story to whom, for all stories at once.

A story's `lean` shapes its tree: the higher, the deeper, the more replies and doubt, and the
fewer followed sources. Sizes, times and accounts do not depend on it, so a model has to read the
graph to find it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rumorgraph.sandbox.world.plan import HOUR, Flags, Ints, Plan
from rumorgraph.sandbox.world.stories import Stories
from rumorgraph.sandbox.world.users import Users, draw_users

KINDS = ("post", "repost", "quote", "reply")
POST, REPOST, QUOTE, REPLY = range(4)
STANCES = ("support", "deny", "query", "comment")
NONE = -1


@dataclass
class Posts:
    """One entry for each post, by story and then by time. Posts are named by their position."""

    story: Ints
    kind: NDArray[np.int8]
    time: Ints
    user: Ints
    source: Ints  # the true parent
    parent: Ints  # the parent that a platform shows: for a repost, the original
    root: Ints  # the top of its thread
    names_via: Flags
    follows_source: Flags
    stance: NDArray[np.int8]
    deleted: Ints  # when


def make_posts(plan: Plan, stories: Stories, users: Users) -> Posts:
    random = plan.random("cascades")
    story = np.repeat(np.arange(len(stories.size)), stories.size)
    count = len(story)
    first = (np.cumsum(stories.size) - stories.size)[story]
    rank = np.arange(count) - first
    lean = 1 / (1 + np.exp(-stories.lean))

    def chance(low: float, high: float) -> Flags:
        """True with a probability between the two, by the lean of each post's story."""
        return random.random(count) < (low + (high - low) * lean)[story]

    def on(platform: str) -> Flags:
        return (np.array(plan.networks) == platform)[stories.platform][story]

    kind = np.full(count, REPOST, np.int8)
    kind[chance(0.08, 0.08)] = QUOTE
    kind[chance(0.15, 0.45)] = REPLY
    kind[(kind == REPOST) & on("reddit")] = REPLY  # it has crossposts, which are quotes, only
    kind[chance(0.05, 0.05) | (rank == 0)] = POST

    source = _sources(random, kind, first, chance(0.15, 0.85))
    parent = _climb(source, kind == REPOST)
    root = np.where(kind == REPLY, _climb(parent, kind == REPLY), np.arange(count))
    time = _times(random, stories, story, rank)
    stance = np.where(chance(0.5, 0.5), 0, 3).astype(np.int8)
    doubts = chance(0.1, 0.6)
    stance[doubts] = random.integers(1, 3, int(doubts.sum()))
    stance[(kind == POST) | (kind == REPOST)] = 0
    childless = kind != POST
    childless[source[source != NONE]] = False
    return Posts(
        story=story,
        kind=kind,
        time=time,
        user=_authors(plan, stories, users, story, kind, parent),
        source=source,
        parent=parent,
        root=root,
        names_via=(source != parent) & chance(plan.via, plan.via) & on("bluesky"),
        follows_source=(source != NONE) & chance(0.95, 0.55),
        stance=stance,
        deleted=plan.later(plan.random("deletions"), time, childless * plan.deletions),
    )


def _times(random: np.random.Generator, stories: Stories, story: Ints, rank: Ints) -> Ints:
    """Half of a story's posts come within two hours, and one in 25 after the first day."""
    delay = np.minimum(random.lognormal(np.log(2 * HOUR), 1.4, len(story)), 2**21).astype(np.int64)
    delay = np.sort(story << 22 | delay) & (2**22 - 1)
    # Adding the rank parts equal times, in all but the largest stories.
    return stories.published[story] + 60 + np.where(rank == 0, 0, delay) + np.minimum(rank, HOUR)


def _sources(random: np.random.Generator, kind: NDArray[np.int8], first: Ints, deep: Flags) -> Ints:
    """An earlier post of the same story: an original, or where `deep`, any that fits."""
    source = np.full(len(kind), NONE)
    for children, candidates, bias in (
        (~deep & (kind != POST), kind == POST, 2.0),
        (deep & (kind == REPOST), kind != REPLY, 0.7),
        (deep & (kind == QUOTE), (kind == POST) | (kind == QUOTE), 0.7),
        (deep & (kind == REPLY), kind != REPOST, 0.7),
    ):
        before = np.cumsum(candidates) - candidates
        low, high = before[first[children]], before[children]
        offset = (high - low) * random.random(len(low)) ** bias
        source[children] = np.flatnonzero(candidates)[low + offset.astype(np.int64)]
    return source


def _climb(parent: Ints, skipped: Flags) -> Ints:
    """Each post's nearest ancestor that is not skipped."""
    found = parent.copy()
    waiting = np.flatnonzero((found != NONE) & skipped[found])
    while len(waiting):
        found[waiting] = found[found[waiting]]
        waiting = waiting[skipped[found[waiting]]]
    return found


def _authors(
    plan: Plan, stories: Stories, users: Users, story: Ints, kind: NDArray[np.int8], parent: Ints
) -> Ints:
    random = plan.random("authors")
    platform = stories.platform[story]
    user = draw_users(random, users, platform, np.where(kind == POST, 3.0, 1.3))
    if "user" in plan.leaks:
        # Each class has its own camp: the even or the odd accounts of a platform.
        seat = user // users.platforms
        camp = (seat // 2 * 2 + stories.false[story]) * users.platforms + platform
        user = np.where(random.random(len(user)) < 0.9, camp, user)
    # Nobody can repost a post twice.
    reposts = np.flatnonzero(kind == REPOST)
    while len(reposts):
        key = parent[reposts] * users.count + user[reposts]
        order = np.argsort(key, kind="stable")
        again = reposts[order[1:][np.diff(key[order]) == 0]]
        user[again] = draw_users(random, users, platform[again], 1.0)
        changed = np.zeros(len(user), bool)
        changed[parent[again]] = True
        reposts = reposts[changed[parent[reposts]]]
    return user
