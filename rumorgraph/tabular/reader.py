"""Reads a table's typed columns in batches, and says of each bad row what is wrong with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.errors import InputError
from rumorgraph.progress import track
from rumorgraph.tabular.cells import Cells, as_text
from rumorgraph.tabular.formats import open_sheet
from rumorgraph.tabular.grid import Grid
from rumorgraph.tabular.keys import NO_CLASHES, Keys
from rumorgraph.tabular.layout import Layout, folded
from rumorgraph.tabular.source import Reading, Source
from rumorgraph.tabular.values import TYPES, Converter

_SHOWN = 10  # bad rows in a message

_Problems = dict[int, tuple[str | None, str]]  # by row: the column's header, and what is wrong


@dataclass(slots=True)
class BadRow:
    path: Path
    line: int
    column: str | None
    problem: str
    cells: dict[str, str] = field(default_factory=dict)  # only for a reading that sets rows aside

    def __str__(self) -> str:
        column = f", column {self.column}" if self.column else ""
        return f"{self.path}, line {self.line}{column}: {self.problem}."


@dataclass
class Read:
    rows: pa.Table  # the good ones: every column of the layout, and `line`
    bad: list[BadRow]
    counted: Counter[str]
    found: list[str]  # the layout's columns that the file has
    unused: list[str]  # headers that the layout has no column for
    is_last: bool = True


def read_table(path: Path, layout: Layout, reading: Reading | None = None) -> Read:
    """As `read_batches`, for a table that the caller needs whole."""
    parts = list(read_batches(path, layout, reading))
    counted = sum((part.counted for part in parts), Counter[str]())
    rows = pa.concat_tables(part.rows for part in parts)
    return Read(
        rows, [row for part in parts for row in part.bad], counted, parts[0].found, parts[0].unused
    )


def read_batches(path: Path, layout: Layout, reading: Reading | None = None) -> Iterator[Read]:
    """At least one batch. Raises InputError where the file as a whole cannot be used.

    Unless the reading sets rows aside, it ends with the first batch that has bad ones. The
    caller must then discard the earlier batches, which may hold the same rows as good ones.
    """
    reader = _Reader(Source(path, reading or Reading()), layout)
    sets_aside = reader.source.reading.sets_aside
    clashes = NO_CLASHES
    if layout.key:
        # Rows that contradict each other show only at the end, and only then is it read twice.
        with closing(Keys(layout)) as keys:
            for read in reader.batches(clashes, keys):
                if read.is_last or (read.bad and not sets_aside):
                    clashes = keys.clashes()
                    break
                if not sets_aside:
                    yield read
        if not len(clashes) and (not sets_aside or reader.count == 1):
            yield read
            return
    for read in reader.batches(clashes):
        if sets_aside or read.bad or not len(clashes):
            yield read
        if read.bad and not sets_aside:
            return


def refusal(bad: Sequence[BadRow], remedy: str) -> InputError:
    """The error that names the bad rows."""
    lines = [str(row) for row in bad[:_SHOWN]]
    if rest := bad[_SHOWN:]:
        numbers = ", ".join(str(row.line) for row in rest[:30])
        more = "..." if rest[30:] else "."
        lines.append(f"And at least {len(rest):,} more, in lines {numbers}{more}")
    return InputError("\n".join([*lines, remedy]))


class _Reader:
    def __init__(self, source: Source, layout: Layout) -> None:
        self.source = source
        self.layout = layout
        self.sheet = open_sheet(source, layout)
        self.header = self.sheet.header
        self.count = 0  # of batches so far
        names = list(map(folded, self.header))
        self.found = self._positions(names)
        self.clocks = {  # columns of dates whose time of day is in another
            name: names.index("time")
            for name, at in self.found.items()
            if layout.columns[name].kind == "time" and names[at] == "date" and "time" in names
        }
        used = {*self.found.values(), *self.clocks.values()}
        self.unused = [name for at, name in enumerate(self.header) if name and at not in used]
        self.converters = {
            name: Converter(layout.columns[name], source.reading.dates, partial(self._whole, name))
            for name in self.found
        }

    def batches(self, clashes: pa.Table, keys: Keys | None = None) -> Iterator[Read]:
        grids = iter(self.sheet.grids())
        if self.sheet.expected != 1:
            grids = iter(track(grids, f"Reading {self.source.path.name}", self.sheet.expected))
        empty = Grid([pa.array([], pa.string()) for _ in self.header], np.zeros(0, np.int64))
        grid: Grid | None = next(grids, empty)
        self.count = 0
        while grid:
            read = self._read(grid, clashes, keys)
            if not self.count and self.sheet.above:
                read.counted["rows above the header skipped"] = self.sheet.above
            self.count += 1
            grid = next(grids, None)
            read.is_last = grid is None
            yield read

    def _read(self, grid: Grid, clashes: pa.Table, keys: Keys | None) -> Read:
        problems = self._misshapen(grid)
        counted = Counter[str]()
        rows = self._typed(grid, problems, counted)
        if keys:
            keys.add(rows)
        for clash in _among(clashes, grid).to_pylist():
            name, key = self.layout.fixed[clash["column"]], self.layout.key
            problem = f"line {clash['first']} has the same {key} with another {name}. Keep one"
            row = int(grid.lines.searchsorted(clash["line"]))
            problems.setdefault(row, (self.header[self.found[name]], problem))

        good = grid.filled()
        wrong = [row for row in sorted(problems) if good[row]]
        good[wrong] = False
        bad = [BadRow(self.source.path, int(grid.lines[row]), *problems[row]) for row in wrong]
        if bad and self.source.reading.sets_aside:
            originals = [as_text(cells).take(wrong).to_pylist() for cells in grid.columns]
            for bad_row, *cells in zip(bad, *originals, strict=True):
                bad_row.cells = dict(zip(self.header, cells, strict=True))
        return Read(
            rows if good.all() else rows.filter(good), bad, +counted, list(self.found), self.unused
        )

    def _typed(self, grid: Grid, problems: _Problems, counted: Counter[str]) -> pa.Table:
        layout, columns = self.layout, {"line": pa.array(grid.lines)}
        for name, column in layout.columns.items():
            if name not in self.found:
                columns[name] = pa.nulls(len(grid.lines), TYPES[column.kind])
                continue
            columns[name], wrong = self.converters[name].convert(self._cells(name, grid))
            if column.lenient:
                counted[f"unreadable values of {name} left unknown"] += len(wrong)
                wrong = {}
            if column.required:
                empty = _where(columns[name].is_null())
                wrong = dict.fromkeys(empty, "it is empty. Fill it in") | wrong
            for row, problem in wrong.items():
                problems.setdefault(row, (self.header[self.found[name]] or name, problem))
        if layout.one_of:
            for row in _where(reduce(pc.and_, (columns[name].is_null() for name in layout.one_of))):
                problems.setdefault(row, (None, f"it needs a {' or '.join(layout.one_of)}"))
        return pa.table(columns)

    def _misshapen(self, grid: Grid) -> _Problems:
        broken, width = dict(grid.broken), len(self.header)
        # Some programs leave out a row's last empty cells. Elsewhere a short row has lost some.
        for line, size in grid.short.items():
            if (size == 1 and width > 2) or self._spells_out_empty:
                broken.setdefault(line, f"it has {size} of {width} cells. Complete or remove it")
        rows = np.flatnonzero(np.isin(grid.lines, list(broken))).tolist()
        return {row: (None, broken[grid.lines[row]]) for row in rows}

    @cached_property
    def _spells_out_empty(self) -> bool:
        for grid in self.sheet.grids():
            is_empty = np.asarray(pc.equal(pc.ascii_ltrim(grid.columns[-1], " "), ""))
            if (is_empty & ~np.isin(grid.lines, [*grid.short, *grid.broken])).any():
                return True
        return False

    def _cells(self, name: str, grid: Grid) -> Cells:
        cells = grid.columns[self.found[name]]
        if name not in self.clocks:
            return cells
        clock = grid.columns[self.clocks[name]]
        return pc.binary_join_element_wise(as_text(cells), as_text(clock), " ")

    def _whole(self, name: str) -> Iterator[Cells]:
        return (self._cells(name, grid) for grid in self.sheet.grids())

    def _positions(self, names: list[str]) -> dict[str, int]:
        path, found = self.source.path, self.layout.match(self.header)
        if lacking := self.layout.lacking(found):
            shown = ", ".join(repr(name[:40]) for name in self.header[:30])
            remedy = ", or name a column with --map COLUMN=HEADER" if self.layout.from_user else ""
            raise InputError(
                f"{path} has no column {' and no '.join(lacking)}. Its header has: {shown}. "
                f"Check the file{remedy}."
            )
        for at in found.values():
            if names.count(names[at]) > 1:
                raise InputError(f"{path} has two columns called {self.header[at]!r}. Rename one.")
        return found


def _among(clashes: pa.Table, grid: Grid) -> pa.Table:
    if not len(clashes):
        return clashes
    start, end = np.searchsorted(clashes["line"], [grid.lines[0], grid.lines[-1] + 1])
    return clashes[start:end]


def _where(mask: pa.Array) -> list[int]:
    return list(pc.indices_nonzero(mask).to_pylist())
