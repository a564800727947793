"""Sparse matrices as SciPy saves them, read some rows at a time: UPFD's take gigabytes."""

import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy

from rumorgraph import resources
from rumorgraph.errors import InputError

MAX_COLUMNS = 100_000
_CELLS = 2_000_000  # made dense at once


class _Array:
    """A member of the file, read from its start onwards."""

    def __init__(self, members: ZipFile, name: str) -> None:
        self.file = members.open(f"{name}.npy")
        npy.read_magic(self.file)
        self.dtype = npy.read_array_header_1_0(self.file)[2]
        if self.dtype.itemsize > 16:
            raise ValueError(f"its {name} is not of numbers")

    def take(self, count: int) -> np.ndarray:
        return np.frombuffer(self.file.read(count * self.dtype.itemsize), self.dtype, count)


def dense_rows(path: Path, size: int) -> Iterator[np.ndarray]:
    """The matrix must have `size` rows."""
    try:
        with ZipFile(path) as members:
            is_by_row = _Array(members, "format").take(1)[0] in (b"csr", "csr")
            yield from _rows(members if is_by_row else _by_row(path, members, size), size)
    except (ValueError, TypeError, LookupError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError(
            f"Cannot read {path} as a SciPy sparse matrix: {error}. Use the set's own file."
        ) from None


def _by_row(path: Path, members: ZipFile, size: int) -> ZipFile:
    """A matrix in another of SciPy's formats can only be turned as a whole."""
    from scipy import sparse

    _width(members, size)
    unpacked = sum(member.file_size for member in members.filelist)
    resources.require(3 * unpacked, f"Reading {path}", "save it as a CSR matrix")
    matrix = sparse.load_npz(path)
    if matrix.format in ("csc", "bsr"):
        matrix.check_format()  # SciPy trusts the indices, and would write outside its memory
    sparse.save_npz(turned := BytesIO(), matrix.tocsr(), compressed=False)
    return ZipFile(turned)


def _width(members: ZipFile, size: int) -> int:
    height, width = map(int, _Array(members, "shape").take(2))
    if height != size or not 0 < width <= MAX_COLUMNS:
        raise ValueError(
            f"it has {height:,} rows of {width:,} columns, where {size:,} rows of at most "
            f"{MAX_COLUMNS:,} are needed"
        )
    return width


def _rows(members: ZipFile, size: int) -> Iterator[np.ndarray]:
    width = _width(members, size)
    lengths: np.ndarray = np.diff(_Array(members, "indptr").take(size + 1).astype(np.int64))
    if ((lengths < 0) | (lengths > width)).any():
        raise ValueError("a row has more values than columns")
    columns, values = _Array(members, "indices"), _Array(members, "data")
    step = _CELLS // width
    for start in range(0, size, step):
        some = lengths[start : start + step]
        rows = np.repeat(np.arange(len(some)), some)
        cells = np.ravel_multi_index((rows, columns.take(len(rows))), (len(some), width))
        dense = np.bincount(cells, values.take(len(rows)), len(some) * width)
        yield dense.astype(np.float64, copy=False).reshape(-1, width)
