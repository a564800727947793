"""Review files: CSV that is safe to open in a spreadsheet, read back as any one saves it."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from rumorgraph.errors import InputError
from rumorgraph.files import replace_file
from rumorgraph.store import Database
from rumorgraph.tabular import Column, Layout, Read, Reading, read_table

_ANSWER = ["decision", "reviewer", "note"]
_STORY = ["url", "title", "text", "claim", "factchecks"]
QUEUE_COLUMNS = ["story_id", *_ANSWER, "why", "label", *_STORY, "ratings", "evidence"]
SAMPLE_COLUMNS = ["story_id", *_ANSWER, *_STORY, "sample_id"]

MAX_MEGABYTES = 500
_MAX_CELL = 2_000  # characters; the full text is at the URL
_FORMULA = re.compile(r"[=+\-@＝＋－＠]")


def write_sheet(path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    # With every cell quoted, a semicolon inside one starts no new cell in any locale.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    replace_file(path, text.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark


def read_sheet(path: Path, columns: Collection[str]) -> Read:
    if path.is_file() and path.stat().st_size > MAX_MEGABYTES << 20:
        raise InputError(
            f"{path} is over the limit of {MAX_MEGABYTES} MB for a review file. Keep only the "
            "rows that have a decision."
        )
    layout = Layout(dict.fromkeys(columns, Column()), needed=("story_id", "decision"))
    return read_table(path, layout, Reading(sets_aside=True))


def redact_sheets(db: Database, folder: Path, ids: list[str]) -> None:
    """Blank these stories' and posts' text in the folder's review files. Answers stay."""
    query = "SELECT story_id FROM stories WHERE post_id IN (SELECT unnest($ids))"
    gone = {*ids, *(story for (story,) in db.execute(query, {"ids": ids}).fetchall())}
    for path in folder.glob("*.csv"):
        try:
            added = read_sheet(path, {*QUEUE_COLUMNS, *SAMPLE_COLUMNS}).unused
            read = read_sheet(path, {*QUEUE_COLUMNS, *SAMPLE_COLUMNS, *added})
        except InputError:
            continue  # some other table of the user's
        rows = read.rows.to_pylist() + [row.cells for row in read.bad]
        if held := [row for row in rows if row.get("story_id") in gone]:
            for row in held:
                row.update(url=None, title=None, text=None)
            is_sample = any(row.get("sample_id") for row in rows)
            write_sheet(path, (SAMPLE_COLUMNS if is_sample else QUEUE_COLUMNS) + added, rows)


def _cell(value: object) -> str:
    text = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", "" if value is None else str(value)).split())
    # Where the separator is a semicolon, a spreadsheet cuts there in spite of the quotes.
    text = re.sub(rf";(?=[ \"]*{_FORMULA.pattern})", ";'", text[:_MAX_CELL])
    return f"'{text}" if _FORMULA.match(text) else text
