"""What an importer works with: its inputs, and the place where its rows and counts go."""

import gc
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
from rumorgraph.collectors.archives.tables import BadRow, Layout, read_table, refusal
from rumorgraph.collectors.archives.unpacking import gunzipped
from rumorgraph.errors import InputError
from rumorgraph.recipe import FILE_NAME
from rumorgraph.schema import TABLES
from rumorgraph.store import Rows, Transaction
from rumorgraph.urls import canonical_url, site, unwrap

T = TypeVar("T")

BASIS = "source"  # of labels and stances that a set's own people gave
# The observation time of rows that only fill gaps, such as a lower-cased copy of a post's text.
WEAK = datetime(1970, 1, 1, tzinfo=UTC)
_WORKSPACE_FOLDERS = ("store", "graphs", "cache")  # no input, though beside the user's files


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
        self.datasets: list[str] = []  # all that it has begun
        self.observed_at: datetime | None = None  # None is now
        self.counted: Counter[str] = Counter()  # what was repaired or dropped, by reason
        self.notes: list[str] = []
        self.set_aside: list[BadRow] = []
        self._change = change
        self._members: set[tuple[str, str]] = set()
        meaning = options.model_dump_json(exclude={"set_aside", "max_unpacked_gb"})
        self._hash = xxhash.xxh3_128(f"{format} {meaning}".encode())

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def stored(self, table: str) -> str:
        """SQL for a table's rows as they were before this import."""
        return f"(FROM ({self._change.before.merged(TABLES[table])}) WHERE deleted IS NOT true)"

    def walk(self) -> Iterator[tuple[Path, list[str], list[str]]]:
        """As os.walk over all paths, in order of name and without what macOS leaves behind."""
        for path in self.paths:
            if path.is_file():
                yield path.parent, [], [path.name]
                continue
            for folder, folders, files in os.walk(path, onerror=_raise):
                own = _WORKSPACE_FOLDERS if FILE_NAME in files else ()
                folders[:] = [name for name in visible(folders) if name not in own]
                yield Path(folder), folders, visible(files)

    def find(self, *patterns: str) -> list[Path]:
        """The files, at any depth, whose names match in any letter case."""
        return [
            folder / name
            for folder, _, files in self.walk()
            for name in files
            if any(fnmatch(name.lower(), pattern.lower()) for pattern in patterns)
        ]

    def files(self, *patterns: str) -> list[Path]:
        """As `find`, but a file that the user named is taken whatever it is called."""
        return list(dict.fromkeys([*filter(Path.is_file, self.paths), *self.find(*patterns)]))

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

    def table(self, path: Path, layout: Layout, dates: str | None = None) -> pa.Table:
        """A table's good rows. Bad ones stop the import, unless they are to be set aside."""
        options = self.options.model_copy(update={"dates": self.options.dates or dates})
        read = read_table(path, gunzipped(path, self.read(path), options), layout, options)
        self.reject(read.bad)
        self.counted += read.counted
        if read.unused and layout.from_user:
            self.notes.append(f"Columns of {path.name} not used: {', '.join(read.unused)}.")
        return read.rows

    def reject(self, rows: Sequence[BadRow]) -> None:
        if rows and not self.options.set_aside:
            raise refusal(
                rows,
                "Nothing was imported. Mend these rows, or import the rest with --set-aside FILE.",
            )
        self.set_aside += rows
        self.count("bad rows set aside", len(rows))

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
        self._declare({key: getattr(published, key) for key in ("title", "citation", "licence")})

    def begin_own(self) -> None:
        """As `begin`, for the user's own data."""
        self._declare({"title": self.dataset})

    def _declare(self, about: dict[str, str]) -> None:
        if self.dataset not in self.datasets:
            self.datasets.append(self.dataset)
            self.add("datasets", [about | {"dataset": self.dataset}])

    def add_stories(
        self, stories: Sequence[Mapping[str, Any]], observed_at: datetime | None = None
    ) -> None:
        """Add stories as members of the current set."""
        known = len(self._members)
        self._members.update((self.dataset, story["story_id"]) for story in stories)
        self.count("repeated stories merged", known + len(stories) - len(self._members))
        self.add("stories", [story_row(story) for story in stories], observed_at)
        self._add_to_set("members", ("story_id",), ((s["story_id"],) for s in stories))

    def add_labels(self, task: str, labels: Iterable[tuple[str, str]]) -> None:
        """Add (story, label) pairs. Two labels for one story are kept, as a conflict."""
        rows = [(story, label, task, BASIS) for story, label in labels]
        self._add_to_set("given_labels", ("story_id", "label", "task", "basis"), rows)

    def add_events(self, events: Iterable[tuple[str, str]]) -> None:
        rows = [{"story_id": story, "event": event} for story, event in events]
        self.remember(msgspec.json.encode(rows))
        self.add("events", rows)

    def add_split(self, sides: Iterable[tuple[str, str]], scheme: str = "default") -> None:
        """Add (story, side) pairs of a published split."""
        rows = ((target, side, scheme) for target, side in sides)
        self._add_to_set("published_splits", ("target_id", "split", "scheme"), rows)

    def add_edges(self, relation: str, edges: pa.Table) -> None:
        """Add edges that come without the posts behind them."""
        for name, value in (("dataset", self.dataset), ("relation", relation)):
            edges = edges.append_column(name, pa.repeat(value, len(edges)))
        self.add("given_edges", edges)

    def _add_to_set(
        self, table: str, names: tuple[str, ...], rows: Iterable[tuple[str, ...]]
    ) -> None:
        if distinct := list(dict.fromkeys(rows)):
            self.remember(msgspec.json.encode(distinct))  # some come from names of folders
            columns = dict(zip(names, zip(*distinct, strict=True), strict=True))
            self.add(table, pa.table(columns | {"dataset": (self.dataset,) * len(distinct)}))


def story_row(story: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `stories`, with what follows from its URL."""
    row = {"discovery": "import", **story}
    if url := row.get("url"):
        row["canonical_url"] = canonical_url(url)
        row["publisher"] = row.get("publisher") or site(unwrap(url))
    return row


def _raise(error: OSError) -> None:
    raise error


def visible(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith((".", "__MACOSX", "~$")))


def json_files(folder: Path) -> list[str]:
    """The paths of a folder's JSON files, if there is such a folder."""
    try:
        names = visible(os.listdir(folder))  # noqa: PTH208 (a Path each is slow)
    except FileNotFoundError:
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


@contextmanager
def blaming(place: Path | str) -> Iterator[None]:
    """Turn a failure to parse into a message that names the file or line."""
    try:
        yield
    except (ValueError, OverflowError, RecursionError, EOFError) as error:
        raise InputError(
            f"Cannot read {place}: {str(error).rstrip('.')}. "
            "Check the format, or get a whole copy of the file."
        ) from error
