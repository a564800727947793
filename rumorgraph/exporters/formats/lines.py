"""Makes the lines of text files a column at a time, with no Python object for a line."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.large_string()
COST = 4  # of a value as text, for `Block.pieces`


class Sink(Protocol):
    def write(self, content: Any, /) -> int: ...


def text(values: Any) -> Any:
    """A text, or a column of anything, as Arrow text. Floats read back exactly, and as floats."""
    if isinstance(values, str):
        return pa.scalar(values, _TEXT)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    column = pa.array(values).cast(_TEXT)
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        whole = pa.array((values == np.floor(values)) & (np.abs(values) < 1e9))
        return joined(column, pc.if_else(whole, text(".0"), text("")))
    return column


def joined(*pieces: Any) -> pa.Array:
    """The pieces side by side: texts and columns. A null makes its line null."""
    return pc.binary_join_element_wise(*map(text, pieces), text(""))


def optional(*pieces: Any) -> pa.Array:
    """As `joined`, but empty where a piece is null."""
    return joined(*pieces).fill_null("")


def vectors(matrix: np.ndarray, separator: str) -> pa.Array:
    """Each row's numbers as one text."""
    offsets = np.arange(len(matrix) + 1) * matrix.shape[1]
    return listed(text(matrix.reshape(-1)), offsets, separator)


def sparse_vectors(matrix: Any) -> pa.Array:
    """Each row of a SciPy CSR matrix as "column:value column:value"."""
    return listed(joined(matrix.indices, ":", matrix.data), matrix.indptr, " ")


def listed(items: pa.Array, offsets: np.ndarray, separator: str) -> pa.Array:
    lists = pa.LargeListArray.from_arrays(offsets.astype(np.int64), items)
    return pc.binary_join(lists, text(separator))


def mapped(column: pa.Array, function: Callable[[str], str]) -> pa.Array:
    """Calls the function once for each distinct value. Null stays null."""
    coded = column.dictionary_encode()
    return pa.array(map(function, coded.dictionary.to_pylist()), _TEXT).take(coded.indices)


def write(file: Sink, lines: pa.Array) -> None:
    """Each line has to bring its own end."""
    if len(lines):
        offsets = np.frombuffer(lines.buffers()[1], np.int64)[lines.offset :]
        file.write(memoryview(lines.buffers()[2])[offsets[0] : offsets[len(lines)]])


class Stream:
    """Lines that are made many at a time, and written a graph at a time."""

    def __init__(self, chunks: Iterator[pa.Array]) -> None:
        self._chunks = chunks
        self._rest = pa.array([], _TEXT)

    def write(self, file: Sink, count: int) -> None:
        while count:
            if not len(self._rest):
                self._rest = next(self._chunks)
            lines, self._rest = self._rest[:count], self._rest[count:]
            write(file, lines)
            count -= len(lines)
