"""Scores stories with a saved model, read through the encoders that it was trained with."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.errors import InputError
from rumorgraph.graphs import GraphSet, Spec
from rumorgraph.graphs.convert import Arrays
from rumorgraph.graphs.targets import codes, with_column
from rumorgraph.progress import track
from rumorgraph.resources import require
from rumorgraph.validation.comparing import predictions
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.saving import Saved


def through(saved: Saved, graphs: GraphSet, targets: pa.Table) -> GraphSet:
    """The graphs as the model saw its own: the same classes, features and fitted encoders."""
    trained = saved.about.manifest
    if _types(graphs.spec) != _types(trained.spec):
        raise InputError(
            f"The model was trained on graphs with {', '.join(_types(trained.spec))}, "
            f"and these have {', '.join(_types(graphs.spec))}."
        )
    lacking = [
        feature.name
        for part, features in trained.spec.parts.items()
        for feature in features
        if len(saved.fitted[part, feature.name])
        and (feature.name, feature.settings)
        not in [(other.name, other.settings) for other in graphs.spec.parts[part]]
    ]
    if lacking:
        raise InputError(
            f"The model reads features that these stories do not have: {', '.join(lacking)}. "
            "Build its graphs without them, and run `rumorgraph validate` again."
        )
    manifest = graphs.manifest.model_copy(update={"spec": trained.spec, "classes": trained.classes})
    return GraphSet(graphs.folder, manifest, targets, saved.fitted)


def predict(saved: Saved, graphs: GraphSet, wanted: Collection[str]) -> list[dict[str, Any]]:
    """A row for each of the wanted targets that has a graph. Seeds are averaged."""
    classes, ids = saved.about.manifest.classes, graphs.targets["target_id"]
    side = {name: side for side, names in saved.about.sides.items() for name in names}
    unsplit = with_column(graphs.targets, "split", pa.nulls(len(ids), pa.string()))
    if graphs.manifest.task != saved.about.manifest.task:  # its labels answer another question
        unsplit = with_column(unsplit, "label", pa.nulls(len(ids), pa.string()))
    seen, asked = through(saved, graphs, unsplit), pa.array(list(wanted), pa.string())
    rows = []
    for index, entry in enumerate(track(graphs.manifest.shards, "Scoring")):
        shard, target = graphs.shard(index), graphs.spec.target
        own = shard.nodes[target]["id"] if target else shard.graphs["story_id"]
        chosen = np.unique(codes(own.filter(pc.is_in(own, asked)), ids.combine_chunks()))
        if not len(chosen):
            continue
        alone = seen.manifest.model_copy(update={"shards": [entry]})
        one = GraphSet(seen.folder, alone, unsplit, seen.fitted)
        held = 3 * Arrays(one).whole_bytes()
        require(held, "Scoring the largest graph", "train on smaller ones (--set posts=1000)")
        data = Dataset.of(one)
        scores = predictions(saved.models, data, chosen).mean(axis=0)
        about = unsplit.select(["target_id", "label", "size"]).take(chosen).to_pylist()
        rows += [
            {
                "story_id": row["target_id"],
                "predicted": classes[found.argmax()],
                "scores": dict(zip(classes, found.round(4).tolist(), strict=True)),
                "label": row["label"],
                "size": row["size"],
                "seen_in": side.get(row["target_id"]),
            }
            for row, found in zip(about, scores, strict=True)
        ]
    return rows


def _types(spec: Spec) -> list[str]:
    return [part for part in spec.parts if part != "graphs"]
