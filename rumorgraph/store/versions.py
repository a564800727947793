"""Named versions. One is a commit number and a recipe: it copies no data."""

import json
import sqlite3
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Any

from rumorgraph.errors import InputError
from rumorgraph.progress import track
from rumorgraph.registry import unknown_name
from rumorgraph.schema import TABLES
from rumorgraph.store.snapshot import Snapshot, listed_at
from rumorgraph.store.sql import Database, literal, quoted


@dataclass(frozen=True)
class Version:
    name: str
    commit: int
    at: str
    recipe: str
    models: dict[str, str]
    checksums: dict[str, dict[str, Any]]
    frozen: bool
    redactions: list[dict[str, Any]]

    def described(self) -> dict[str, Any]:
        """All but the recipe, which can name endpoints and accounts."""
        described = asdict(self)
        del described["recipe"]
        return {"version": described.pop("name")} | described


def all_versions(journal: sqlite3.Connection) -> dict[str, Version]:
    """Oldest first."""
    redactions: dict[str, list[dict[str, Any]]] = {}
    for name, at, cause, rows in journal.execute(
        'SELECT version, at, cause, rows FROM redacted JOIN redactions USING ("commit")'
        ' JOIN commits ON number = redacted."commit" ORDER BY number'
    ):
        redactions.setdefault(name, []).append({"at": at, "cause": cause, "rows": rows})
    return {
        name: Version(
            name, commit, at, recipe, json.loads(models), json.loads(sums), bool(frozen),
            redactions.get(name, []),
        )
        for name, commit, at, recipe, models, sums, frozen in journal.execute(
            "SELECT * FROM versions ORDER BY rowid"
        )
    }  # fmt: skip


def find_version(journal: sqlite3.Connection, name: str) -> Version:
    versions = all_versions(journal)
    if name not in versions:
        raise InputError(
            f"{unknown_name('version', name, versions)} `rumorgraph release NAME` names one."
        )
    return versions[name]


def add_version(
    journal: sqlite3.Connection,
    name: str,
    snapshot: Snapshot,
    recipe: str,
    models: dict[str, str],
    frozen: bool,
) -> Version:
    with snapshot.connect() as db:
        sums = json.dumps(checksums(db, snapshot))
    now = datetime.now(UTC).isoformat()
    journal.execute(
        "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)",
        [name, snapshot.commit, now, recipe, json.dumps(models), sums, frozen],
    )
    return find_version(journal, name)


def at_commit(journal: sqlite3.Connection, latest: Snapshot, commit: int) -> Snapshot:
    """A version's tables: the observations up to its commit, and the derived files kept for it."""
    if commit == latest.commit:
        return latest
    observed = (file for file in latest.files if not TABLES[file.table].derived)
    derived = (file for file in listed_at(journal, commit) if TABLES[file.table].derived)
    return replace(latest, commit=commit, files=(*observed, *derived), past=f'"commit" <= {commit}')


def as_of(latest: Snapshot, time: str) -> Snapshot:
    """What had been observed by then. Its derived tables are today's, and need deriving again."""
    seen = f"observed_at <= {literal(time)}::TIMESTAMPTZ"
    return replace(latest, past=f"{latest.past or 'true'} AND {seen}")


def checksums(db: Database, snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    """Each table's row count and a sum of its rows' MD5s, so that files and order do not matter."""
    sums = {}
    for name, table in track(TABLES.items(), "Summing tables"):
        if not snapshot.has(name):
            continue
        # Unknown values are left out, so that a column added later does not change the sum.
        known = ", ".join(f"'{c}=' || to_json({quoted(c)})" for c in sorted(table.columns))
        count, total = db.sql(
            f"SELECT count(*), sum(md5_number_lower(concat_ws(',', {known}))) FROM {name}"
        ).fetchall()[0]
        if count:
            sums[name] = {"rows": count, "checksum": f"{total % 2**64:016x}"}
    return sums
