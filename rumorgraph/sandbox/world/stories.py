"""Stories with their classes. Nothing here but `lean` depends on the class, leaks aside."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rumorgraph.sandbox.world.plan import DAY, HOUR, NEVER, WEEK, Flags, Ints, Plan

OUTLETS = 12
_LEAK = 0.9  # the share of stories that a planted leak touches
_SEPARATION = 1.5  # standard deviations from the middle to each class, at signal 1


@dataclass
class Stories:
    """One entry for each story, in order of publication."""

    published: Ints
    checked: Ints
    corrected: Ints  # when the verdict is reversed
    false: Flags
    first_false: Flags  # the verdict until then
    lean: NDArray[np.float64]  # the real signal: above 0, it spreads as false stories do
    size: Ints
    outlet: Ints
    platform: Ints
    event: Ints
    wording: Ints  # the story whose text it has
    presumed: Flags  # has no fact-check
    searched: Flags  # its fact-check does not link to it
    id_shift: Ints  # seconds added to the time within its posts' ids


def make_stories(plan: Plan) -> Stories:
    count, random = plan.story_count, plan.random("stories")
    past = plan.start - 3 * DAY - random.integers(0, plan.days * DAY, plan.stories)
    ahead = np.arange(count - plan.stories)
    future = plan.start + ahead // max(plan.weekly, 1) * WEEK + random.integers(0, WEEK, len(ahead))
    published = np.sort(np.concatenate([past, future]))
    checked = published + random.integers(30 * HOUR, 60 * HOUR, count)
    number = np.arange(count)
    # Events are short, as real ones are: four at a time share a run of 24 stories.
    event = number // 24 * 4 + random.integers(0, 4, count)

    def touched(leak: str) -> Flags:
        return (plan.random(leak).random(count) < _LEAK) & (leak in plan.leaks)

    false = random.permutation(count) < round(count * plan.false_share)
    false = np.where(touched("event"), event % 2 == 1, false)
    # A weaker tie, so that some stories of both classes remain to be matched at every time.
    late = number >= count * (1 - plan.false_share)
    false = np.where(touched("time") & (random.random(count) < 0.7), late, false)

    def choice(options: int, leak: str) -> Ints:
        """Any option, or under the leak one of the even or of the odd ones."""
        free = random.integers(0, options, count)
        return np.where(touched(leak), (free // 2 * 2 + false) % options, free)

    corrected = plan.later(random, checked, plan.corrections)
    side = np.where(false, 1.0, -1.0)
    return Stories(
        published=published,
        checked=checked,
        corrected=corrected,
        false=false,
        first_false=false ^ (corrected != NEVER),
        lean=side * _SEPARATION * plan.signal + random.standard_normal(count),
        size=_sizes(plan, np.where(touched("size") & false, 6.0, 1.0)),
        outlet=choice(OUTLETS, "publisher"),
        platform=choice(len(plan.networks), "platform"),
        event=event,
        wording=_wordings(plan, false),
        presumed=touched("basis") & ~false,
        searched=touched("discovery") & ~false,
        id_shift=np.where(touched("id") & false, 2 * (plan.days * DAY + plan.weeks * WEEK), 0),
    )


def _sizes(plan: Plan, boost: NDArray[np.float64]) -> Ints:
    """Heavy-tailed sizes that add up to the posts asked for."""
    count, random = plan.story_count, plan.random("sizes")
    weight = (0.5 + random.pareto(2.2, count)) * boost
    size = np.ones(count, np.int64)
    if plan.largest and count > 1:
        giant = random.integers(plan.stories)
        size[giant], weight[giant] = plan.largest, 0
    return size + random.multinomial(plan.post_count - size.sum(), weight / weight.sum())


def _wordings(plan: Plan, false: Flags) -> Ints:
    """Under the duplicate leak, half of the stories copy an early one of their class."""
    wording = np.arange(len(false))
    if "duplicate" in plan.leaks:
        random = plan.random("duplicate")
        for members in (np.flatnonzero(false), np.flatnonzero(~false)):
            originals, copies = np.array_split(members, 2)
            wording[copies] = random.choice(originals, len(copies))
    return wording
