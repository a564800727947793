"""Work on an import's files that needs no workspace, and so can be done in shards anywhere."""

import gc
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar
from uuid import uuid4

import msgspec
import pyarrow as pa
import xxhash

from rumorgraph import resources
from rumorgraph.errors import InputError
from rumorgraph.schema import TABLES
from rumorgraph.store import Rows
from rumorgraph.store.transaction import conform

T = TypeVar("T")

# The observation time of rows that only fill gaps, such as a lower-cased copy of a post's text.
WEAK = datetime(1970, 1, 1, tzinfo=UTC)
SHARD_BYTES = 24 << 20  # of input
SHARD_MEMORY = 300 << 20
_SMALL_FILE = 1 << 16
_HELD_MEMORY = 8  # bytes for each of a file that is parsed whole


class Part(ABC):
    """Read through it, since what it has read is how a repeated import is recognised."""

    def __init__(self) -> None:
        self.counted: Counter[str] = Counter()  # what was repaired or dropped, by reason
        self._hash = xxhash.xxh3_128()

    @abstractmethod
    def add(self, table: str, rows: Rows, observed_at: datetime | None = None) -> None:
        """Add rows to one of the workspace's tables."""

    def add_tables(self, tables: Mapping[str, Rows]) -> None:
        for table, rows in tables.items():
            self.add(table, rows)

    def count(self, reason: str, number: int = 1) -> None:
        if number:
            self.counted[reason] += int(number)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def remember(self, content: bytes | memoryview) -> None:
        """Make this part of what identifies the input."""
        self._hash.update(content)

    def remember_file(self, path: Path) -> None:
        with path.open("rb", buffering=0) as file:
            while block := file.read(1 << 20):
                self._hash.update(block)

    def read(self, path: Path | str) -> bytes:
        # Sets have files by the hundred thousand, and `open` takes twice the system calls.
        file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            content = os.read(file, _SMALL_FILE)
            if len(content) == _SMALL_FILE:
                size = os.fstat(file).st_size
                resources.require(size * _HELD_MEMORY, f"Reading {path}", "check the format")
            while more := os.read(file, 1 << 26 if len(content) >= _SMALL_FILE else 256):
                content += more
        finally:
            os.close(file)
        self._hash.update(content)
        return content

    def text(self, path: Path, encoding: str = "utf-8-sig") -> str:
        with blaming(path):
            return self.read(path).decode(encoding)

    def json(self, path: Path | str, shape: type[T]) -> T:
        """A JSON file's content, checked against a type."""
        with blaming(path):
            return msgspec.json.decode(self.read(path).removeprefix(b"\xef\xbb\xbf"), type=shape)


class Shard(Part):
    """Leaves its rows in files, which the job adds in turn."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self.scratch = scratch
        self.added: list[tuple[str, Path, datetime | None]] = []

    def add(self, table: str, rows: Rows, observed_at: datetime | None = None) -> None:
        if len(rows):
            if not isinstance(rows, pa.Table):
                rows = conform(TABLES[table], rows).drop_columns("commit")
            self.added.append((table, self.hand_over(rows), observed_at))

    def hand_over(self, rows: pa.Table) -> Path:
        """A file of the rows, for `taken`."""
        path = self.scratch / f"{uuid4().hex}.arrow"
        with pa.ipc.new_stream(str(path), rows.schema) as file:
            file.write(rows)
        return path


def taken(path: Path) -> pa.Table:
    """The rows that a shard handed over."""
    with pa.OSFile(str(path)) as file:
        rows = pa.ipc.open_stream(file).read_all()
    path.unlink()
    return rows


@dataclass
class Done(Generic[T]):
    result: T
    added: list[tuple[str, Path, datetime | None]]
    counted: Counter[str]
    digest: str


def run_shard(function: Callable[[Shard, Any], T], scratch: Path, item: Any) -> Done[T]:
    shard = Shard(scratch)
    with without_gc():
        result = function(shard, item)
    return Done(result, shard.added, shard.counted, shard.digest)


def cut(
    items: Iterable[T], size: Callable[[T], int], story: Callable[[T], Hashable] = id
) -> list[list[T]]:
    """The items in runs of about a shard's bytes. Those of one story stay together."""
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(story(item), []).append(item)
    runs: list[list[T]] = []
    room = 0
    for group in groups.values():
        if room <= 0:
            runs.append([])
            room = SHARD_BYTES
        runs[-1] += group
        room -= sum(map(size, group))
    return runs


def size_of(path: Path | str) -> int:
    """0 for a file that is not there."""
    return os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202


def visible(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith((".", "__MACOSX", "~$")))


def json_files(folder: Path | str) -> list[str]:
    """The paths of a folder's JSON files, if there is such a folder."""
    try:
        names = visible(os.listdir(folder))  # noqa: PTH208 (a Path each is slow)
    except (FileNotFoundError, NotADirectoryError):
        return []
    inside = f"{folder}{os.sep}"
    return [inside + name for name in names if name.endswith(".json")]


@contextmanager
def without_gc() -> Iterator[None]:
    """Rows hold no cycles, and looking for some among millions is much of an import's time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class blaming:
    """Turns a failure to parse into a message that names the file or line."""

    def __init__(self, place: Path | str) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, ValueError | OverflowError | RecursionError | EOFError | MemoryError):
            raise InputError(
                f"Cannot read {self.place}: {str(error)[:300].rstrip('.')}. "
                "Check the format, or get a whole copy of the file."
            ) from error
