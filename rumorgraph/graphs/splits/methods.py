"""The ways of splitting. Each gives one or more folds: a side for every group."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.errors import InputError
from rumorgraph.graphs.splits.dealing import (
    class_counts,
    cut_by_time,
    deal,
    shortfall,
    time_reached,
)
from rumorgraph.graphs.splits.grouping import numbered, numbers
from rumorgraph.graphs.splits.options import NOWHERE, TEST, TRAIN, VAL, SplitOptions
from rumorgraph.graphs.targets import SPLITS, codes

MAX_UNDATED = 0.2  # the share of stories that a temporal split may leave out
MAX_EVENT_FOLDS = 12  # with more events than this, several are left out at a time


@dataclass
class Pool:
    """The labelled targets that are to get a side."""

    targets: pa.Table
    group: np.ndarray
    pinned: np.ndarray  # the side that each group has from earlier builds, or NOWHERE
    options: SplitOptions

    @cached_property
    def counts(self) -> np.ndarray:
        return class_counts(self.group, numbered(self.targets["label"]))

    def rng(self, attempt: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.options.seed, attempt])


@dataclass
class Folds:
    sides: list[np.ndarray]
    method: str
    notes: list[str] = field(default_factory=list)
    unplaced: str = "in no fold"  # why a group has no side


def temporal(pool: Pool) -> Folds:
    # A group dates from its last story, so nothing in training is later than the cut.
    time = np.full(len(pool.counts), np.nan)
    np.fmax.at(time, pool.group, numbers(pool.targets["time"]))
    undated = int(pool.counts[np.isnan(time)].sum())
    if undated > MAX_UNDATED * len(pool.group):
        return _instead(pool, f"{undated:,} of {len(pool.group):,} labelled stories have no time")
    latest = np.where(pool.pinned == NOWHERE, TEST, pool.pinned)
    if pool.options.folds:
        sides = _rolling(pool, time_reached(pool.counts, time), latest)
    else:
        sides = [cut_by_time(pool.counts, time, pool.options.shares, latest)]
    if lacking := max(shortfall(pool.counts, side) for side in sides):
        other = _instead(pool, "in the order of time, a side has few or none of one class")
        if max(shortfall(pool.counts, side) for side in other.sides) < lacking:
            return other
    return Folds(sides, "temporal", unplaced="no time, which a temporal split needs")


def stratified(pool: Pool, method: str | None = None) -> Folds:
    method = method or pool.options.split
    if pool.options.folds:
        return Folds(_k_folds(pool, pool.options.folds), method)
    best, lacking = pool.pinned, None
    for attempt in range(5):
        side = deal(pool.counts, pool.options.shares, pool.rng(attempt), pool.pinned)
        if lacking is None or shortfall(pool.counts, side) < lacking:
            best, lacking = side, shortfall(pool.counts, side)
        if not lacking:
            break
    return Folds([best], method)


def user(pool: Pool) -> Folds:
    """As the default. Held-out stories by an author who is known already are left out later."""
    return replace(temporal(pool), method="user")


def event(pool: Pool) -> Folds:
    size = len(pool.counts)
    if pool.options.folds:
        return stratified(pool)
    if size < 3:
        raise InputError(
            f"Leaving an event out takes three separate events or more, and there are {size}. "
            "Choose another --split."
        )
    if size > MAX_EVENT_FOLDS:
        note = f"There are {size:,} separate events, so each of 5 folds leaves out a fifth of them."
        return Folds(_k_folds(pool, 5), "event", [note])
    largest_first = np.argsort(-pool.counts.sum(axis=1), kind="stable")
    return Folds([_testing(pool, np.arange(size) == each) for each in largest_first], "event")


def published(pool: Pool) -> Folds:
    """Each group is one target here."""
    column = pool.targets["published"]
    names = {name for chunk in column.chunks for name in chunk.keys.unique().to_pylist()}
    if not names:
        raise InputError("These stories come with no published split. Choose another --split.")
    if pool.options.folds:
        raise InputError("A published split has its own folds. Leave `folds` out.")
    folds = sorted((n for n in names if n.startswith("fold")), key=lambda n: (len(n), n))
    chosen = ["default"] if "default" in names else folds or [min(names)]
    notes = [] if len(chosen) == len(names) else [f"The published split used is {chosen[0]!r}."]
    sides = []
    for name in chosen:
        side = np.full(len(pool.counts), NOWHERE)
        side[pool.group] = codes(pc.map_lookup(column, pa.scalar(name), "first"), SPLITS)
        if not (side == VAL).any():
            side[side == TRAIN] = _carve(pool, side == TRAIN)
            notes.append("No validation set was published, so one is taken from training.")
        sides.append(side)
    return Folds(sides, "published", list(dict.fromkeys(notes)), "not in the published split")


METHODS: dict[str, Callable[[Pool], Folds]] = {
    "temporal": temporal,
    "grouped": stratified,
    "event": event,
    "publisher": stratified,
    "user": user,
    "random": stratified,
    "published": published,
}


def _instead(pool: Pool, reason: str) -> Folds:
    folds = stratified(pool, "grouped")
    folds.notes.append(f"The split is grouped, not temporal: {reason}.")
    return folds


def _k_folds(pool: Pool, k: int) -> list[np.ndarray]:
    if len(pool.counts) < max(k, 3):
        raise InputError(
            f"{k} folds need {max(k, 3)} groups of related stories or more, "
            f"and there are {len(pool.counts)}."
        )
    fold = deal(pool.counts, [1] * k, pool.rng())
    return [_testing(pool, fold == each) for each in range(k)]


def _testing(pool: Pool, tested: np.ndarray) -> np.ndarray:
    side = np.full(len(tested), TEST)
    side[~tested] = _carve(pool, ~tested)
    return np.where(pool.pinned == NOWHERE, side, pool.pinned)


def _carve(pool: Pool, chosen: np.ndarray) -> np.ndarray:
    """Share the chosen groups between training and validation."""
    share = pool.options.val_share
    return deal(pool.counts[chosen], (1 - share, share), pool.rng())


def _rolling(pool: Pool, reached: np.ndarray, latest: np.ndarray) -> list[np.ndarray]:
    """The later half is cut into windows. Each fold tests on one and learns from all before it."""
    bounds = np.linspace(1, 0.5, (pool.options.folds or 1) + 1)
    sides = []
    for end, start in pairwise(bounds):
        side = (reached > start * (1 - pool.options.val_share)).astype(int) + (reached > start)
        sides.append(np.where(reached <= end, np.minimum(side, latest), NOWHERE))
    return sides
