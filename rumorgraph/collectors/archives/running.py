"""One import, from the user's paths to a commit and an account of it."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from rumorgraph.collectors.archives import account, aside, unpacking
from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.collectors.archives.part import without_gc
from rumorgraph.errors import InputError
from rumorgraph.store import Store, Transaction


class _Repeated(Exception):
    """Abandons the transaction of an input that is in the workspace already."""


def check_paths(format: str, paths: Sequence[Path], options: ImportOptions) -> None:
    if not paths:
        raise InputError(f"Name the file or folder to import as {format}.")
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the path.")
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path} is a pipe or a device. Save its content, and name that file.")
    if options.set_aside:
        aside.check_target(options.set_aside, paths)


def run_import(
    store: Store,
    format: str,
    read: Callable[[Job], None],
    paths: Sequence[Path],
    options: ImportOptions,
) -> dict[str, Any]:
    found: dict[str, Any]
    try:
        with store.transaction("import") as change:
            job = _read(change, format, read, paths, options)
            if _is_known(store, job.digest):
                raise _Repeated
            change.note = {"format": format, "datasets": job.datasets, "counted": job.counted}
            change.execute(
                "INSERT INTO imports VALUES (?, ?, ?)", [job.digest, format, change.number]
            )
    except _Repeated:
        found = {"changed": False, "tables": {}, "labels": {}, "label_conflicts": 0}
    else:
        found = {"changed": True} | account.brought(store, change.number, change.observed)
        if job.datasets:
            job.counted.update(account.doubtful(store, job.datasets, change.observed))
    about = {"format": format, "datasets": job.datasets}
    return about | found | {"counted": dict(job.counted), "notes": job.notes}


def _read(
    change: Transaction,
    format: str,
    read: Callable[[Job], None],
    paths: Sequence[Path],
    options: ImportOptions,
) -> Job:
    readable = unpacking.readable(paths, change.scratch)
    as_named = partial(unpacking.as_named, readable)
    unpacking.unpack(readable, options)
    with closing(Job(format, list(readable), options, change)) as job, without_gc():
        try:
            read(job)
        except InputError as error:
            raise InputError(as_named(str(error))) from error
        job.finish()
    if options.set_aside and job.aside:
        job.aside.write(options.set_aside, as_named)
        job.notes.append(f"The bad rows are in {options.set_aside}.")
    return job


def _is_known(store: Store, digest: str) -> bool:
    with store.journal() as journal:
        return bool(journal.execute("SELECT 1 FROM imports WHERE digest = ?", [digest]).fetchone())
