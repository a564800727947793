"""Runs an exporter, and adds what every export has: map, card and manifest."""

import json
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rumorgraph.exporters import FORMATS, folder
from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.card import card, omissions
from rumorgraph.exporters.context import Context
from rumorgraph.exporters.manifest import LAYOUT, describe
from rumorgraph.exporters.maps import write_maps
from rumorgraph.exporters.options import ExportOptions
from rumorgraph.exporters.records import Records
from rumorgraph.exporters.source import Source
from rumorgraph.files import replace_file
from rumorgraph.graphs import GraphSet
from rumorgraph.resources import require
from rumorgraph.schema.ids import content_id

_SUMMARY = (
    "name", "format", "audience", "ids", "text", "graphs", "nodes", "edges", "class_names",
    "withheld", "left_out", "dropped",
)  # fmt: skip


def export(
    graphs: GraphSet, options: ExportOptions, out: Path, context: Context, records: Records
) -> dict[str, Any]:
    fingerprint = _fingerprint(graphs, options, context)
    folder.recover(out)
    if earlier := folder.earlier_export(out):
        if records.has(out, fingerprint, earlier) and folder.is_intact(out, earlier):
            return _summary(earlier, out, changed=False)
        folder.check_replaceable(out, earlier)

    kind = FORMATS.load(options.format)
    source = Source(graphs, options, context.pseudonyms, context.public_ids, words=kind.needs_words)
    exporter = kind(source)
    left_out = _select(exporter)
    what = f"The format {options.format} is made whole in memory, and {source.name}"
    require(exporter.held_bytes(), what, "use one that streams: pyg, pyg-sharded, dgl-csv, parquet")
    with folder.replacing(out) as draft:
        with ThreadPoolExecutor(1) as pool:
            held = pool.submit(write_maps, source, draft / "map")
            exporter.write(draft)
        manifest = describe(graphs, exporter, context.recipe, left_out) | context.facts
        manifest |= {"rumorgraph": version("rumorgraph")}
        text = exporter.finish(draft, manifest) + card(manifest, source, exporter.usage())
        (draft / "README.md").write_text(text, "utf-8", newline="\n")
        manifest["files"] = folder.sealed(draft)
        replace_file(draft / folder.MANIFEST, json.dumps(manifest, indent=1).encode())
        # Recorded first: after a crash, a record without an export is the lesser fault.
        records.add(out, fingerprint, manifest, held.result())
    return _summary(manifest, out, changed=True)


def _select(exporter: Exporter) -> dict[str, int]:
    """Hide the graphs that the format cannot hold, and count each under its first reason."""
    keep = np.ones(len(exporter.source), bool)
    counts = {}
    for reason, marked in exporter.left_out().items():
        if count := int((marked & keep).sum()):
            counts[reason] = count
        keep &= ~marked
    if not keep.any():
        exporter.refuse(f"it can hold none of the graphs ({'; '.join(counts)})")
    if counts:
        exporter.source.keep(keep)
    exporter.arrange()
    return counts


def _fingerprint(graphs: GraphSet, options: ExportOptions, context: Context) -> str:
    """Changes with anything that decides the files."""
    return content_id(
        "export",
        f"{version('rumorgraph')} {LAYOUT}",
        graphs.manifest.model_dump_json(),
        options.model_dump_json(exclude={"out", "graphs"}),
        json.dumps([context.recipe, context.facts]),
        context.pseudonyms.of(pa.array(["fingerprint"]))[0].as_py(),
    )


def _summary(manifest: dict[str, Any], out: Path, *, changed: bool) -> dict[str, Any]:
    return {key: manifest[key] for key in _SUMMARY} | {
        "out": str(out),
        "changed": changed,
        "files": sorted([*manifest["files"], folder.MANIFEST]),
        "notes": omissions(manifest),
    }
