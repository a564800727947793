"""Downloaded files of X's Community Notes."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.part import WEAK, blaming
from rumorgraph.collectors.factchecks import notes
from rumorgraph.store.sql import database


def read(job: Job) -> None:
    files = _files(job)
    with database() as db:
        query = f"SELECT factcheck_id[6:] FROM {job.stored('factchecks')} WHERE publisher = ?"
        known = {note for (note,) in db.execute(query, [notes.PUBLISHER]).fetchall()}
    statuses: dict[str, bool] = {}
    for path in files[notes.STATUSES]:
        with blaming(path):
            for note, is_helpful in notes.read_statuses(path, known | set(statuses), job.counted):
                statuses[note] = is_helpful and statuses.get(note, True)
    helpful = {note for note, is_helpful in statuses.items() if is_helpful}

    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    as_of = WEAK
    for path in files[notes.NOTES]:
        with blaming(path):
            as_of = max(as_of, notes.newest(path) or WEAK)
            for note, ruling in notes.read_notes(path, helpful, job.counted):
                for table, row in notes.note_rows(note, ruling, job.format).items():
                    rows[table].append(row)
    withdrawn = sorted(note for note in known if statuses.get(note) is False)
    job.count("note that is no longer rated helpful", len(withdrawn))
    rows["factchecks"] += [
        {"factcheck_id": notes.factcheck_id(n), "deleted": True} for n in withdrawn
    ]
    # A snapshot is as old as its newest note, so an old one does not undo a newer one.
    job.observed_at = as_of
    job.add_tables(rows)


def _files(job: Job) -> dict[tuple[str, ...] | None, list[Path]]:
    files: dict[tuple[str, ...] | None, list[Path]] = defaultdict(list)
    for path in job.find("*.tsv", "*.csv", "*.txt", "*.gz", "*.zip"):
        with blaming(path):
            files[notes.columns_of(path)].append(path)
    if not (files[notes.NOTES] and files[notes.STATUSES]):
        raise job.not_found(
            "both notes-00000.tsv and noteStatusHistory-00000.tsv, since only the second says "
            "which notes are rated helpful"
        )
    for path in files[notes.NOTES] + files[notes.STATUSES]:
        job.remember_file(path)
    return files
