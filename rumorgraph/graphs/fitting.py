"""Fits a GraphSet's encoders on its training split, and saves and loads them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import resources
from rumorgraph.graphs.encoding import ENCODINGS, Encoders, Training
from rumorgraph.graphs.shard import Shard, read_table, write_table
from rumorgraph.graphs.spec import Feature, Spec

# Each encoder's state, by the shard's table and the feature's name.
Fitted = dict[tuple[str, str], pa.Table]


def fit(
    spec: Spec,
    shards: Callable[[], Iterable[Shard]],
    targets: pa.Table,
    frozen: Fitted | None = None,
) -> Fitted:
    """Fit every encoder that `frozen` lacks, and every one that reads labels."""
    train = targets.filter(pc.field("split") == "train")
    # With nothing to train on there is nothing to leak into, except what is held out.
    usable = train if len(train) else targets.filter(pc.field("split").is_null())
    ids = usable["target_id"].combine_chunks()
    unlabelled = targets.drop_columns("label")
    fitted: Fitted = {}
    for part, features in spec.parts.items():
        chosen = [_training_rows(spec, shard, part, ids) for shard in shards()] if features else []
        training = Training(partial(_columns, spec, shards, part, chosen), train, unlabelled)
        keys = [(part, feature.name) for feature in features]
        with ThreadPoolExecutor(resources.workers()) as pool:
            states = pool.map(partial(_fit_one, training), features, map((frozen or {}).get, keys))
            fitted |= zip(keys, states, strict=True)
    return fitted


def _fit_one(training: Training, feature: Feature, frozen: pa.Table | None) -> pa.Table:
    encoder = ENCODINGS.load(feature.encoding)
    if frozen is None or not len(frozen) or encoder.reads_labels:
        return encoder.fit(feature, training)
    return frozen


def encoders(spec: Spec, fitted: Fitted) -> dict[str, Encoders]:
    return {
        part: Encoders([ENCODINGS.load(f.encoding)(f, fitted[part, f.name]) for f in features])
        for part, features in spec.parts.items()
    }


def save_fitted(path: Path, fitted: Fitted) -> None:
    states = []
    for state in fitted.values():
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, state.schema) as writer:
            writer.write_table(state)
        states.append(sink.getvalue().to_pybytes())
    rows = {
        "part": pa.array([part for part, _ in fitted], pa.string()),
        "feature": pa.array([feature for _, feature in fitted], pa.string()),
        "state": pa.array(states, pa.large_binary()),
    }
    write_table(path, pa.table(rows))


def load_fitted(path: Path) -> Fitted:
    return {
        (row["part"], row["feature"]): pa.ipc.open_stream(row["state"]).read_all()
        for row in read_table(path).to_pylist()
    }


def _training_rows(spec: Spec, shard: Shard, part: str, ids: pa.Array) -> pa.Array | None:
    """Which rows belong to a training target. None where rows belong to no target at all."""
    rows = shard.parts(spec)[part]
    if spec.target is None:
        graphs = pc.is_in(shard.graphs["story_id"], ids)
        return graphs if part == "graphs" else graphs.take(rows["graph"])
    if part == f"nodes.{spec.target}":
        return pc.is_in(rows["id"], ids)
    if part != "graphs" and "story_id" in rows.column_names:
        return pc.is_in(rows["story_id"], ids)
    return None


def _columns(
    spec: Spec,
    shards: Callable[[], Iterable[Shard]],
    part: str,
    chosen: list[pa.Array | None],
    names: Sequence[str],
) -> Iterator[pa.Table]:
    for shard, mask in zip(shards(), chosen, strict=True):
        rows = shard.parts(spec)[part].select(names)
        yield rows if mask is None else rows.filter(mask)
