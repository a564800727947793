"""What an importer works with: its inputs, and the place where its rows and counts go."""

import os
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import translate
from functools import cached_property
from pathlib import Path
from typing import TypeAlias, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import resources
from rumorgraph.collectors.archives.addresses import described
from rumorgraph.collectors.archives.aside import Aside
from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.collectors.archives.part import (
    SHARD_MEMORY,
    Part,
    Shard,
    run_shard,
    taken,
    visible,
)
from rumorgraph.errors import InputError
from rumorgraph.progress import track
from rumorgraph.schema import TABLES
from rumorgraph.schema.table import TEXT
from rumorgraph.store import Rows, Transaction
from rumorgraph.store.sql import Database, database, scalar
from rumorgraph.store.transaction import conform
from rumorgraph.tabular import BadRow, Layout, read_batches, refusal

T = TypeVar("T")
U = TypeVar("U")
Pairs: TypeAlias = Iterable[tuple[str, str]] | pa.Table

BASIS = "source"  # of labels and stances that a set's own people gave
_WORKSPACE_FOLDERS = ("store", "graphs", "cache")  # no input, though beside the user's files
_BATCH = 245_760  # rows of a query
_WORTH_A_THREAD = 5000  # rows


@dataclass(frozen=True)
class Published:
    name: str
    title: str
    citation: str
    licence: str
    year: int  # its rows count as observed when this year began, so later data overrides them


class Job(Part):
    """One import."""

    def __init__(
        self, format: str, paths: Sequence[Path], options: ImportOptions, change: Transaction
    ) -> None:
        super().__init__()
        self.format = format
        self.paths = list(paths)
        self.options = options
        self.dataset = options.dataset or "own"
        self.datasets: list[str] = []  # all that it has begun
        self.observed_at: datetime | None = None  # None is now
        self.notes: list[str] = []
        self.scratch = change.scratch
        self.aside = Aside(self.scratch)
        self._change = change
        self._tallies: dict[str, str] = {}  # the table of hashes for each reason
        self._writer = ThreadPoolExecutor(1)
        self._under_way = ExitStack()  # so that a failure leaves no worker or open file
        self._writing: Future[None] | None = None
        meaning = options.model_dump_json(exclude={"set_aside", "max_unpacked_gb"})
        self.remember(f"{format} {meaning}".encode())

    @cached_property
    def db(self) -> Database:
        """For work on more rows than fit in memory. A query's rows come in any order."""
        db = database()
        db.execute(f"SET memory_limit = '{(resources.memory() - resources.RESERVED) * 2 // 5}B'")
        db.execute("SET preserve_insertion_order = false")
        return db

    def finish(self) -> None:
        self._wait()
        for reason, table in self._tallies.items():
            self.count(
                reason, scalar(self.db, f"SELECT count(*) - count(DISTINCT key) FROM {table}")
            )

    def close(self) -> None:
        self._under_way.close()
        self._writer.shutdown()
        if "db" in vars(self):
            self.db.close()
        pa.default_memory_pool().release_unused()

    def _close_at_end(self, steps: Iterator[object]) -> None:
        if isinstance(steps, Generator):
            self._under_way.callback(steps.close)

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
                is_workspace = "store" in folders and Path(folder, "store", "tables").is_dir()
                own = _WORKSPACE_FOLDERS if is_workspace else ()
                folders[:] = [name for name in visible(folders) if name not in own]
                yield Path(folder), folders, visible(files)

    def find(self, *patterns: str) -> list[Path]:
        """The files, at any depth, whose names match in any letter case."""
        matches = re.compile("|".join(map(translate, patterns)), re.IGNORECASE).match
        return [
            folder / name for folder, _, files in self.walk() for name in filter(matches, files)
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

    def in_shards(
        self, function: Callable[[Shard, U], T], items: Iterable[U], description: str
    ) -> Iterator[T]:
        """Call a function on each item, in other processes or on the cluster, and add its rows.

        The results come in order. Paths among the items must be absolute.
        """
        self._wait()  # no thread may be at work during a fork
        calls = ((function, self.scratch, item) for item in items)
        shards = resources.run_shards(run_shard, calls, processes=True, each=SHARD_MEMORY)
        self._close_at_end(shards)
        for done in track(shards, description, len(items) if isinstance(items, Sized) else None):
            self.remember(done.digest.encode())
            self.counted.update(done.counted)
            for table, path, observed_at in done.added:
                self.add(table, taken(path), observed_at)
            yield done.result

    def add_shards(
        self, function: Callable[[Shard, U], None], items: Iterable[U], description: str
    ) -> None:
        """As `in_shards`, for a function that only adds rows."""
        deque(self.in_shards(function, items, description), 0)

    def batches(self, path: Path, layout: Layout, dates: str | None = None) -> Iterator[pa.Table]:
        """A table's good rows. Bad ones stop the import, unless they are to be set aside."""
        reads = read_batches(path, layout, self.options.reading(dates))
        self._close_at_end(reads)
        for read in reads:
            self.reject(read.bad)
            self.counted.update(read.counted)
            yield read.rows
        self.remember_file(path)
        if read.unused and layout.from_user:
            self.notes.append(f"Columns of {path.name} not used: {', '.join(read.unused)}.")

    def table(self, path: Path, layout: Layout, dates: str | None = None) -> pa.Table:
        """As `batches`, but whole."""
        return pa.concat_tables(self.batches(path, layout, dates))

    def reject(self, rows: Sequence[BadRow]) -> None:
        if rows and not self.options.set_aside:
            raise refusal(
                rows,
                "Nothing was imported. Mend these rows, or import the rest with --set-aside FILE.",
            )
        self.aside.add(rows)
        self.count("bad rows set aside", len(rows))

    def count_repeats(self, reason: str, keys: pa.Table) -> None:
        """Count the rows that equal an earlier one, also of an earlier call with this reason."""
        table = self._tallies.setdefault(reason, f"tally_{len(self._tallies)}")
        self.db.execute(f"CREATE TABLE IF NOT EXISTS {table} (key UBIGINT)")
        self.insert(table, f"hash({', '.join(keys.column_names)})", keys)

    def insert(self, table: str, columns: str, rows: pa.Table) -> None:
        """Put a select list over the rows into a table of `db`."""
        self.db.register("batch", rows)
        self.db.execute(f"INSERT INTO {table} SELECT {columns} FROM batch")
        self.db.unregister("batch")

    def add(self, table: str, rows: Rows, observed_at: datetime | None = None) -> None:
        self._wait()
        observation = table, rows, observed_at or self.observed_at
        if isinstance(rows, pa.Table) and len(rows) >= _WORTH_A_THREAD:
            self._writing = self._writer.submit(self._change.observe, *observation)
        else:
            self._change.observe(*observation)

    def has_added(self, *tables: str) -> bool:
        self._wait()
        return any(table in self._change.observed for table in tables)

    def _wait(self) -> None:
        """One batch is written while the next is made."""
        if self._writing:
            self._writing.result()

    def add_query(self, table: str, query: str, parameters: object = None) -> None:
        """Add the rows of a query on `db`."""
        with closing(self.db.sql(query, params=parameters).to_arrow_reader(_BATCH)) as batches:
            for batch in batches:
                self.add(table, pa.table(batch))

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

    def add_stories(self, stories: Rows, observed_at: datetime | None = None) -> None:
        """Add stories as members of the current set, with what follows from their URLs."""
        rows = conform(TABLES["stories"], stories).drop_columns("commit")
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        about = described(pc.if_else(rows["canonical_url"].is_null(), rows["url"], None))
        for name in ("canonical_url", "publisher"):
            columns[name] = pc.coalesce(rows[name], about[name])
        columns["discovery"] = rows["discovery"].fill_null("import")
        self.add("stories", pa.table(columns), observed_at)
        members = with_constants(rows.select(["story_id"]), dataset=self.dataset)
        self.count_repeats("repeated stories merged", members)
        self.add("members", _distinct(members))

    def add_labels(self, task: str, labels: Pairs) -> None:
        """Add (story, label) pairs. Two labels for one story are kept, as a conflict."""
        names = "story_id", "label"
        self._add_pairs("given_labels", names, labels, dataset=self.dataset, task=task, basis=BASIS)

    def add_events(self, events: Pairs) -> None:
        self._add_pairs("events", ("story_id", "event"), events)

    def add_split(self, sides: Pairs, scheme: str = "default") -> None:
        """Add (story, side) pairs of a published split."""
        names = "target_id", "split"
        self._add_pairs("published_splits", names, sides, dataset=self.dataset, scheme=scheme)

    def add_edges(self, relation: str, edges: pa.Table) -> None:
        """Add edges that come without the posts behind them."""
        self.add("given_edges", with_constants(edges, dataset=self.dataset, relation=relation))

    def _add_pairs(
        self, table: str, names: tuple[str, str], pairs: Pairs, **constants: str
    ) -> None:
        if not isinstance(pairs, pa.Table):
            listed = list(pairs)
            self.remember(msgspec.json.encode([listed, constants]))  # some are names of folders
            pairs = pa.table([pa.array([p[at] for p in listed], TEXT) for at in (0, 1)], names)
        rows = _distinct(pairs.rename_columns(list(names)).drop_null())
        self.add(table, with_constants(rows, **constants))


def with_constants(rows: pa.Table, **constants: object) -> pa.Table:
    for name, value in constants.items():
        rows = rows.append_column(name, pa.repeat(value, len(rows)))
    return rows


def _distinct(rows: pa.Table) -> pa.Table:
    return rows.group_by(rows.column_names, use_threads=False).aggregate([])


def _raise(error: OSError) -> None:
    raise error
