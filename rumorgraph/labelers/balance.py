"""Matches items of one class with those of another, by time and topic."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from rumorgraph.labelers.words import tfidf

_MAX_CANDIDATES = 1_000  # the nearest in time, which keeps a busy month from costing its square
_UNDATED = -1e9  # days: undated items match only each other


@dataclass(frozen=True, slots=True)
class Item:
    key: str
    text: str
    time: datetime | None
    language: str | None = None
    sure: bool = True  # whether it is known to give a story

    @property
    def day(self) -> float:
        return self.time.timestamp() / 86_400 if self.time else _UNDATED


def match(
    anchors: Sequence[Item], pool: Sequence[Item], each: int, days: int
) -> dict[str, list[str]]:
    """Up to `each` partners for every anchor, best first. None is used twice.

    Anchors choose from the oldest on, so newer items seldom change an older match.
    """
    anchors, pool = (sorted(items, key=lambda i: (i.day, i.key)) for items in (anchors, pool))
    partners: dict[str, list[str]] = {anchor.key: [] for anchor in anchors}
    if not (anchors and pool):
        return partners
    vectors = tfidf([item.text for item in (*pool, *anchors)])
    times = np.array([item.day for item in pool])
    languages = np.array([(item.language or "")[:2].lower() for item in pool])
    sure = np.array([item.sure for item in pool])
    free = np.arange(len(pool)).tolist()
    words = np.zeros(vectors.shape[1])
    # Every anchor gets a first partner before any gets a second.
    for turn in range(each):
        for row, anchor in enumerate(anchors, len(pool)):
            if len(partners[anchor.key]) < turn:
                continue
            middle = bisect_left(free, anchor.day, key=times.__getitem__)
            near = np.array(
                free[max(middle - _MAX_CANDIDATES // 2, 0) : middle + _MAX_CANDIDATES // 2], int
            )
            near = near[np.abs(times[near] - anchor.day) <= days]
            if not len(near):
                continue
            own = slice(*vectors.indptr[row : row + 2])
            words[vectors.indices[own]] = vectors.data[own]
            # In order of weight: a sure story, the same language, the topic, nearness in time.
            score = 4 * sure[near] + 2 * (languages[near] == (anchor.language or "")[:2].lower())
            score = score + vectors[near] @ words - 0.1 * np.abs(times[near] - anchor.day) / days
            words[vectors.indices[own]] = 0
            best = int(near[score.argmax()])
            del free[bisect_left(free, best)]
            partners[anchor.key].append(pool[best].key)
    return partners


def matched_sets(classes: Sequence[Sequence[Item]], each: int, days: int) -> list[list[str]]:
    """Each item of the rarest class, then its partners, if it has one in every other class."""
    rare, *others = sorted(classes, key=len)
    matches = [match(rare, other, each, days) for other in others]
    return [
        [item.key, *(key for found in matches for key in found[item.key])]
        for item in rare
        if all(found[item.key] for found in matches)
    ]
