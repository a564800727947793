"""map/: for every graph and node, the workspace's row that it stands for."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.exporters.source import Source
from rumorgraph.graphs import SPLITS, Batch, Block
from rumorgraph.graphs.convert import blocks


def write_maps(source: Source, folder: Path) -> np.ndarray:
    """Returns a number for each id that the export holds."""
    held = [source.authors()]
    tables = (
        (f"{part}.parquet", pa.table(keyed_rows(source, batch, part, piece, start, held)))
        for start, batch in source.numbered()
        for part, block in blocks(batch, source.spec).items()
        if not part.startswith("edges.") or source.words_of(block.piece(slice(0, 0))) is not None
        for piece in block.pieces()
    )
    # Pseudonyms do not compress, and trying takes as long as making them.
    compression = "zstd" if source.words else "none"
    write_parquet(tables, folder, compression=compression, use_dictionary=False)
    return np.concatenate(held)


def keyed_rows(
    source: Source,
    batch: Batch,
    part: str,
    piece: Block,
    start: int,
    held: list[np.ndarray] | None = None,
) -> dict[str, Any]:
    """The columns that number and identify some rows of one table, with label and split."""
    columns: dict[str, Any] = {"graph": source.numbers[piece.graph + start]}
    if part != "graphs":
        columns["node" if part.startswith("nodes.") else "edge"] = piece.position.astype(np.int32)
    columns |= source.identities(piece, held)
    if part == source.labelled:
        columns["label"] = named(batch.y[piece.span], source.classes)
        columns["label_basis"] = source.label_bases(batch.target[piece.span])
        columns["split"] = named(batch.split[piece.span], SPLITS)
    return columns


def named(codes: np.ndarray, names: Sequence[str]) -> pa.Array:
    """The name at each position, and null for -1."""
    return pa.array(list(names), pa.string()).take(pa.array(codes, mask=codes < 0))


def write_parquet(tables: Iterable[tuple[str, pa.Table]], folder: Path, **settings: Any) -> None:
    """Append each table to the file of that name."""
    with ExitStack() as stack:
        writers: dict[str, pq.ParquetWriter] = {}
        for name, rows in tables:
            if name not in writers:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                writer = pq.ParquetWriter(
                    folder / name, rows.schema, write_statistics=False, **settings
                )
                writers[name] = stack.enter_context(writer)
            if len(rows):
                writers[name].write_table(rows.cast(writers[name].schema))
