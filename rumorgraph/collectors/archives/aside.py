"""The file of bad rows that the user asked to have set aside."""

import csv
import io
from collections.abc import Callable, Sequence
from pathlib import Path

from rumorgraph.collectors.archives.tables import BadRow
from rumorgraph.errors import InputError
from rumorgraph.files import replace_file

_HEADER = ("import_file", "import_line", "import_problem")


def check_target(path: Path, inputs: Sequence[Path]) -> None:
    """Only an earlier list of bad rows may be written over, and not while it is the input."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for --set-aside. Check the path.")
    if not path.exists():
        return
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(100)
    if (start and not start.startswith(",".join(_HEADER))) or any(map(path.samefile, inputs)):
        raise InputError(f"--set-aside would write over {path}. Name a new file.")


def write(path: Path, rows: Sequence[BadRow], as_named: Callable[[str], str]) -> None:
    """The rows under their own headers, so that the file can be mended and imported."""
    names = list(dict.fromkeys(name for row in rows for name in row.cells))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_HEADER, *map(_as_text, names)])
    for row in rows:
        problem = f"{row.column}: {row.problem}" if row.column else row.problem
        cells = [as_named(str(row.path)), str(row.line), problem]
        writer.writerow(map(_as_text, cells + [row.cells.get(name, "") for name in names]))
    replace_file(path, text.getvalue().encode("utf-8-sig", "backslashreplace"))


def _as_text(cell: str) -> str:
    """A spreadsheet must neither run a cell as a formula nor round a long id."""
    is_long_id = cell.isdigit() and len(cell) > 15
    return f"'{cell}" if is_long_id or cell.lstrip().startswith(("=", "+", "-", "@")) else cell
