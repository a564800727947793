"""Reads a table's typed columns, and says of each bad row what is wrong with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.collectors.archives.tables.grids import UNREADABLE, Grid, read_grid
from rumorgraph.collectors.archives.tables.layout import Layout, folded
from rumorgraph.collectors.archives.tables.values import TYPES, convert
from rumorgraph.errors import InputError

_SHOWN = 10  # bad rows in a message


@dataclass
class BadRow:
    path: Path
    line: int
    column: str | None
    problem: str
    cells: dict[str, str]

    def __str__(self) -> str:
        column = f", column {self.column}" if self.column else ""
        return f"{self.path}, line {self.line}{column}: {self.problem}."


@dataclass
class Read:
    rows: pa.Table  # the good ones: every column of the layout, and `line`
    bad: list[BadRow]
    counted: Counter[str]
    unused: list[str]  # headers that the layout has no column for


def read_table(
    path: Path, content: bytes, layout: Layout, options: ImportOptions | None = None
) -> Read:
    """Raises InputError where the file as a whole cannot be used."""
    options = options or ImportOptions()
    grid = read_grid(path, content, layout, options)
    found = _positions(path, grid, layout)
    names, used = list(map(folded, grid.header)), set(found.values())
    size = len(grid.lines)
    filled = np.zeros(size, bool)
    for cells in grid.columns:
        filled |= np.asarray(pc.not_equal(cells, ""))

    problems: dict[int, tuple[str | None, str]] = {}
    problems |= {row: (None, problem) for row, problem in grid.broken.items()}
    counted = Counter({"rows above the header skipped": grid.above})
    columns = {"line": pa.array(grid.lines, pa.int64())}
    for name, column in layout.columns.items():
        if name not in found:
            columns[name] = pa.nulls(size, TYPES[column.kind])
            continue
        cells = grid.columns[found[name]]
        if column.kind == "time" and names[found[name]] == "date" and "time" in names:
            used.add(clock := names.index("time"))
            cells = pc.binary_join_element_wise(cells, grid.columns[clock], " ")
        columns[name], wrong = convert(cells, column, options.dates)
        if column.lenient:
            counted[f"unreadable values of {name} left unknown"] += len(wrong)
            wrong = {}
        if column.required:
            wrong = (
                dict.fromkeys(_where(columns[name].is_null()), "it is empty. Fill it in") | wrong
            )
        for row, problem in wrong.items():
            problems.setdefault(row, (grid.header[found[name]] or name, problem))
    if layout.one_of:
        for row in _where(reduce(pc.and_, (columns[name].is_null() for name in layout.one_of))):
            problems.setdefault(row, (None, f"it needs a {' or '.join(layout.one_of)}"))
    rows = pa.table(columns)
    for row, name, problem in _contradictions(rows, layout):
        problems.setdefault(row, (grid.header[found[name]], problem))

    wrong_rows = [row for row in sorted(problems) if filled[row]]
    filled[wrong_rows] = False
    originals = [cells.take(pa.array(wrong_rows, pa.int64())).to_pylist() for cells in grid.columns]
    bad = [
        BadRow(path, grid.lines[row], *problems[row], dict(zip(grid.header, cells, strict=True)))
        for row, *cells in zip(wrong_rows, *originals, strict=True)
    ]
    unused = [name for at, name in enumerate(grid.header) if name and at not in used]
    return Read(rows.filter(filled), bad, +counted, unused)


def refusal(bad: Sequence[BadRow], remedy: str) -> InputError:
    """The error that names the bad rows."""
    lines = [str(row) for row in bad[:_SHOWN]]
    if rest := bad[_SHOWN:]:
        numbers = ", ".join(str(row.line) for row in rest[:30])
        lines.append(f"And {len(rest):,} more, in lines {numbers}{'...' if rest[30:] else ''}.")
    return InputError("\n".join([*lines, remedy]))


def _positions(path: Path, grid: Grid, layout: Layout) -> dict[str, int]:
    found = layout.match(grid.header)
    if lacking := layout.lacking(found):
        if grid.header == [UNREADABLE]:
            raise InputError(f"{path}, line {grid.lines[0]}: {grid.broken[0]}.")
        shown = ", ".join(repr(name[:40]) for name in grid.header[:30])
        remedy = ", or name a column with --map COLUMN=HEADER" if layout.from_user else ""
        raise InputError(
            f"{path} has no column {' and no '.join(lacking)}. Its header has: {shown}. "
            f"Check the file{remedy}."
        )
    names = list(map(folded, grid.header))
    for at in found.values():
        if names.count(names[at]) > 1:
            raise InputError(f"{path} has two columns called {grid.header[at]!r}. Rename one.")
    return found


def _where(mask: pa.Array) -> list[int]:
    return list(np.flatnonzero(np.asarray(mask.fill_null(False))).tolist())


def _contradictions(rows: pa.Table, layout: Layout) -> list[tuple[int, str, str]]:
    """The rows that repeat a key with another value than its first."""
    if not layout.key:
        return []
    keys = rows[layout.key].combine_chunks()
    if pc.count_distinct(keys).as_py() == len(keys) - keys.null_count:
        return []
    found = []
    for name in layout.fixed:
        values = rows[name].combine_chunks()
        first = pc.index_in(keys, pc.if_else(values.is_valid(), keys, None), skip_nulls=True)
        lines = rows["line"].take(first)
        for row in _where(pc.not_equal(values, values.take(first))):
            problem = f"line {lines[row]} has the same {layout.key} with another {name}. Keep one"
            found.append((row, name, problem))
    return found
