"""Verbs that only read, and so work while another process writes."""

import json
from datetime import UTC
from glob import escape
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from rumorgraph import resources
from rumorgraph.errors import InputError
from rumorgraph.schema import TABLES, VIEWS
from rumorgraph.store.sql import literal, scalar
from rumorgraph.store.versions import all_versions
from rumorgraph.workspace import counting, layout
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

_CELL_BYTES = 700  # what a value takes in Python and in print
_COPIES = 8  # of a long text, on its way there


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
                raise InputError(
                    "`rumorgraph sql` only reads. Give it one SELECT or DESCRIBE query."
                )
            answer = db.sql(query)
            most = (resources.memory() - resources.RESERVED) // _CELL_BYTES // len(answer.columns)
            table = answer.limit(most + 1).to_arrow_table()
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except (duckdb.Error, pa.ArrowException) as error:
            unknown = isinstance(error, duckdb.CatalogException)
            tables = f"\nTables: {', '.join(sorted(TABLES | VIEWS))}." if unknown else ""
            raise InputError(f"{error}{tables}") from None
    if len(table) > most or _COPIES * table.nbytes > resources.memory():
        raise InputError(
            "The answer is too large to hold. Add a LIMIT, select fewer columns, or raise --memory."
        )
    names, batches = _distinct(table.column_names), table.to_batches()
    rows = (row for batch in batches for row in zip(*map(_values, batch.columns), strict=True))
    try:
        return [dict(zip(names, row, strict=True)) for row in rows]
    except (OverflowError, ValueError) as error:
        raise InputError(f"A value cannot be shown: {error}. Cast it with ::TEXT.") from None


def _values(column: pa.Array) -> list[Any]:
    # Where pandas is installed, Arrow loads it to convert a time with a zone.
    if pa.types.is_timestamp(column.type) and column.type.tz:
        naive = column.view(pa.timestamp(column.type.unit)).to_pylist()
        return [time and time.replace(tzinfo=UTC) for time in naive]
    return list(column.to_pylist())


def status(ws: "Workspace") -> Result:
    """What the workspace holds, and how collection went."""
    from rumorgraph.collectors.factchecks.sources.health import source_warnings
    from rumorgraph.exporters.records import Records
    from rumorgraph.labelers.verdicts.ratings import unknown_ratings
    from rumorgraph.recipe import read_recipe

    services = counting.collection(ws)
    recipe = read_recipe(ws.recipe_path)  # checking its named tables would load every stage
    with ws.store.journal() as journal:
        versions = all_versions(journal)
        (purges,) = journal.execute("SELECT count(*) FROM redactions WHERE NOT finished").fetchone()
    with ws.store.snapshot() as snapshot, snapshot.connect() as db:
        labels: dict[str, dict[str, int]] = {}
        query = "SELECT dataset, task, label, count(*) FROM labels GROUP BY ALL ORDER BY ALL"
        for dataset, task, label, count in db.execute(query).fetchall():
            labels.setdefault(f"{dataset}/{task}", {})[label] = count
        return {
            "commit": snapshot.commit,
            "tables": counting.table_sizes(ws),
            "labels": labels,
            "label_conflicts": scalar(db, "SELECT count(*) FROM label_conflicts"),
            "unknown_ratings": unknown_ratings(db, recipe.labels),
            "to_review": scalar(db, "SELECT count(DISTINCT story_id) FROM doubts WHERE queued"),
            "collection": services,
            "warnings": source_warnings(db) if services else [],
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
