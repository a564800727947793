"""manifest.json: what an export holds, what it lacks, and how it was made."""

from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import numpy as np
import pyarrow.compute as pc

from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.folder import GENERATOR
from rumorgraph.exporters.source import Source
from rumorgraph.graphs import SPLITS, GraphSet, NodeType
from rumorgraph.graphs.knowing import late_features

LAYOUT = 2  # raise it when the same GraphSet gives other files, so that exports are written again


def describe(
    graphs: GraphSet, exporter: Exporter, recipe: dict[str, Any], left_out: dict[str, int]
) -> dict[str, Any]:
    source, built = exporter.source, graphs.manifest
    rows: Counter[str] = Counter()
    for part, table in source.tables():
        rows[part] += len(table)
    y, split = source.labels()
    bases: Counter[str] = Counter()
    for batch in source.batches():
        tally = (
            source.label_bases(batch.target)
            .filter(batch.y >= 0)
            .fill_null("unknown")
            .value_counts()
        )
        bases.update({row["values"]: row["counts"] for row in tally.to_pylist()})
    options = source.options.model_dump(include={"format", "audience", "ids", "text"})
    table = {"kind": built.kind} | _without_folders(built.options) | built.split_options
    return {
        "generator": GENERATOR,
        "layout": LAYOUT,
        "name": built.name,
        "kind": built.kind,
        "form": built.spec.form,
        **options,
        "words": exporter.needs_words,
        "version": built.version,
        "as_of": built.as_of,
        "commit": built.commit,
        "recipe": recipe | {"graphs": {built.name: table}, "exports": {built.name: options}},
        "sources": [credit.model_dump() for credit in built.sources],
        "graphs": rows["graphs"],
        "nodes": sum(rows[kind.part] for kind in source.spec.nodes),
        "edges": sum(rows[kind.part] for kind in source.spec.edges),
        "rows": dict(rows),
        "task": built.task,
        "labelled": source.labelled,
        "class_names": exporter.classes,
        "label_bases": dict(sorted(bases.items())),
        "unlabelled": int((y < 0).sum()),
        "split": built.split,
        "splits": {
            side: {
                name: int(np.count_nonzero((split == i) & (y == code)))
                for code, name in enumerate(source.classes)
            }
            for i, side in enumerate(SPLITS)
        },
        "feature_names": {part: source.features(part) for part in source.spec.parts},
        "feature_groups": {
            part: [column.group for column in encoders.columns]
            for part, encoders in source.encoders.items()
        },
        "late_features": {
            kind.part: late
            for kind in source.spec.nodes
            if source.forward_only and (late := _late(source, kind))
        },
        "edge_bases": source.bases,
        "withheld": source.withheld,
        "left_out": left_out,
        "dropped": sorted(_present(source) - exporter.holds),
        "notes": exporter.notes,
        "build_notes": built.notes,
        "caches": list(exporter.caches),
    }


def _late(source: Source, kind: NodeType) -> list[str]:
    late = late_features(source.spec, kind)
    return [column.name for column in source.encoders[kind.part].columns if column.feature in late]


def _present(source: Source) -> set[str]:
    """Those of EVERYTHING that the set has."""
    y, split = source.labels()
    weights = (rows["weight"] for part, rows in source.tables() if part.startswith("edges."))
    facts = {
        "labels": (y >= 0).any(),
        "splits": (split >= 0).any(),
        "edge bases": bool(source.bases),
        "edge weights": any(pc.any(pc.not_equal(column, 1)).as_py() for column in weights),
    }
    present = {fact for fact, holds in facts.items() if holds}
    for part in source.spec.parts:
        table = part.partition(".")[0].removesuffix("s")
        present |= {f"{table} features"} if source.features(part) else set()
        present |= {f"{table} times"} if part in source.timed else set()
    return present


def _without_folders(options: dict[str, Any]) -> dict[str, Any]:
    """The folders of the maker's machine are not the reader's business."""

    def shortened(value: Any) -> Any:
        paths = (PurePosixPath(value), PureWindowsPath(value)) if isinstance(value, str) else ()
        return next((path.name for path in paths if path.is_absolute()), value)

    return {key: shortened(value) for key, value in options.items()}
