"""The tables and the recipe as they are now, or were at a version or a date."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError
from rumorgraph.store import Snapshot
from rumorgraph.store.versions import all_versions, as_of, at_commit, find_version

if TYPE_CHECKING:
    from rumorgraph.recipe import Recipe
    from rumorgraph.workspace import Workspace

NOW = "now"  # stands for the workspace as it is, wherever a version can be named


def recipe_of(ws: "Workspace", version: str | None) -> "Recipe":
    from rumorgraph.recipe import Recipe

    recipe = ws.recipe()
    if version is None or version == NOW:
        return recipe
    with ws.store.journal() as journal:
        text = find_version(journal, version).recipe
    return Recipe.parse(tomllib.loads(text), f"The recipe of {version}")


@contextmanager
def state(
    ws: "Workspace", version: str | None = None, until: str | None = None
) -> Iterator[Snapshot]:
    """The tables of a version or of now, as far as they had been observed by `until`."""
    with ws.store.snapshot() as snapshot:
        if version is not None and version != NOW:
            with ws.store.journal() as journal:
                snapshot = at_commit(journal, snapshot, find_version(journal, version).commit)
        if until is None:
            yield snapshot
            return
        ws.cache.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=ws.cache, prefix="draft-") as folder:
            yield _relabelled(ws, as_of(snapshot, until), recipe_of(ws, version), Path(folder))


def _relabelled(ws: "Workspace", snapshot: Snapshot, recipe: "Recipe", folder: Path) -> Snapshot:
    """The snapshot with labels derived from its own fact-checks, not from later ones."""
    import pyarrow.parquet as pq

    from rumorgraph.labelers.labelling import DERIVED, derive_labels
    from rumorgraph.schema import TABLES
    from rumorgraph.store.snapshot import File
    from rumorgraph.store.transaction import conform

    with snapshot.connect() as db:
        derive_labels(db, recipe.labels, ws.cache, folder)
        tables = {name: db.sql(query).to_arrow_table() for name, query in DERIVED.items()}
    files = [file for file in snapshot.files if file.table not in tables]
    for name, rows in tables.items():
        pq.write_table(conform(TABLES[name], rows), folder / name)
        files.append(File(str(folder / name), name, "base", len(rows)))
    return replace(snapshot, files=tuple(files))


def cohorts(ws: "Workspace", commit: int) -> dict[str, Snapshot]:
    """The versions up to a commit whose test sets are frozen."""
    with ws.store.journal() as journal:
        latest = Snapshot.latest(ws.store.tables, journal)
        return {
            name: at_commit(journal, latest, each.commit)
            for name, each in all_versions(journal).items()
            if each.frozen and each.commit <= commit
        }


def moment(value: str | date | datetime) -> datetime:
    """A time in UTC unless it has a zone. A date alone means the end of that day."""
    try:
        if isinstance(value, str):
            value = (date if len(value) <= 10 else datetime).fromisoformat(value)
    except ValueError:
        raise InputError(f"{value!r} is not a date. Write it like 2027-01-31.") from None
    if not isinstance(value, datetime):
        value = datetime.combine(value, time.max)
    return value if value.tzinfo else value.replace(tzinfo=UTC)
