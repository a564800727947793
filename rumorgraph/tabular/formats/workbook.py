"""Workbooks: xlsx, xls and ods. A sheet is held whole, as the rectangle around its cells."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from rumorgraph import resources
from rumorgraph.errors import InputError
from rumorgraph.registry import unknown_name
from rumorgraph.tabular import grid as grids
from rumorgraph.tabular.cells import spelt
from rumorgraph.tabular.grid import Header, Record, Sheet
from rumorgraph.tabular.layout import Layout
from rumorgraph.tabular.source import Source

_CELL_MEMORY = 40  # bytes, also for an empty one
# A cell of an xlsx file that has content, and not just a style.
_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>/]{0,200}>""")
_DAMAGED = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError,
    OverflowError, OSError,
)  # fmt: skip


def read(source: Source, layout: Layout) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    path, wanted = source.path, source.reading.sheet
    found: list[tuple[int, str, Header]] = []
    try:
        with source.seekable() as file:
            if source.start.startswith(b"PK"):
                _check_size(source, file)
            file.seek(0)
            book = CalamineWorkbook.from_filelike(file)
        if wanted and wanted not in book.sheet_names:
            raise InputError(f"{path}: {unknown_name('sheet', wanted, book.sheet_names)}")
        for name in [wanted] if wanted else book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if header := grids.find_header(source, _records(sheet), layout):
                found.append((layout.score(header.names), name, header))
                if found[-1][0]:
                    chosen = sheet
    except (CalamineError, *_DAMAGED) as error:
        raise InputError(f"Cannot read {path} as a workbook: {error}. Save it again.") from None
    if not found:
        raise InputError(f"{path} is empty. Check the path.")
    if len(fitting := [name for score, name, _ in found if score]) > 1:
        raise InputError(f"{path} has several such sheets: {', '.join(fitting)}. Name a --sheet.")
    *_, best = max(found, key=lambda item: (item[0], len(item[2].names)))

    def batches() -> Iterator[grids.Grid]:
        return grids.under_header(best, grids.from_records(source, best.names, _records(chosen)))

    return Sheet(best.names, batches, None, best.above)


def _records(sheet: Any) -> Iterator[Record]:
    rows = sheet.iter_rows() if sheet.height else ()
    return enumerate((list(map(spelt, row)) for row in rows), 1)


def _check_size(source: Source, file: IO[bytes]) -> None:
    """Two cells in far corners make a tiny file and a rectangle of billions."""
    with zipfile.ZipFile(file) as parts:
        size = sum(part.file_size for part in parts.filelist)
        source.check_unpacked(size)
        what = f"The workbook {source.path}"
        resources.require(2 * size, what, "save it as CSV")
        for part in parts.filelist:
            with parts.open(part) as stream:
                rows, columns = _extent(stream)
            remedy = f"save it as CSV, or clear stray cells: they reach row {rows:,}"
            size_held = 2 * size + rows * columns * _CELL_MEMORY
            resources.require(size_held, what, f"{remedy} and column {columns:,}")


def _extent(stream: IO[bytes]) -> tuple[int, int]:
    rows, names, tail = 0, set[bytes](), b""
    while chunk := stream.read(1 << 20):
        if cells := _FILLED_CELL.findall(tail + chunk):
            letters, numbers = zip(*cells, strict=True)
            names.update(letters)
            rows = max(rows, *map(int, set(numbers)))
        tail = chunk[-250:]
    last = max(map(bytes.upper, names), key=lambda name: (len(name), name), default=b"")
    return rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
