"""CSV and its like. Arrow parses the blocks that are regular, and Python's `csv` the others."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from rumorgraph.errors import InputError
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular import grid as grids
from rumorgraph.tabular.grid import Grid, Header, Record, Sheet
from rumorgraph.tabular.layout import Layout
from rumorgraph.tabular.source import MAX_ROW, Source

_SEPARATORS = ",;\t|"


class _Misquoted(InputError):
    def __init__(self, source: Source, line: int, reason: str) -> None:
        super().__init__(
            f"{source.path}, line {line}: a quoted cell does not end where it should ({reason}). "
            'Close its quote, and write a quote inside it as "".'
        )
        self.line = line
        self.ran_out = "end of data" in reason


@dataclass(frozen=True)
class _Dialect:
    source: Source
    separator: str
    quoted: bool = True

    def records(self, blocks: Iterable[bytes], first: int = 1) -> Iterator[Record]:
        texts = (io.TextIOWrapper(io.BytesIO(b), "utf-8", "surrogateescape") for b in blocks)
        reader = csv.reader(
            chain.from_iterable(texts),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = first
        try:
            for cells in reader:
                yield line, cells
                line = first + reader.line_num
        except csv.Error as error:
            raise _Misquoted(self.source, line, str(error)) from None

    def blocks(self) -> Iterator[tuple[int, bytes, bool]]:
        """Whole records: their first line, their bytes, and whether Arrow would agree on them."""
        line, held = 1, b""
        for block in self.source.blocks():
            held += block
            end, regular = len(held), self.separator != " "
            if self.quoted and b'"' in held:
                end = _outside_quotes(held)
                regular = regular and end > len(held) // 2 and self._is_regular(held[:end])
                if not regular:
                    end = self._whole_records(held, line)
            yield line, held[:end], regular
            line += held.count(b"\n", 0, end)
            held = held[end:]
            if len(held) > MAX_ROW:
                raise _Misquoted(self.source, line, f"it passes the limit of {MAX_ROW >> 20} MB")
        if held:
            deque(self.records([held], line), 0)  # raises if a quote is still open
            yield line, held, False

    def _is_regular(self, block: bytes) -> bool:
        """Every cell is either quoted from end to end, or does not start with a quote."""
        ends = re.escape(self.separator) + r"\n"
        cell = rf'"(?:[^"]|"")*"| *(?:[^ "{ends}][^{ends}]*)?'
        whole = pa.array([block], pa.binary())
        return bool(pc.match_substring_regex(whole, rf"^(?:(?:{cell})[{ends}])*$")[0].as_py())

    def _whole_records(self, block: bytes, line: int) -> int:
        """Where they end. The next block may close a quote that this one leaves open."""
        try:
            deque(self.records([block], line), 0)
        except _Misquoted as error:
            if not error.ran_out:
                raise
            return sum(map(len, islice(io.BytesIO(block), error.line - line)))
        return len(block)


def read(source: Source, layout: Layout, start: str) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    if layout.order:
        dialect = _Dialect(source, max(layout.separator, key=start[:1000].count), layout.quoted)
        header: Header | None = Header(list(layout.order))
    else:
        dialect = _Dialect(source, max(_SEPARATORS, key=lambda mark: _fit(start, mark, layout)))
        if dialect.separator == "\t" and _lacks_quoting(dialect):
            dialect = replace(dialect, quoted=False)
        header = grids.find_header(source, dialect.records(source.blocks()), layout)
    if header is None:
        raise InputError(f"{source.path} is empty. Check the path.")
    return Sheet(
        header.names,
        lambda: grids.under_header(header, _grids(dialect, header)),
        source.expected_blocks(),
        header.above,
    )


def _fit(start: str, separator: str, layout: Layout) -> tuple[int, int, bool]:
    reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
    rows = list(islice(filter(None, reader), grids.HEADER_WITHIN)) or [[]]
    header = max(rows, key=layout.score)
    if layout.bare and not layout.score(header):
        # A tab is seldom part of a cell, and a comma often is.
        return 0, sum(not layout.lacking(layout.bare[: len(r)]) for r in rows), separator != ","
    return layout.score(header), len(header), False


def _lacks_quoting(dialect: _Dialect) -> bool:
    """Many programs write tab-separated text without quoting, and then no cell holds a tab."""
    try:
        deque(dialect.blocks(), 0)
    except _Misquoted:
        lines = chain.from_iterable(map(io.BytesIO, dialect.source.blocks()))
        return len({line.count(b"\t") for line in lines if line.strip()}) == 1
    return False


def _outside_quotes(block: bytes) -> int:
    """The last end of a line that has an even number of quotes before it."""
    end, odd = len(block), block.count(b'"') % 2
    while odd:
        start = block.rfind(b"\n", 0, block.rfind(b'"', 0, end)) + 1
        end, odd = start, odd ^ block.count(b'"', start, end) % 2
    return end


def _grids(dialect: _Dialect, header: Header) -> Iterator[Grid]:
    for line, block, regular in dialect.blocks():
        if line < header.line:  # a title has another width, and may have another encoding
            block = block[sum(map(len, islice(io.BytesIO(block), header.line - line))) :]
            line = header.line
        if regular and (table := _parsed(dialect, block, len(header.names))):
            yield from _with_lines(table, line, block.count(b"\n"))
        else:
            yield from grids.from_records(
                dialect.source, header.names, dialect.records([block], line)
            )


def _parsed(dialect: _Dialect, block: bytes, width: int) -> pa.Table | None:
    """None if a row has another width, or is not UTF-8."""
    names = list(map(str, range(width)))
    if block.count(b"\n") * width > 4 * len(block):  # each empty line would become a whole row
        return None
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            arrow_csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quoted and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        )
    except pa.ArrowInvalid:
        return None


def _with_lines(table: pa.Table, first: int, count: int) -> Iterator[Grid]:
    heights = np.ones(len(table), np.int64)
    if count > len(table):
        for cells in table.columns:
            heights += pc.count_substring(cells, "\n").to_numpy()
    lines = first + np.cumsum(heights) - heights
    for batch in table.to_batches(grids.MAX_ROWS):
        yield Grid(batch.columns, lines[: len(batch)])
        lines = lines[len(batch) :]
