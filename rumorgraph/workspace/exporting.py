"""The verb `export`, and the record of what was exported."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import InputError
from rumorgraph.exporters.records import Records
from rumorgraph.workspace import states, validating
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.exporters.context import Context
    from rumorgraph.graphs import GraphSet
    from rumorgraph.workspace import Workspace


def export(
    ws: "Workspace",
    name: str,
    format: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Result:
    """Write the graph set `name`, or what the recipe's [exports.NAME] says, to a folder.

    `options` are that table's keys, and override the recipe's. An export that is up to date
    is not written again.
    """
    from rumorgraph.exporters.export import export
    from rumorgraph.exporters.options import ExportOptions

    table = ws.recipe().exports.get(name, {})
    planned = ExportOptions.parse(table, f"[exports.{name}]").anchored(ws.path)
    given = options if format is None else options | {"format": format}
    chosen = ExportOptions.parse(table | given, f"export {name}").anchored(ws.path)
    if out is None:
        # Another format or audience must not take the place of what the recipe asks for.
        keys = ("format", "audience")
        other = [getattr(chosen, k) for k in keys if getattr(chosen, k) != getattr(planned, k)]
        default = ws.path / "exports" / "-".join([name, *other])
        out = default if other else chosen.out or default
    folder = Path(out).expanduser().resolve()
    for own in (ws.store.folder, ws.cache, ws.path / "graphs"):
        if folder.is_relative_to(own):
            raise InputError(f"{own} is the workspace's own. Name another folder with --out.")
    with ws.store.writing("export"):
        graphs = ws.graphs(chosen.graphs or name)
        return export(graphs, chosen, folder, _export_context(ws, graphs), _records(ws))


def exports_holding(ws: "Workspace", ids: Iterable[str]) -> list[Result]:
    """The earlier exports that held any of these users, posts or stories, with which ones."""
    import pyarrow as pa

    from rumorgraph.exporters.pseudonyms import Pseudonyms, as_numbers

    if not (records := _records(ws).all()):
        return []
    asked = pa.array(sorted(set(ids)), pa.string())
    numbers = as_numbers(Pseudonyms.load(_key_path(ws)).of(asked))
    held = (asked.filter(_records(ws).held(record, numbers)) for record in records)
    pairs = zip(records, held, strict=True)
    return [record | {"held": found.to_pylist()} for record, found in pairs if len(found)]


def identify(ws: "Workspace", pseudonyms: Iterable[str]) -> dict[str, str | None]:
    """The id of the story, post or user behind each pseudonym. None where there is none."""
    from rumorgraph.exporters.pseudonyms import Pseudonyms

    found: dict[str, str | None] = dict.fromkeys(pseudonyms)
    if found and _key_path(ws).exists():
        with ws.store.reading() as db:
            found |= Pseudonyms.load(_key_path(ws)).identify(db, list(found))
    return found


def _key_path(ws: "Workspace") -> Path:
    return ws.store.folder / "pseudonyms.key"


def _records(ws: "Workspace") -> Records:
    return Records(ws.store.folder / "exports")


def _export_context(ws: "Workspace", graphs: "GraphSet") -> "Context":
    from rumorgraph.exporters.context import Context
    from rumorgraph.exporters.pseudonyms import Pseudonyms

    with ws.store.journal() as journal:
        query = "SELECT substr(max(at), 1, 10) FROM commits WHERE number <= ?"
        (date,) = journal.execute(query, [graphs.manifest.commit]).fetchone()
    key, audit = Pseudonyms.load(_key_path(ws)), validating.stored_audit(ws, graphs)
    # A version's export is described as it was released, so later changes leave it the same.
    recipe = states.recipe_of(ws, graphs.manifest.version)
    with states.state(ws, graphs.manifest.version) as snapshot, snapshot.connect() as db:
        return Context.of(graphs, db, recipe, key, date, audit)
