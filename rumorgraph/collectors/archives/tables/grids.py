"""A file of any supported format as a grid of text, with the line of each row."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.collectors.archives.tables.layout import Layout
from rumorgraph.errors import InputError
from rumorgraph.registry import unknown_name
from rumorgraph.schema.table import TEXT

HEADER_WITHIN = 50  # rows
MAX_COLUMNS = 2000
UNREADABLE = "(unreadable)"  # the column for a line of JSON that cannot be parsed
_SEPARATORS = ",;\t|"
_BATCH = 20_000
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")

Record = tuple[int, Sequence[str]]  # a row's line and its cells


@dataclass
class Grid:
    header: list[str]
    columns: list[pa.ChunkedArray]
    lines: list[int]
    above: int = 0  # rows before the header
    broken: dict[int, str] = field(default_factory=dict)  # what is wrong with a row, by its index


def read_grid(path: Path, content: bytes, layout: Layout, options: ImportOptions) -> Grid:
    if content.startswith(b"PAR1"):
        return _parquet(path, content)
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _workbook(path, content, layout, options)
    is_utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    encoding = options.encoding or ("utf-16" if is_utf16 else "utf-8")
    try:
        # Bad bytes pass as surrogates for now, so that the message can name their column.
        text = content.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding}: {error}. Name its --encoding.") from None
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    if text[:200].count("\0") > 5:
        raise InputError(f"{path} is not a table, or it is UTF-16 and needs --encoding utf-16-le.")
    if set(path.suffixes) & set(_JSON_SUFFIXES) or re.match(r'\s*\[?\s*\{\s*"', text):
        return _json(path, text)
    return _delimited(path, text, layout)


def _delimited(path: Path, text: str, layout: Layout) -> Grid:
    csv.field_size_limit(2**31 - 1)
    if layout.order:
        records = _records(path, text, max(layout.separator, key=text[:1000].count), layout.quoted)
        return _grid(path, list(layout.order), records)

    def fit(separator: str) -> tuple[int, int]:
        reader = csv.reader(io.StringIO(text[:200_000], newline=""), delimiter=separator)
        start = list(islice(reader, HEADER_WITHIN))
        header = max(start, key=layout.score)
        return layout.score(header), len(header)

    separator = max(_SEPARATORS, key=fit)
    try:
        return _under_header(path, _records(path, text, separator, True), layout)
    except _Misquoted:
        # Many programs write tab-separated text without quoting, and then no cell holds a tab.
        widths = {line.count("\t") for line in text.split("\n") if line.strip()}
        if separator != "\t" or len(widths) > 1:
            raise
        return _under_header(path, _records(path, text, separator, False), layout)


class _Misquoted(InputError):
    pass


def _records(path: Path, text: str, separator: str, quoted: bool) -> Iterator[Record]:
    reader = csv.reader(
        io.TextIOWrapper(
            io.BytesIO(text.encode(errors="surrogateescape")), "utf-8", "surrogateescape"
        ),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Misquoted(
            f"{path}, line {line}: a quoted cell does not end where it should ({error}). "
            'Close its quote, and write a quote inside it as "".'
        ) from None


def _under_header(path: Path, records: Iterable[Record], layout: Layout) -> Grid:
    filled = (record for record in records if any(map(str.strip, record[1])))
    start = list(islice(filled, HEADER_WITHIN))
    if not start:
        raise InputError(f"{path} is empty.")
    scores = [layout.score(cells) for _, cells in start]
    if not any(scores):  # the caller shows the user the likeliest header
        wide = (cells for _, cells in start if sum(map(bool, cells)) > 1)
        return Grid(list(next(wide, start[0][1])), [], [])
    at = scores.index(max(scores))
    header = list(start[at][1])
    rows = (record for part in (start[at + 1 :], filled) for record in part if record[1] != header)
    grid = _grid(path, header, rows)
    grid.above = at
    if grid.lines and _TOTAL.fullmatch(grid.columns[0][-1].as_py()):
        grid.broken[len(grid.lines) - 1] = "it is a row of totals. Remove it"
    return grid


def _grid(path: Path, header: list[str], records: Iterable[Record]) -> Grid:
    width = len(header)
    if width > MAX_COLUMNS:
        raise InputError(f"{path} has {width:,} columns, over the limit of {MAX_COLUMNS:,}.")
    grid = Grid([cell.strip() for cell in header], [], [])
    chunks: list[list[pa.Array]] = [[] for _ in header]
    records = iter(records)
    short, spells_out_empty = {}, False
    while batch := list(islice(records, _BATCH)):
        rows = []
        for line, cells in batch:
            if len(cells) > width and any(map(str.strip, cells[width:])):
                grid.broken[len(grid.lines)] = (
                    f"it has {len(cells)} cells where {width} are expected. "
                    "Put quotes around a cell that holds the separator"
                )
            elif len(cells) < width:
                short[len(grid.lines)] = len(cells)
            elif not cells[-1]:
                spells_out_empty = True
            grid.lines.append(line)
            rows.append(cells[:width] if len(cells) > width else cells)
        for at, values in enumerate(zip_longest(header, *rows, fillvalue="")):
            try:
                chunks[at].append(pa.array(values[1:], TEXT))
            except UnicodeError:
                line = next(n for (n, _), v in zip(batch, values[1:], strict=True) if _escaped(v))
                raise _undecodable(path, line, grid.header[at] or str(at + 1)) from None
    # Some programs leave out a row's last empty cells. Elsewhere a short row has lost some.
    for row, size in short.items():
        if spells_out_empty or (size == 1 and width > 2):
            grid.broken[row] = f"it has {size} of {width} cells. Complete or remove it"
    grid.columns = [pa.chunked_array(parts, TEXT) for parts in chunks]
    return grid


def _escaped(text: str) -> re.Match[str] | None:
    return re.search("[\ud800-\udfff]", text)


def _undecodable(path: Path, line: int, column: str) -> InputError:
    return InputError(
        f"{path}, line {line}, column {column}: these bytes are not valid UTF-8. Save the file as "
        "UTF-8, or name its encoding, such as --encoding cp1252 for Excel's in Western Europe."
    )


def _workbook(path: Path, content: bytes, layout: Layout, options: ImportOptions) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as parts:
                options.check_unpacked(path, len(content), sum(p.file_size for p in parts.filelist))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if options.sheet and options.sheet not in book.sheet_names:
            raise InputError(f"{path}: {unknown_name('sheet', options.sheet, book.sheet_names)}")
        grids = {}
        for name in [options.sheet] if options.sheet else book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if rows := sheet.to_python(skip_empty_area=False):
                records = enumerate((list(map(_text, row)) for row in rows), 1)
                grids[name] = _under_header(path, records, layout)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}. Save it again.") from None
    if not grids:
        raise InputError(f"{path} is empty.")
    fitting = [name for name, grid in grids.items() if layout.score(grid.header)]
    if len(fitting) > 1:
        raise InputError(f"{path} has several such sheets: {', '.join(fitting)}. Name a --sheet.")
    return max(grids.values(), key=lambda g: (layout.score(g.header), len(g.header)))


def _json(path: Path, text: str) -> Grid:
    rows: list[tuple[int, dict[str, Any]]] = []
    broken = {}
    if bad := _escaped(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise _undecodable(path, line, str(bad.start() - text.rfind("\n", 0, bad.start())))
    if re.match(r"\s*\[", text):
        try:
            rows = list(enumerate(map(_as_object, json.loads(text)), 1))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not a JSON list of objects: {error}.") from None
    else:
        for line, source in enumerate(re.split(r"\r\n?|\n", text), 1):
            try:
                if source.strip():
                    rows.append((line, _as_object(json.loads(source))))
            except (ValueError, RecursionError) as error:
                broken[len(rows)] = f"it is not one JSON object ({error})"
                rows.append((line, {UNREADABLE: source}))
    header = list(dict.fromkeys(name for _, row in rows for name in row))
    records = ((line, [_text(row.get(name)) for name in header]) for line, row in rows)
    grid = _grid(path, header, records)
    grid.broken |= broken
    return grid


def _as_object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("a row must be in braces")
    return value


def _parquet(path: Path, content: bytes) -> Grid:
    def texts(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_nested(column.type) or pa.types.is_floating(column.type):
            return pa.chunked_array([list(map(_text, column.to_pylist()))], TEXT)
        if pa.types.is_timestamp(column.type):
            column = column.cast(pa.timestamp("us"), safe=False)  # UTC, and without its zone
        return column.cast(TEXT).fill_null("")

    try:
        table = pq.ParquetFile(pa.BufferReader(content)).read()
        columns = [texts(column) for column in table.columns]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from None
    return Grid(table.column_names, columns, list(range(1, len(table) + 1)))


def _text(value: Any) -> str:
    """A typed cell as it would stand in a CSV file."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        # A spreadsheet keeps 15 digits, so a longer number must not pass for an exact one.
        if abs(value) >= 1e15:
            return f"{value:.14E}"
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, date):
        return value.isoformat()
    return (
        json.dumps(value, ensure_ascii=False, default=str)
        if isinstance(value, bool | list | dict)
        else str(value)
    )
