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
from typing import Any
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
    """An array whose rows are made while it is written, so that it is never in memory whole."""

    shape: tuple[int, ...]
    dtype: np.dtype
    pieces: Iterable[np.ndarray]


def save(value: Any, path: Path) -> None:
    """`value` nests dicts, lists, tuples, texts, integers, None, Globals and arrays."""
    arrays: list[Streamed] = []
    pickled = pickle.PROTO + b"\x02" + _pickled(value, arrays) + pickle.STOP
    records: dict[str, Any] = {"data.pkl": [pickled], "byteorder": [sys.byteorder.encode()]}
    records |= {f"data/{key}": map(_bytes, array.pieces) for key, array in enumerate(arrays)}
    records["version"] = [b"3\n"]
    with path.open("wb") as file, ZipFile(file, "w") as archive:
        for name, pieces in records.items():
            entry = ZipInfo(f"archive/{name}")
            padding = -(file.tell() + _HEADER + len(entry.filename)) % _ALIGNMENT
            entry.extra = struct.pack("<2sH", b"FB", padding) + bytes(padding)
            with archive.open(entry, "w", force_zip64=True) as record:
                record.writelines(pieces)


def _bytes(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _pickled(value: Any, arrays: list[Streamed]) -> bytes:
    def marked(items: Any) -> bytes:
        return pickle.MARK + b"".join(_pickled(item, arrays) for item in items)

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
            return _tensor(Streamed(value.shape, value.dtype, [value]), arrays)
        case Streamed():
            return _tensor(value, arrays)
    raise TypeError(f"cannot save a {type(value).__name__}")


def _tensor(array: Streamed, arrays: list[Streamed]) -> bytes:
    kind = Global("torch", _STORAGES[array.dtype.name])
    storage = _pickled(("storage", kind, str(len(arrays)), "cpu", prod(array.shape)), arrays)
    arrays.append(array)
    strides = tuple(max(prod(array.shape[axis + 1 :]), 1) for axis in range(len(array.shape)))
    hooks = _pickled(Global("collections", "OrderedDict"), []) + pickle.EMPTY_TUPLE + pickle.REDUCE
    arguments = (storage + pickle.BINPERSID, 0, array.shape, strides, pickle.NEWFALSE, hooks)
    rebuild = Global("torch._utils", "_rebuild_tensor_v2")
    return _pickled(rebuild, []) + _pickled(arguments, []) + pickle.REDUCE
