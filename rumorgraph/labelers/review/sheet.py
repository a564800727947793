"""Writes CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from rumorgraph.files import replace_file

_MAX_CELL = 2_000  # characters; the full text is at the URL
_FORMULA = re.compile(r"[=+\-@＝＋－＠]")


def write_sheet(path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    # With every cell quoted, a semicolon inside one starts no new cell in any locale.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    replace_file(path, text.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark


def _cell(value: object) -> str:
    text = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", "" if value is None else str(value)).split())
    # Where the separator is a semicolon, a spreadsheet cuts there in spite of the quotes.
    text = re.sub(rf";(?=[ \"]*{_FORMULA.pattern})", ";'", text[:_MAX_CELL])
    return f"'{text}" if _FORMULA.match(text) else text
