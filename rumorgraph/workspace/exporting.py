"""The verb `export`, and the record of what was exported."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import InputError
from rumorgraph.exporters.options import ExportOptions
from rumorgraph.exporters.records import Records
from rumorgraph.recipe import Recipe
from rumorgraph.store.sql import arrow
from rumorgraph.workspace.base import Result
from rumorgraph.workspace.versioning import Versioning

if TYPE_CHECKING:
    from rumorgraph.exporters.export import Context
    from rumorgraph.graphs import GraphSet

_PUBLIC_IDS = """
    SELECT story_id FROM stories ANTI JOIN shares ON shares.post_id = stories.story_id
    WHERE kind IN ('article', 'statement', 'product') AND stories.post_id IS NULL
    UNION ALL SELECT claim_id FROM claims WHERE starts_with(claim_id, 'claim:')
"""

_PUBLISHERS = """
    SELECT DISTINCT factchecks.publisher FROM computed_labels JOIN factchecks USING (factcheck_id)
    SEMI JOIN targets ON target_id = story_id WHERE factchecks.publisher IS NOT NULL ORDER BY 1
"""


class Exporting(Versioning):
    def export(
        self,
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

        table = self.recipe().exports.get(name, {})
        planned = ExportOptions.parse(table, f"[exports.{name}]").anchored(self.path)
        given = options if format is None else options | {"format": format}
        chosen = ExportOptions.parse(table | given, f"export {name}").anchored(self.path)
        if out is None:
            # Another format or audience must not take the place of what the recipe asks for.
            keys = ("format", "audience")
            other = [getattr(chosen, k) for k in keys if getattr(chosen, k) != getattr(planned, k)]
            default = self.path / "exports" / "-".join([name, *other])
            out = default if other else chosen.out or default
        folder = Path(out).expanduser().resolve()
        for own in (self.store.folder, self.cache, self.path / "graphs"):
            if folder.is_relative_to(own):
                raise InputError(f"{own} is the workspace's own. Name another folder with --out.")
        with self.store.writing("export"):
            graphs = self.graphs(chosen.graphs or name)
            return export(graphs, chosen, folder, self._export_context(graphs), self._exports)

    def exports_holding(self, ids: Iterable[str]) -> list[Result]:
        """The earlier exports that held any of these users, posts or stories, with which ones."""
        import pyarrow as pa

        from rumorgraph.exporters.pseudonyms import Pseudonyms, as_numbers

        if not (records := self._exports.all()):
            return []
        asked = pa.array(sorted(set(ids)), pa.string())
        numbers = as_numbers(Pseudonyms.load(self._key_path).of(asked))
        held = (asked.filter(self._exports.held(record, numbers)) for record in records)
        pairs = zip(records, held, strict=True)
        return [record | {"held": found.to_pylist()} for record, found in pairs if len(found)]

    def identify(self, pseudonyms: Iterable[str]) -> dict[str, str | None]:
        """The id of the story, post or user behind each pseudonym. None where there is none."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from rumorgraph.exporters.pseudonyms import Pseudonyms

        found: dict[str, str | None] = dict.fromkeys(pseudonyms)
        if not self._key_path.exists():
            return found
        key, asked = Pseudonyms.load(self._key_path), pa.array(list(found), pa.string())
        query = """
            SELECT story_id FROM stories UNION ALL SELECT post_id FROM shares
            UNION ALL SELECT unnest([post_id, user_id]) FROM posts
            UNION ALL SELECT user_id FROM users
            UNION ALL SELECT unnest([follower_id, followee_id]) FROM follows
            UNION ALL SELECT unnest([source_id, target_id]) FROM given_edges
        """
        with self.store.reading() as db:
            for rows in db.sql(query).to_arrow_reader():
                pairs = pa.table({"pseudonym": key.of(rows[0]), "id": rows[0]})
                pairs = pairs.filter(pc.is_in(pairs["pseudonym"], asked))
                found.update(zip(*pairs.to_pydict().values(), strict=True))
        return found

    @property
    def _key_path(self) -> Path:
        return self.store.folder / "pseudonyms.key"

    @property
    def _exports(self) -> Records:
        return Records(self.store.folder / "exports")

    def _export_context(self, graphs: "GraphSet") -> "Context":
        from rumorgraph.exporters.export import Context
        from rumorgraph.exporters.pseudonyms import Pseudonyms

        # A version's export is described as it was released, so later changes leave it the same.
        recipe = self._recipe_of(graphs.manifest.version)
        with self._state(graphs.manifest.version) as snapshot, snapshot.connect() as db:
            public_ids = arrow(db, _PUBLIC_IDS)[0].combine_chunks()
            db.register("targets", graphs.targets.select(["target_id"]))
            publishers = arrow(db, _PUBLISHERS)[0].to_pylist()
        with self.store.journal() as journal:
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
            "audit": _for_card(self._stored_audit(graphs)),
        }
        return Context(Pseudonyms.load(self._key_path), public_ids, shown, facts)

    def _stored_audit(self, graphs: "GraphSet") -> Result | None:
        """The verbs that validate override this with their last result for these graphs."""
        return None

    def _check(self, recipe: Recipe) -> None:
        super()._check(recipe)
        for name, table in recipe.exports.items():
            self._graph_folder(name)  # the name becomes a folder's
            ExportOptions.parse(table, f"{self.recipe_path}, [exports.{name}]")

    def _status(self) -> Result:
        keys = ("name", "format", "commit", "audience")
        latest = {each["out"]: {key: each[key] for key in keys} for each in self._exports.all()}
        return super()._status() | {"exports": latest}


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
