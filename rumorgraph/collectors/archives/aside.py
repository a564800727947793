"""The file of bad rows that the user asked to have set aside."""

import csv
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from rumorgraph.errors import InputError
from rumorgraph.files import replacing
from rumorgraph.tabular import BadRow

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


class Aside:
    """The rows wait on disk, since the header needs the columns of them all."""

    def __init__(self, scratch: Path) -> None:
        self._waiting = scratch / "bad-rows.jsonl"
        self._names: dict[str, None] = {}

    def __bool__(self) -> bool:
        return self._waiting.exists()

    def add(self, rows: Sequence[BadRow]) -> None:
        if not rows:
            return
        with self._waiting.open("a", encoding="ascii") as file:
            for row in rows:
                self._names.update(dict.fromkeys(row.cells))
                problem = f"{row.column}: {row.problem}" if row.column else row.problem
                print(json.dumps([str(row.path), str(row.line), problem, row.cells]), file=file)

    def write(self, path: Path, as_named: Callable[[str], str]) -> None:
        """The rows under their own headers, so that the file can be mended and imported."""
        with (
            replacing(path) as draft,
            draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
            self._waiting.open(encoding="ascii") as waiting,
        ):
            writer = csv.writer(file)
            writer.writerow([*_HEADER, *map(_as_text, self._names)])
            for source, line, problem, cells in map(json.loads, waiting):
                values = (cells.get(name, "") for name in self._names)
                writer.writerow(map(_as_text, [as_named(source), line, problem, *values]))


def _as_text(cell: str) -> str:
    """A spreadsheet must neither run a cell as a formula nor round a long id."""
    is_long_id = cell.isdigit() and len(cell) > 15
    return f"'{cell}" if is_long_id or cell.lstrip().startswith(("=", "+", "-", "@")) else cell
