"""Writes what `torch.save` would, from NumPy arrays.

Importing torch and PyG takes longer than exporting a million nodes, and the file is only a zip of
raw arrays and one small pickle. It holds nothing that `torch.load(weights_only=True)` refuses.
"""

import pickle
import struct
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

import numpy as np

_STORAGES = {
    "float32": "FloatStorage",
    "int64": "LongStorage",
    "int32": "IntStorage",
    "int16": "ShortStorage",
    "bool": "BoolStorage",
}
_ALIGNMENT = 64  # lets `torch.load(mmap=True)` use the arrays where they lie
_HEADER = 30 + 4 + 20  # a zip entry's fixed header, the padding's header, and the zip64 field


@dataclass(frozen=True)
class Global:
    """A class or function, named so that it need not be imported."""

    module: str
    name: str


@dataclass(frozen=True)
class Streamed:
    """An array that is made while it is written, so that it is never in memory whole."""

    pieces: Iterable[np.ndarray]  # one or more
    rows: int | None = None  # if given, the pieces are flat, and fill a matrix of this many rows


def save(value: Any, path: Path) -> None:
    """`value` nests dicts, lists, tuples, texts, integers, None, Globals and arrays."""
    with path.open("wb") as file, ZipFile(file, "w") as archive:
        pickled = pickle.PROTO + b"\x02" + _pickled(value, archive) + pickle.STOP
        records = {"data.pkl": pickled, "byteorder": sys.byteorder.encode(), "version": b"3\n"}
        for name, content in records.items():
            with _record(archive, name) as record:
                record.write(content)


def _record(archive: ZipFile, name: str) -> IO[bytes]:
    entry = ZipInfo(f"archive/{name}")
    padding = -(archive.start_dir + _HEADER + len(entry.filename)) % _ALIGNMENT
    entry.extra = struct.pack("<2sH", b"FB", padding) + bytes(padding)
    return archive.open(entry, "w", force_zip64=True)


def _pickled(value: Any, archive: ZipFile) -> bytes:
    """Arrays go into the archive as they are met."""

    def marked(items: Any) -> bytes:
        return pickle.MARK + b"".join(_pickled(item, archive) for item in items)

    match value:
        case None:
            return pickle.NONE
        case bytes():  # opcodes, ready-made
            return value
        case int():
            return pickle.LONG1 + struct.pack("<Bq", 8, value)
        case str():
            return pickle.BINUNICODE + struct.pack("<I", len(value.encode())) + value.encode()
        case Global(module, name):
            return pickle.GLOBAL + f"{module}\n{name}\n".encode()
        case tuple():
            return marked(value) + pickle.TUPLE
        case list():
            return pickle.EMPTY_LIST + marked(value) + pickle.APPENDS
        case dict():
            flat = (item for pair in value.items() for item in pair)
            return pickle.EMPTY_DICT + marked(flat) + pickle.SETITEMS
        case np.ndarray():
            return _tensor(Streamed([value]), archive)
        case Streamed():
            return _tensor(value, archive)
    raise TypeError(f"cannot save a {type(value).__name__}")


def _tensor(array: Streamed, archive: ZipFile) -> bytes:
    key, length = str(len(archive.filelist)), 0
    with _record(archive, f"data/{key}") as record:
        for piece in array.pieces:
            record.write(np.ascontiguousarray(piece).reshape(-1).view(np.uint8).data)
            length += len(piece)
    shape = (array.rows, length // array.rows) if array.rows else (length, *piece.shape[1:])
    kind = Global("torch", _STORAGES[piece.dtype.name])
    storage = _pickled(("storage", kind, key, "cpu", prod(shape)), archive) + pickle.BINPERSID
    strides = tuple(max(prod(shape[axis + 1 :]), 1) for axis in range(len(shape)))
    hooks = _pickled(Global("collections", "OrderedDict"), archive)
    hooks += pickle.EMPTY_TUPLE + pickle.REDUCE
    arguments = (storage, 0, shape, strides, pickle.NEWFALSE, hooks)
    rebuild = Global("torch._utils", "_rebuild_tensor_v2")
    return _pickled(rebuild, archive) + _pickled(arguments, archive) + pickle.REDUCE
