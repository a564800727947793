"""How many more posts each story may have, within its limit and its class's share of the budget."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rumorgraph.collectors.base import Scope
from rumorgraph.collectors.social.options import PaidOptions
from rumorgraph.collectors.social.planning.cascades import Story
from rumorgraph.collectors.social.planning.wants import Want
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.store.tasks.spend import millionths

SPREAD = 4  # posts expected in a cascade for each that a search counts; later rounds correct it


def rooms(
    platform: Platform[Any],
    scope: Scope,
    stories: Sequence[Story],
    wants: Mapping[str, list[list[Want]]],
) -> dict[str, int]:
    """Worked out again in each round, so what one story leaves goes to the others."""
    options, ledger = platform.options, platform.ledger
    wanting = [story for story in stories if wants.get(story.id)]
    room = {story.id: max(options.max_posts_per_story - story.size, 0) for story in wanting}
    price = millionths(platform.price("shares")[1])
    if not (isinstance(options, PaidOptions) and ledger and price):
        return room
    needs = {story.id: min(_need(wants[story.id]), room[story.id]) for story in wanting}
    classes = defaultdict(list)
    # Cascades that have begun are finished before others are begun.
    for story in sorted(wanting, key=lambda story: not story.size):
        classes[story.label].append(story)
    bought = [ledger.by_label[label] / price for label in classes]
    needed = [sum(needs[story.id] for story in members) for members in classes.values()]
    held_back = (1 - scope.sample) * (ledger.spent + ledger.left) if scope.sample else 0
    class_level = level(bought, needed, max(ledger.left - held_back, 0) // price)
    for members, have, need in zip(classes.values(), bought, needed, strict=True):
        if math.isinf(class_level):
            continue
        left = min(max(class_level - have, 0), need)
        size = level([s.size for s in members], [needs[s.id] for s in members], left)
        for story in members:
            allowed = min(max(size, options.min_posts_per_story) - story.size, left)
            room[story.id] = int(max(0, min(room[story.id], allowed)))
            left -= min(room[story.id], needs[story.id])
    return room


def level(have: Sequence[float], need: Sequence[float], total: float) -> float:
    """The level that `total` reaches, poured over the poorest first and none past its need."""
    if sum(need) <= total:
        return math.inf
    haves, needs = np.asarray(have, float), np.asarray(need, float)
    low, high = 0.0, float((haves + needs).max())
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if np.clip(middle - haves, 0, needs).sum() <= total else (low, middle)
        )
    return high


def _need(groups: list[list[Want]]) -> float:
    return sum(
        (math.inf if want.items is None else want.items * SPREAD)
        if want.task.kind == "shares"
        else (want.items or 1)
        for group in groups
        for want in group
    )
