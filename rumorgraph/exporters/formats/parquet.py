"""The neutral form: a Parquet table for graphs and for each type, laid out for Hugging Face."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.exporters.formats.croissant import croissant
from rumorgraph.exporters.maps import keyed_rows, write_parquet
from rumorgraph.graphs import Batch, Block
from rumorgraph.graphs.convert import blocks
from rumorgraph.graphs.knowing import NO_TIME
from rumorgraph.schema.table import TIME

_SPLITS = ("train", "validation", "test", "unsplit")  # the last is what -1 selects
_WHOLE = "full"  # for a table that splits do not divide; `datasets` reserves "all"


class Parquet(Exporter):
    holds = EVERYTHING

    def write(self, folder: Path) -> None:
        write_parquet(self._tables(), folder / "data", compression="zstd")
        for part in self.spec.parts:
            # `datasets` fails on an empty file. A table with no rows keeps one, for its columns.
            files = sorted((folder / "data" / part).iterdir())
            empty = [path for path in files if not pq.read_metadata(path).num_rows]
            for path in empty[len(empty) == len(files) :]:
                path.unlink()
        self.notes.append(
            "`x` has the encoded features, and `raw_` columns the numbers behind them. An edge's "
            "`source` and `target` are `node` numbers in its `graph`. Before publishing, give "
            "croissant.json your licence, name and address."
        )

    def finish(self, folder: Path, manifest: dict[str, Any]) -> str:
        paths = (
            folder / "data" / part / f"{s}.parquet"
            for part in self.spec.parts
            for s in (*_SPLITS, _WHOLE)
        )
        files = [path for path in paths if path.exists() and pq.read_metadata(path).num_rows]
        described = json.dumps(croissant(folder, files, manifest), indent=1)
        (folder / "croissant.json").write_text(described, "utf-8")
        configs: dict[str, list[dict[str, str]]] = {}
        for path in files:
            entry = {"split": path.stem, "path": path.relative_to(folder).as_posix()}
            configs.setdefault(path.parent.name, []).append(entry)
        entries = (
            {"config_name": part, "default": part == self.source.labelled, "data_files": splits}
            for part, splits in configs.items()
        )
        return "---\nconfigs:\n" + "".join(f"- {json.dumps(e)}\n" for e in entries) + "---\n\n"

    def usage(self) -> str:
        return (
            "import os\n\nfrom datasets import load_dataset\n\n"
            'graphs = load_dataset(os.getcwd(), "graphs")  # any table listed below\n'
            f'nodes = load_dataset(os.getcwd(), "{self.spec.nodes[0].part}")'
        )

    def _tables(self) -> Iterator[tuple[str, pa.Table]]:
        for start, batch in self.shards():
            for part, block in blocks(batch, self.spec).items():
                for piece in block.pieces(2):
                    rows = self._rows(batch, part, piece, start)
                    if self.spec.target and part != self.source.labelled:
                        yield f"{part}/{_WHOLE}.parquet", rows
                        continue
                    side = batch.split[piece.span if self.spec.target else piece.graph]
                    for code, name in enumerate(_SPLITS):
                        yield f"{part}/{name}.parquet", rows.filter(side % len(_SPLITS) == code)

    def _rows(self, batch: Batch, part: str, block: Block, start: int) -> pa.Table:
        columns = keyed_rows(self.source, batch, part, block, start)
        for name in (name for name in ("y", "known") if name in self.source.names(part)):
            columns[name] = self.source.array(batch, part, block, name)
        if "known" in columns:
            columns["known"] = pa.array(columns["known"], mask=columns["known"] == NO_TIME).cast(
                TIME
            )
        features = {feature.name for feature in self.spec.parts[part]}
        for name in block.rows.column_names:
            if name not in ("graph", "cutoff"):
                columns[f"raw_{name}" if name in features else name] = block.rows[name]
        if width := block.x.shape[1]:
            columns["x"] = pa.LargeListArray.from_arrays(
                np.arange(len(block.x) + 1) * width, block.x.reshape(-1)
            )
        return pa.table(columns)
