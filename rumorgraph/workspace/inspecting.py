"""Verbs that only read, and so work while another process writes."""

import json
from glob import escape
from typing import TYPE_CHECKING, Any

import duckdb

from rumorgraph.errors import InputError
from rumorgraph.schema import TABLES, VIEWS
from rumorgraph.store.sql import arrow, literal, scalar
from rumorgraph.store.versions import all_versions
from rumorgraph.workspace import collecting, layout
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

_COUNTED = (
    "claims", "factchecks", "stories", "links", "labels", "posts", "shares", "users", "follows",
    "stances", "fetches",
)  # fmt: skip


def sql(ws: "Workspace", query: str) -> list[dict[str, Any]]:
    """Answer one read-only query over the workspace's tables, in DuckDB's dialect."""
    with ws.store.snapshot() as snapshot, snapshot.connect() as db:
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


def status(ws: "Workspace") -> Result:
    """What the workspace holds, and how collection went."""
    from rumorgraph.exporters.records import Records
    from rumorgraph.labelers.ratings import unknown_ratings
    from rumorgraph.store.tasks.summary import summary

    recipe = ws.recipe()
    with ws.store.journal() as journal:
        services = summary(journal)
        versions = all_versions(journal)
        (purges,) = journal.execute("SELECT count(*) FROM redactions WHERE NOT finished").fetchone()
    with ws.store.snapshot() as snapshot, snapshot.connect() as db:
        labels: dict[str, dict[str, int]] = {}
        query = "SELECT dataset, task, label, count(*) FROM labels GROUP BY ALL ORDER BY ALL"
        for dataset, task, label, count in db.execute(query).fetchall():
            labels.setdefault(f"{dataset}/{task}", {})[label] = count
        return {
            "commit": snapshot.commit,
            "tables": {name: scalar(db, f"SELECT count(*) FROM {name}") for name in _COUNTED},
            "labels": labels,
            "label_conflicts": scalar(db, "SELECT count(*) FROM label_conflicts"),
            "unknown_ratings": unknown_ratings(db, recipe.labels),
            "to_review": scalar(db, "SELECT count(DISTINCT story_id) FROM doubts WHERE queued"),
            "collection": services,
            "warnings": collecting.source_health(ws) if services else [],
            "graphs": {name: _graph_sizes(ws, name) for name in layout.graph_names(ws)},
            "reports": {
                path.parent.name: str(path)
                for path in sorted(ws.path.glob("validation/*/report.html"))
            },
            "exports": {
                each["out"]: {key: each[key] for key in ("name", "format", "commit", "audience")}
                for each in Records(ws.store.folder / "exports").all()
            },
            "versions": {
                name: {"at": each.at, "frozen": each.frozen, "redactions": len(each.redactions)}
                for name, each in versions.items()
            },
            "unfinished_purges": purges,
        }


def _graph_sizes(ws: "Workspace", name: str) -> dict[str, int]:
    shards = json.loads((layout.graph_folder(ws, name) / "manifest.json").read_bytes())["shards"]
    return {key: sum(shard[key] for shard in shards) for key in ("graphs", "nodes", "edges")}


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a row object would keep only one of them."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
