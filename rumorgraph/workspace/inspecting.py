"""Verbs that only read, and so work while another process writes."""

from glob import escape
from typing import Any

import duckdb

from rumorgraph.errors import InputError
from rumorgraph.schema import TABLES, VIEWS
from rumorgraph.store.sql import arrow, literal, scalar
from rumorgraph.workspace.base import Base, Result

_COUNTED = (
    "claims", "factchecks", "stories", "links", "labels", "posts", "shares", "users", "follows",
    "stances", "fetches",
)  # fmt: skip


class Inspecting(Base):
    def sql(self, query: str) -> list[dict[str, Any]]:
        """Answer one read-only query over the workspace's tables, in DuckDB's dialect."""
        with self.store.snapshot() as snapshot, snapshot.connect() as db:
            folder = str(snapshot.folder)  # DuckDB checks both the pattern and what it matches
            db.execute(
                f"SET allowed_directories = [{literal(folder)}, {literal(escape(folder))}];"
                "SET enable_external_access = false; SET lock_configuration = true"
            )
            try:
                statements = db.extract_statements(query)
                if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                    raise InputError("`sql` is read-only: it takes one SELECT or DESCRIBE query.")
                rows = arrow(db, query)
            except duckdb.Error as error:
                unknown = isinstance(error, duckdb.CatalogException)
                tables = f"\nTables: {', '.join(sorted(TABLES | VIEWS))}." if unknown else ""
                raise InputError(f"{error}{tables}") from None
        return list(rows.rename_columns(_distinct(rows.column_names)).to_pylist())

    def status(self) -> Result:
        """What the workspace holds, and how collection went."""
        self.recipe()
        return self._status()

    def _status(self) -> Result:
        with self.store.snapshot() as snapshot, snapshot.connect() as db:
            labels: dict[str, dict[str, int]] = {}
            for dataset, task, label, count in db.execute(
                "SELECT dataset, task, label, count(*) FROM labels GROUP BY ALL ORDER BY ALL"
            ).fetchall():
                labels.setdefault(f"{dataset}/{task}", {})[label] = count
            return super()._status() | {
                "commit": snapshot.commit,
                "tables": {name: scalar(db, f"SELECT count(*) FROM {name}") for name in _COUNTED},
                "labels": labels,
                "label_conflicts": scalar(db, "SELECT count(*) FROM label_conflicts"),
            }


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a row object would keep only one of them."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
