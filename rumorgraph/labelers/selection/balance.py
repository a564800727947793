"""Matches items of one class with those of another, by time and topic."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from rumorgraph.labelers.words import count_terms, weighed

_REACH = 500  # items on each side in time, which keeps a busy month from costing its square
_BLOCK = 128  # anchors whose topics are compared at once
_UNDATED = -1e9  # days: undated items match only each other

Rows = Sequence[int] | np.ndarray


class Items:
    """Claims and controls, known by their rows.

    The columns are `text`, `day`, `language` and `sure`: whether it is known to give a story.
    """

    def __init__(self, rows: pa.Table) -> None:
        self._counts = count_terms(rows["text"].combine_chunks(), {}, grow=True)
        self._days = np.asarray(rows["day"].fill_null(_UNDATED))
        self._languages = np.asarray(rows["language"].combine_chunks().dictionary_encode().indices)
        self._sure = np.asarray(rows["sure"])

    def matched_sets(self, classes: Sequence[Rows], each: int, days: int) -> list[list[int]]:
        """Each item of the rarest class, then its partners, if it has one in every other class."""
        rare, *others = sorted(classes, key=len)
        matches = [self.match(rare, other, each, days) for other in others]
        return [
            [item, *(partner for found in matches for partner in found[item])]
            for item in rare
            if all(item in found for found in matches)
        ]

    def match(self, anchors: Rows, pool: Rows, each: int, days: int) -> dict[int, list[int]]:
        """Up to `each` partners for the anchors that find one, best first. None is used twice.

        Anchors choose from the oldest on, so newer items seldom change an older match.
        """
        rows = np.concatenate([self._by_time(pool), self._by_time(anchors)])
        vectors = weighed(self._counts[rows])
        free = np.ones(len(pool), bool)
        seekers = list(range(len(pool), len(rows)))
        partners: dict[int, list[int]] = {}
        for _ in range(each):  # every anchor gets a first partner before any gets a second
            pairs = list(self._turn(rows, vectors, np.array(seekers, int), free, days))
            seekers = [seeker for seeker, _ in pairs]
            for seeker, partner in pairs:
                partners.setdefault(int(rows[seeker]), []).append(int(rows[partner]))
        return partners

    def _by_time(self, items: Rows) -> np.ndarray:
        rows = np.sort(np.asarray(items, int))
        return rows[np.argsort(self._days[rows], kind="stable")]

    def _turn(
        self, rows: np.ndarray, vectors: csr_array, seekers: np.ndarray, free: np.ndarray, days: int
    ) -> Iterator[tuple[int, int]]:
        """Each seeker takes the best of the free. Both are places in `rows` and in `vectors`."""
        times, languages, sure = self._days[rows], self._languages[rows], 4.0 * self._sure[rows]
        left = np.flatnonzero(free)
        while len(seekers) and len(left):
            middles = np.searchsorted(times[left], times[seekers[:_BLOCK]])
            middles = middles[middles <= middles[0] + 2 * _REACH]
            block, seekers = seekers[: len(middles)], seekers[len(middles) :]
            start = max(middles[0] - _REACH, 0)
            near = left[start : middles[-1] + _REACH]
            apart = np.abs(times[near] - times[block, None]) / days
            # In order of weight: a sure story, the same language, the topic, nearness in time.
            scores = (vectors[block] @ vectors[near].T).toarray() - 0.1 * apart
            scores += sure[near] + 2 * (languages[near] == languages[block, None])
            scores[apart > 1] = -np.inf
            for row, middle in enumerate(middles - start):
                first = max(middle - _REACH, 0)
                best = first + scores[row, first : middle + _REACH].argmax()
                if scores[row, best] > -np.inf:
                    scores[:, best], free[near[best]] = -np.inf, False
                    yield block[row], near[best]
            left = left[free[left]]
