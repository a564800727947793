"""Train, validation and test sides that keep related stories together."""

import numpy as np
import pyarrow as pa

from rumorgraph.errors import InputError
from rumorgraph.graphs.splits.grouping import Ties, numbered, side_range
from rumorgraph.graphs.splits.matching import matched
from rumorgraph.graphs.splits.methods import METHODS, Pool
from rumorgraph.graphs.splits.options import NOWHERE, TEST, VAL, Split, SplitOptions
from rumorgraph.graphs.targets import SPLITS, codes, with_column

__all__ = ["Split", "SplitOptions", "assign", "folds", "related"]


def assign(targets: pa.Table, options: SplitOptions, stored: dict[str, str] | None = None) -> Split:
    """Give each labelled target a side. `stored` holds the sides that earlier builds gave.

    A stored side only ever moves towards training, so the test window can roll forward while
    nothing that a model has learnt from is held out again.
    """
    found = folds(targets, options, stored)
    if options.fold >= len(found):
        raise InputError(f"There is no fold {options.fold}: the last is {len(found) - 1}.")
    return found[options.fold]


def folds(
    targets: pa.Table, options: SplitOptions, stored: dict[str, str] | None = None
) -> list[Split]:
    """Every fold of the split: one, unless it is by event, published in folds, or asks for some."""
    rows = np.flatnonzero(targets["label"].is_valid())
    earlier = _stored_sides(targets["target_id"], stored or {})
    left_out: dict[str, int] = {}
    if options.match and len(rows):
        rng = np.random.default_rng(options.seed)
        kept = matched(targets.take(rows), options.match, earlier[rows] != NOWHERE, rng)
        left_out[f"no match on {' and '.join(options.match)} in another class"] = int((~kept).sum())
        rows = rows[kept]
    if not len(rows):
        return [Split(_with_sides(targets, rows, rows), options.split, [], left_out)]

    ties, notes = _ties(targets.take(rows), options.split)
    bridge = ties.bridges(earlier[rows])
    left_out["new, and related to stories on two sides"] = int(bridge.sum())
    group = np.unique(ties.groups(~bridge)[~bridge], return_inverse=True)[1]
    rows = rows[~bridge]
    first, _ = side_range(group, earlier[rows])
    pool = Pool(targets.take(rows), group, np.where(first > TEST, NOWHERE, first), options)
    made = METHODS[options.split](pool)
    seen, splits = _unseen(pool.targets, options.split), []
    for sides in made.sides:
        if not (sides == TEST).any():  # with only two groups, testing matters more
            sides[(sides == VAL) & (pool.pinned == NOWHERE)] = TEST
        side = sides[group]
        reasons = left_out | {made.unplaced: int((side == NOWHERE).sum())}
        if seen:
            exposed = side > side_range(seen[1], side)[0][seen[1]]
            reasons[f"held out, but its {seen[0]} is on an earlier side"] = int(exposed.sum())
            side[exposed] = NOWHERE
        reasons = {reason: count for reason, count in reasons.items() if count}
        splits.append(
            Split(_with_sides(targets, rows, side), made.method, notes + made.notes, reasons)
        )
    return splits


def related(targets: pa.Table) -> np.ndarray:
    """A number for each target, equal for those that the default split keeps together."""
    return _ties(targets, "grouped")[0].groups()


def _unseen(targets: pa.Table, method: str) -> tuple[str, np.ndarray] | None:
    """What else a held-out story may not share with an earlier side, and its groups.

    Tying these too would chain most stories into one group, so the story is left out instead.
    """
    if method == "publisher":
        return "claim or a copy", (Ties.by_key(targets, "claim:") | Ties.by_text(targets)).groups()
    if method == "user":
        return "author", Ties.by_value(numbered(targets["user_id"])).groups()
    return None


def _ties(targets: pa.Table, method: str) -> tuple[Ties, list[str]]:
    if method in ("random", "published"):
        return Ties.none(len(targets)), []
    column = {"event": "event", "publisher": "publisher", "user": "user_id"}.get(method)
    if column and targets[column].null_count == len(targets):
        raise InputError(f"No labelled story has a known {method}. Choose another --split.")
    if method == "publisher":
        return Ties.by_value(numbered(targets["publisher"])), []
    ties = Ties.by_key(targets, "claim:") | Ties.by_text(targets)
    events = Ties.by_key(targets, "event:")
    # One event that holds everything tells no class from another, and would leave nothing to test.
    if method != "event" and len(events.key) == len(targets) > 1 and not events.key.any():
        return ties, ["All stories are of one event, so a score says nothing about other events."]
    ties |= events
    largest = np.bincount(ties.groups()).max()
    if largest > max(0.75 * len(targets), 1):
        return ties, [
            f"{largest:,} of {len(targets):,} labelled stories are related to each other, "
            "so they stay on one side and the other sides are small."
        ]
    return ties, []


def _stored_sides(ids: pa.ChunkedArray, stored: dict[str, str]) -> np.ndarray:
    sides = codes(pa.array(list(stored.values()), pa.string()), SPLITS)
    return np.append(sides, NOWHERE)[codes(ids, stored)]


def _with_sides(targets: pa.Table, rows: np.ndarray, sides: np.ndarray) -> pa.Table:
    side = np.full(len(targets), NOWHERE)
    side[rows] = sides
    return with_column(
        targets, "split", pa.array(SPLITS).take(pa.array(side, mask=side == NOWHERE))
    )
