"""Writes that a crash cannot leave half done, and the limit on what a file unpacks to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rumorgraph.errors import InputError


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of files, to disk."""
    if os.name == "nt" and path.is_dir():
        return  # Windows cannot open a folder
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which then takes the path's place. Readers never see a part of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def check_unpacked(path: Path, packed: int, unpacked: int, limit_gb: float | None = None) -> None:
    """Refuse a file of `packed` bytes that has grown to more than real data does."""
    limit = limit_gb or max(0.5, 100 * packed / 1e9)
    if unpacked > limit * 1e9:
        raise InputError(
            f"{path} unpacks to more than the limit of {limit:.3g} GB. "
            "If you trust it, unpack it yourself, or import it with a higher --max-unpacked-gb."
        )
