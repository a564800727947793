"""Writes each input of a build to one file, in one pass, for the shards to read their part of."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from rumorgraph.store import Database

BATCH_ROWS = 1 << 17


@dataclass
class Part:
    """One shard's rows of an input."""

    path: Path
    batches: list[int] = field(default_factory=list)
    rows: int = 0

    def read(self) -> pa.Table:
        """Mapped, not loaded."""
        file = pa.ipc.open_file(pa.memory_map(str(self.path)))
        return pa.Table.from_batches(map(file.get_batch, self.batches), file.schema)


def stage(
    db: Database, query: str, path: Path, batch_rows: int = BATCH_ROWS
) -> defaultdict[int, Part]:
    """The parts by shard. Rows without a `shard` column all belong to shard 0."""
    # The database reads on while a batch is being written.
    db.execute("SET streaming_buffer_size = '32MB'")
    found = db.sql(query)
    if "shard" not in found.columns:
        found = found.select("*, 0 AS shard")
    rows = found.to_arrow_reader(batch_rows)
    parts: defaultdict[int, Part] = defaultdict(lambda: Part(path))
    with pa.ipc.new_file(str(path), rows.schema.remove(found.columns.index("shard"))) as writer:
        for batch in rows:
            shards = np.asarray(batch["shard"])
            batch = batch.drop_columns("shard")
            if (np.diff(shards) < 0).any():
                order = np.argsort(shards, kind="stable")
                batch, shards = batch.take(order), shards[order]
            starts = np.flatnonzero(np.diff(shards, prepend=-1))
            for start, size in zip(starts, np.diff(starts, append=len(shards)), strict=True):
                part = parts[int(shards[start])]
                part.batches.append(writer.stats.num_record_batches)
                part.rows += int(size)
                writer.write_batch(batch.slice(start, size))
    return parts
