"""Walks many ranges of an array at once, in blocks, so that memory stays small."""

from collections.abc import Iterator

import numpy as np

_BLOCK = 1 << 18  # entries: a few arrays of this length stay in the processor's cache


def expand(starts: np.ndarray, counts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For every entry of every range, the range's number and the entry's index.

    Ranges come in order, and none is divided between two blocks.
    """
    ends = np.cumsum(counts)
    shift = starts - (ends - counts)
    low = 0
    while low < len(counts):
        begin = ends[low] - counts[low]
        high = max(int(np.searchsorted(ends, begin + _BLOCK, side="right")), low + 1)
        owner = np.repeat(np.arange(low, high), counts[low:high])
        yield owner, shift[owner] + np.arange(begin, ends[high - 1])
        low = high


def joined(blocks: Iterator[tuple[np.ndarray, ...]], width: int) -> list[np.ndarray]:
    """Blocks of `width` integer arrays, as whole arrays."""
    return list(map(np.concatenate, zip([np.empty(0, np.int64)] * width, *blocks, strict=True)))


def find(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's place in a sorted array, or -1."""
    place = np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)
    return np.where(ordered[place] == keys, place, -1)


def pair_keys(story: np.ndarray, key: np.ndarray) -> np.ndarray:
    """One 64-bit hash for a story's position and an id's hash."""
    return key + story.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
