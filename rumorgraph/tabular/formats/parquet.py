"""Parquet. A row's line is its number."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.errors import InputError
from rumorgraph.tabular.cells import as_array
from rumorgraph.tabular.grid import MAX_ROWS, Grid, Sheet, check_width
from rumorgraph.tabular.source import BLOCK, Source

_STEP = 4096  # rows: few, since the file does not say how large they are once decoded


def read(source: Source) -> Sheet:
    with _opened(source) as file:
        names, rows = file.schema_arrow.names, file.metadata.num_rows
    check_width(source, len(names))
    return Sheet(names, lambda: _grids(source), rows // MAX_ROWS + 1)


def _grids(source: Source) -> Iterator[Grid]:
    first = 1
    with _opened(source) as file:
        for steps in _gathered(file.iter_batches(_STEP, use_threads=False)):
            columns = [pa.concat_arrays(parts) for parts in zip(*steps, strict=True)]
            for cells in columns:
                cells.validate(full=True)  # a damaged file can hold text that is not UTF-8
            yield Grid(columns, first + np.arange(len(columns[0])))
            first += len(columns[0])


def _gathered(batches: Iterator[pa.RecordBatch]) -> Iterator[list[list[pa.Array]]]:
    steps: list[list[pa.Array]] = []
    size = 0
    for batch in batches:
        steps.append([as_array(cells) for cells in batch.columns])
        size += sum(cells.get_total_buffer_size() for cells in steps[-1])
        if size > 2 * BLOCK or len(steps) * _STEP >= MAX_ROWS:
            yield steps
            steps, size = [], 0
    if steps:
        yield steps


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    with source.seekable() as file:
        try:
            yield pq.ParquetFile(file, buffer_size=1 << 18, pre_buffer=False)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise InputError(
                f"Cannot read {source.path} as Parquet: {str(error).strip().rstrip('.')}. "
                "Get a whole copy."
            ) from None
