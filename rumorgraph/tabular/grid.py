"""What every format is read into: a header, and batches of cells with the line of each row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rumorgraph.errors import InputError
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular.cells import Cells, as_text
from rumorgraph.tabular.layout import Layout
from rumorgraph.tabular.source import ESCAPED, Source

HEADER_WITHIN = 50  # rows
MAX_COLUMNS = 2000
MAX_ROWS = 245_760  # of a batch: two of the store's row groups
_LOOSE_CELLS = 500_000  # held as Python objects at once
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)

Record = tuple[int, Sequence[str]]  # a row's line and its cells


@dataclass
class Grid:
    columns: list[Cells]
    lines: NDArray[np.int64]
    broken: dict[int, str] = field(default_factory=dict)  # what is wrong with a row, by its line
    short: dict[int, int] = field(default_factory=dict)  # how many cells a line has, if too few

    def filled(self) -> NDArray[np.bool_]:
        """Which rows hold more than white space."""
        filled = np.isin(self.lines, list(self.broken))
        for cells in self.columns:
            if filled.all():
                break
            texts = as_text(cells)
            filled |= ~np.asarray(pc.or_(pc.equal(texts, ""), pc.utf8_is_space(texts)))
        return filled


@dataclass
class Sheet:
    header: list[str]
    grids: Callable[[], Iterable[Grid]]  # reads the file anew each time
    expected: int | None  # about how many grids
    above: int = 0  # rows before the header


@dataclass
class Header:
    names: list[str]
    line: int = 0  # where it starts; 0 if the file has none
    above: int = 0


def find_header(source: Source, records: Iterable[Record], layout: Layout) -> Header | None:
    """The likeliest of the first rows, even if it does not fit. None if there are no rows."""
    start = list(islice((r for r in records if any(map(str.strip, r[1]))), HEADER_WITHIN))
    if not start:
        return None
    check_width(source, max(len(cells) for _, cells in start))
    scores = [layout.score(cells) for _, cells in start]
    if any(scores):
        at = scores.index(max(scores))
    elif layout.bare:
        width = max(len(cells) for _, cells in start)
        return Header([*layout.bare, *[""] * width][:width])
    else:
        at = next((at for at, (_, cells) in enumerate(start) if sum(map(bool, cells)) > 1), 0)
    line, cells = start[at]
    for number, cell in enumerate(cells, 1):
        if ESCAPED.search(cell):
            raise source.undecodable(line, str(number))
    return Header([cell.strip() for cell in cells], line, at)


def check_width(source: Source, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(
            f"{source.path} has over {MAX_COLUMNS:,} columns, which is the limit. "
            "Save it with only those to be read."
        )


def rows_at_once(width: int) -> int:
    return min(_LOOSE_CELLS // max(width, 1), MAX_ROWS)


def from_records(source: Source, header: list[str], records: Iterable[Record]) -> Iterator[Grid]:
    width = len(header)
    records = (record for record in records if any(map(str.strip, record[1])))
    while batch := list(islice(records, rows_at_once(width))):
        grid = Grid([], np.array([line for line, _ in batch]))
        for line, cells in batch:
            if len(cells) < width:
                grid.short[line] = len(cells)
            elif len(cells) > width and any(map(str.strip, cells[width:])):
                grid.broken[line] = (
                    f"it has {len(cells)} cells where {width} are expected. "
                    "Put quotes around a cell that holds the separator"
                )
        columns = zip_longest(header, *(cells for _, cells in batch), fillvalue="")
        for number, (name, *values) in enumerate(islice(columns, width), 1):
            try:
                grid.columns.append(pa.array(values, TEXT))
            except UnicodeError:
                row = next(row for row, value in enumerate(values) if ESCAPED.search(value))
                raise source.undecodable(grid.lines[row], name or str(number)) from None
        yield grid


def under_header(header: Header, grids: Iterable[Grid]) -> Iterator[Grid]:
    """Grids of text without empty rows and headers, and with a last row of totals marked."""
    last = None
    for grid in grids:
        kept = grid.filled() & (grid.lines > header.line) & ~_is_header(header, grid)
        if not kept.all():
            columns = [as_text(cells).filter(kept) for cells in grid.columns]
            grid = Grid(columns, grid.lines[kept], grid.broken, grid.short)
        if kept.any():
            if last:
                yield last
            last = grid
    if last:
        if header.line and _TOTAL.fullmatch(as_text(last.columns[0])[-1].as_py().strip()):
            last.broken[last.lines[-1]] = "it is a row of totals. Remove it"
        yield last


def _is_header(header: Header, grid: Grid) -> NDArray[np.bool_]:
    same = np.full(len(grid.lines), bool(header.line))
    for name, cells in zip(header.names, grid.columns, strict=True):
        if same.any():
            same &= np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), name))
    return same
