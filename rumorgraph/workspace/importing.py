"""The verb `import`."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import InputError
from rumorgraph.schema import TABLES
from rumorgraph.store import Store
from rumorgraph.store.sql import database, scalar
from rumorgraph.workspace import layout
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


class _Repeated(Exception):
    """Abandons the transaction of an input that is in the workspace already."""


def import_(ws: "Workspace", format: str, *paths: str | os.PathLike[str], **options: Any) -> Result:
    """Read a published dataset or the user's files: all of it, or nothing.

    Creates the workspace if there is none. `options` are those of `ImportOptions`.
    """
    from rumorgraph.collectors.archives import FORMATS, aside
    from rumorgraph.collectors.archives.job import Job, without_gc
    from rumorgraph.collectors.archives.options import ImportOptions
    from rumorgraph.collectors.archives.unpacking import as_named, unpacked

    read = FORMATS.load(format)
    settings = ImportOptions.parse(options, f"import {format}")
    inputs = list(dict.fromkeys(Path(path).expanduser() for path in paths))
    if not inputs:
        raise InputError(f"Name the file or folder to import as {format}.")
    for path in inputs:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")
    if settings.set_aside:
        aside.check_target(settings.set_aside, inputs)

    with layout.creating(ws, "import", "imported") as store, unpacked(inputs, settings) as paths_of:
        try:
            with store.transaction("import") as change:
                job = Job(format, list(paths_of), settings, change)
                with without_gc():
                    read(job)
                if settings.set_aside and job.set_aside:
                    aside.write(settings.set_aside, job.set_aside, partial(as_named, paths_of))
                    job.notes.append(f"The bad rows are in {settings.set_aside}.")
                if _is_known(store, job.digest):
                    raise _Repeated
                change.note = {"format": format, "datasets": job.datasets}
                change.note["counted"] = job.counted
                change.execute(
                    "INSERT INTO imports VALUES (?, ?, ?)", [job.digest, format, change.number]
                )
        except _Repeated:
            found: Result = {"changed": False, "tables": {}, "labels": {}, "label_conflicts": 0}
        else:
            found = {"changed": True} | _brought(store, change.number, list(change.observed))
    about = {"format": format, "datasets": job.datasets}
    return about | found | {"counted": dict(job.counted), "notes": job.notes}


def _is_known(store: Store, digest: str) -> bool:
    with store.journal() as journal:
        return bool(journal.execute("SELECT 1 FROM imports WHERE digest = ?", [digest]).fetchone())


def _brought(store: Store, commit: int, tables: list[str]) -> Result:
    """The distinct rows and the labels that a commit observed, and the conflicts that now stand."""
    labels: dict[str, dict[str, int]] = {}
    conflicts = 0
    with store.snapshot() as snapshot:
        rows = {
            name: f'FROM ({snapshot.merged(TABLES[name])}) WHERE "commit" = {commit}'
            " AND deleted IS NOT true"
            for name in TABLES
            if name in tables
        }
        with database() as db:
            sizes = {name: scalar(db, f"SELECT count(*) {query}") for name, query in rows.items()}
            for name in rows.keys() & {"given_labels", "post_labels"}:
                query = f"SELECT task, label, count(*) {rows[name]} GROUP BY ALL ORDER BY ALL"
                for task, label, count in db.execute(query).fetchall():
                    labels.setdefault(task, {})[label] = count
        if "given_labels" in rows:
            with snapshot.connect() as db:
                conflicts = scalar(db, "SELECT count(*) FROM label_conflicts")
    return {"tables": sizes, "labels": labels, "label_conflicts": conflicts}
