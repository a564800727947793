"""What an importer works with: its inputs, and the place where its rows and counts go."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import pyarrow as pa
import xxhash

from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.errors import InputError
from rumorgraph.store import Rows, Transaction

T = TypeVar("T")

BASIS = "source"  # of labels and stances that a set's own people gave
# The observation time of rows that only fill gaps, such as a lower-cased copy of a post's text.
WEAK = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Published:
    name: str
    title: str
    citation: str
    licence: str
    year: int  # its rows count as observed when this year began, so later data overrides them


class Job:
    """One import. Read through it, since what it has read is how a repeat is recognised."""

    def __init__(
        self, format: str, paths: Sequence[Path], options: ImportOptions, change: Transaction
    ) -> None:
        self.format = format
        self.paths = list(paths)
        self.options = options
        self.dataset = options.dataset or "own"
        self.observed_at: datetime | None = None  # None is now
        self.counted: Counter[str] = Counter()  # what was repaired or dropped, by reason
        self.notes: list[str] = []
        self._change = change
        self._hash = xxhash.xxh3_128(format.encode() + options.model_dump_json().encode())

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def walk(self) -> Iterator[tuple[Path, list[str], list[str]]]:
        """As os.walk over all paths, in order of name and without what macOS leaves behind."""
        for path in self.paths:
            if path.is_file():
                yield path.parent, [], [path.name]
            for folder, folders, files in os.walk(path):
                folders[:] = visible(folders)
                yield Path(folder), folders, visible(files)

    def find(self, *patterns: str) -> list[Path]:
        """The files, at any depth, whose names match in any letter case."""
        return [
            folder / name
            for folder, _, files in self.walk()
            for name in files
            if any(fnmatch(name.lower(), pattern.lower()) for pattern in patterns)
        ]

    def not_found(self, expected: str) -> InputError:
        """The error for paths that do not hold this format."""
        where = ", ".join(map(str, self.paths))
        return InputError(
            f"Found nothing to import as {self.format} in {where}: expected {expected}. "
            "Check the path and the format."
        )

    def remember(self, content: bytes | memoryview) -> None:
        """Make this part of what identifies the input."""
        self._hash.update(content)

    def read(self, path: Path | str) -> bytes:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path each is slow)
            content = file.readall()
        self._hash.update(content)
        return content

    def text(self, path: Path, encoding: str = "utf-8-sig") -> str:
        with blaming(path):
            return self.read(path).decode(encoding)

    def json(self, path: Path | str, shape: type[T]) -> T:
        """A JSON file's content, checked against a type."""
        with blaming(path):
            return msgspec.json.decode(self.read(path).removeprefix(b"\xef\xbb\xbf"), type=shape)

    def count(self, reason: str, number: int = 1) -> None:
        if number:
            self.counted[reason] += int(number)

    def add(self, table: str, rows: Rows, observed_at: datetime | None = None) -> None:
        self._change.observe(table, rows, observed_at or self.observed_at)

    def add_tables(self, tables: Mapping[str, Rows]) -> None:
        for table, rows in tables.items():
            self.add(table, rows)

    def begin(self, published: Published) -> None:
        """Say which set the rows from here on belong to."""
        self.dataset = self.options.dataset or published.name
        self.observed_at = datetime(published.year, 1, 1, tzinfo=UTC)
        about = {key: getattr(published, key) for key in ("title", "citation", "licence")}
        self.add("datasets", [about | {"dataset": self.dataset}])

    def add_stories(
        self, stories: Sequence[Mapping[str, Any]], observed_at: datetime | None = None
    ) -> None:
        """Add stories as members of the current set."""
        self.add("stories", [{"discovery": "import", **story} for story in stories], observed_at)
        self._add_to_set("members", ("story_id",), ((s["story_id"],) for s in stories))

    def add_labels(self, task: str, labels: Iterable[tuple[str, str]]) -> None:
        """Add (story, label) pairs. Two labels for one story are kept, as a conflict."""
        rows = ((story, label, task, BASIS) for story, label in labels)
        self._add_to_set("given_labels", ("story_id", "label", "task", "basis"), rows)

    def add_events(self, events: Iterable[tuple[str, str]]) -> None:
        rows = [{"story_id": story, "event": event} for story, event in events]
        self.remember(msgspec.json.encode(rows))
        self.add("events", rows)

    def add_split(self, sides: Iterable[tuple[str, str]], scheme: str = "default") -> None:
        """Add (story, side) pairs of a published split."""
        rows = ((target, side, scheme) for target, side in sides)
        self._add_to_set("published_splits", ("target_id", "split", "scheme"), rows)

    def _add_to_set(
        self, table: str, names: tuple[str, ...], rows: Iterable[tuple[str, ...]]
    ) -> None:
        if distinct := list(dict.fromkeys(rows)):
            self.remember(msgspec.json.encode(distinct))  # some come from names of folders
            columns = dict(zip(names, zip(*distinct, strict=True), strict=True))
            self.add(table, pa.table(columns | {"dataset": (self.dataset,) * len(distinct)}))


def visible(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith((".", "__MACOSX", "~$")))


def json_files(folder: Path) -> list[str]:
    """The paths of a folder's JSON files, if there is such a folder."""
    if not folder.is_dir():
        return []
    names = visible(os.listdir(folder))  # noqa: PTH208 (a Path each is slow)
    return [f"{folder}{os.sep}{name}" for name in names if name.endswith(".json")]


@contextmanager
def blaming(place: Path | str) -> Iterator[None]:
    """Turn a failure to parse into a message that names the file or line."""
    try:
        yield
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(
            f"Cannot read {place}: {str(error).rstrip('.')}. "
            "Check the format, or get a whole copy of the file."
        ) from error
