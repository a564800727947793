"""The verb `export`, and the record of what was exported."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import InputError
from rumorgraph.exporters.options import ExportOptions
from rumorgraph.exporters.records import Records
from rumorgraph.store.sql import arrow
from rumorgraph.workspace import states, validating
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.exporters.export import Context
    from rumorgraph.graphs import GraphSet
    from rumorgraph.workspace import Workspace

_PUBLIC_IDS = """
    SELECT story_id FROM stories ANTI JOIN shares ON shares.post_id = stories.story_id
    WHERE kind IN ('article', 'statement', 'product') AND stories.post_id IS NULL
    UNION ALL SELECT claim_id FROM claims WHERE starts_with(claim_id, 'claim:')
"""

_PUBLISHERS = """
    SELECT DISTINCT factchecks.publisher FROM computed_labels JOIN factchecks USING (factcheck_id)
    SEMI JOIN targets ON target_id = story_id WHERE factchecks.publisher IS NOT NULL ORDER BY 1
"""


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
    import pyarrow as pa
    import pyarrow.compute as pc

    from rumorgraph.exporters.pseudonyms import Pseudonyms

    found: dict[str, str | None] = dict.fromkeys(pseudonyms)
    if not _key_path(ws).exists():
        return found
    key, asked = Pseudonyms.load(_key_path(ws)), pa.array(list(found), pa.string())
    query = """
        SELECT story_id FROM stories UNION ALL SELECT post_id FROM shares
        UNION ALL SELECT unnest([post_id, user_id]) FROM posts
        UNION ALL SELECT user_id FROM users
        UNION ALL SELECT unnest([follower_id, followee_id]) FROM follows
        UNION ALL SELECT unnest([source_id, target_id]) FROM given_edges
    """
    with ws.store.reading() as db:
        for rows in db.sql(query).to_arrow_reader():
            pairs = pa.table({"pseudonym": key.of(rows[0]), "id": rows[0]})
            pairs = pairs.filter(pc.is_in(pairs["pseudonym"], asked))
            found.update(zip(*pairs.to_pydict().values(), strict=True))
    return found


def _key_path(ws: "Workspace") -> Path:
    return ws.store.folder / "pseudonyms.key"


def _records(ws: "Workspace") -> Records:
    return Records(ws.store.folder / "exports")


def _export_context(ws: "Workspace", graphs: "GraphSet") -> "Context":
    from rumorgraph.exporters.export import Context
    from rumorgraph.exporters.pseudonyms import Pseudonyms

    # A version's export is described as it was released, so later changes leave it the same.
    recipe = states.recipe_of(ws, graphs.manifest.version)
    with states.state(ws, graphs.manifest.version) as snapshot, snapshot.connect() as db:
        public_ids = arrow(db, _PUBLIC_IDS)[0].combine_chunks()
        db.register("targets", graphs.targets.select(["target_id"]))
        publishers = arrow(db, _PUBLISHERS)[0].to_pylist()
    with ws.store.journal() as journal:
        query = "SELECT substr(max(at), 1, 10) FROM commits WHERE number <= ?"
        (date,) = journal.execute(query, [graphs.manifest.commit]).fetchone()
    # Only the names of sources and platforms: their tables can name accounts and folders.
    shown = {"sources": list(recipe.sources), "platforms": list(recipe.platforms)}
    shown |= recipe.model_dump(mode="json", include={"claims", "labels"}, exclude_unset=True)
    facts = {
        "date": date,
        "publishers": publishers,
        # The sandbox's fact-checkers are under a domain that is reserved for examples.
        "simulated": any(name.endswith(".example") for name in publishers),
        "audit": _for_card(validating.stored_audit(ws, graphs)),
    }
    return Context(Pseudonyms.load(_key_path(ws)), public_ids, shown, facts)


def _for_card(result: Result | None) -> Result | None:
    """Names and scores only: the audit's sentences can quote an id, a handle or a text."""
    if result is None:
        return None
    kept = ("accuracy", "macro_f1", "auc")
    return {
        "leaks": result["leaks"],
        "warnings": [each["name"] for each in result["findings"] if each["level"] == "warning"],
        "probes": {name: {k: got.get(k) for k in kept} for name, got in result["probes"].items()},
    }
