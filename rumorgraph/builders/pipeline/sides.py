"""Splits a build's targets, honouring the sides that earlier builds and versions gave them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.splits import Split, SplitOptions, assign, related
from rumorgraph.graphs.targets import with_column
from rumorgraph.schema.splits import FROZEN_IN
from rumorgraph.store import Snapshot


@dataclass
class Sides:
    split: Split
    changed: list[dict[str, str]]  # rows for the table `splits`


def give_sides(
    targets: pa.Table,
    options: SplitOptions,
    dataset: str | None,
    snapshot: Snapshot,
    frozen: Mapping[str, Snapshot],
) -> Sides:
    """`frozen` has the versions whose test stories must stay test stories."""
    # Sides are stored by what decides them, so that all graphs of one task share one split.
    scheme = f"{dataset or '*'} {options.model_dump_json(exclude_defaults=True)}"
    stored = _stored(snapshot, scheme)
    split = assign(targets, options, stored)
    ids = targets["target_id"].to_pylist()
    tested = _restored(snapshot, scheme)
    tested |= {name: _stored(version, scheme) for name, version in frozen.items()}
    if tested:
        cohorts = [[name for name in tested if tested[name].get(id_) == "test"] for id_ in ids]
        _keep_testing(split, cohorts, [stored.get(id_) for id_ in ids])
    sides = zip(ids, split.targets["split"].to_pylist(), strict=True)
    changed = [
        {"scheme": scheme, "target_id": id_, "split": side}
        for id_, side in sides
        if side and side != stored.get(id_)
    ]
    return Sides(split, changed)


def _stored(snapshot: Snapshot, scheme: str) -> dict[str, str]:
    if not snapshot.has("splits"):
        return {}
    with snapshot.connect() as db:
        query = "SELECT target_id, split FROM splits WHERE scheme = ?"
        return dict(db.execute(query, [scheme]).fetchall())


def _restored(snapshot: Snapshot, scheme: str) -> dict[str, dict[str, str]]:
    """The frozen test sets that came with a release, by version."""
    if not snapshot.has("splits"):
        return {}
    with snapshot.connect() as db:
        query = "SELECT DISTINCT scheme FROM splits WHERE starts_with(scheme, ?) ORDER BY 1"
        found = db.execute(query, [scheme + FROZEN_IN]).fetchall()
    return {name.rpartition(FROZEN_IN)[2]: _stored(snapshot, name) for (name,) in found}


def _keep_testing(split: Split, cohorts: list[list[str]], stored: list[str | None]) -> None:
    """Hold back the groups of frozen stories, which the test window would roll into training."""
    group = related(split.targets)
    side = np.array(split.targets["split"].to_pylist(), object)
    held = np.isin(group, group[[bool(names) for names in cohorts]]) & side.astype(bool)
    learnt = np.isin(np.array(stored, str), ["train", "val"])
    spoilt = held & ~learnt & np.isin(group, group[learnt])
    side[held & ~learnt] = "test"
    side[spoilt] = None
    if spoilt.any():
        split.left_out["of a frozen test set, but now related to training"] = int(spoilt.sum())
    split.targets = with_column(with_column(split.targets, "split", side), "cohorts", cohorts)
