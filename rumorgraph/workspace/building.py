"""The verb `build`."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from rumorgraph.recipe import Recipe
from rumorgraph.workspace.base import Base, Result

if TYPE_CHECKING:
    from rumorgraph.builders.build import Request


class Building(Base):
    def build(
        self, kind: str, name: str | None = None, *, refit: bool = False, **options: Any
    ) -> Result:
        """Make or update the GraphSet `name`, which defaults to the kind.

        `options` are the keys of a [graphs.NAME] table, and override the recipe's.
        Fitted encoders stay as they are from one build to the next, unless `refit`.
        """
        from rumorgraph.builders.build import build
        from rumorgraph.graphs.saving import publish

        name = name or kind
        table = self.recipe().graphs.get(name, {})
        inherited = table if table.get("kind", name) == kind else {}
        request = self._request(name, inherited | options | {"kind": kind}, f"build {kind}")
        folder = self._graph_folder(name)
        with self.store.writing("build"), self.store.snapshot() as snapshot:
            earlier = self.graphs(name) if name in self._graph_names() else None
            if earlier and not refit and earlier.manifest.inputs == request.inputs(snapshot):
                return earlier.summary() | {"changed": False, "shards_built": 0}
            kept = {entry.name for entry in earlier.manifest.shards} if earlier else set()
            is_new = not folder.exists()
            try:
                with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as executor:
                    built = build(request, snapshot, folder, earlier, executor, refit=refit)
            except BaseException:
                if is_new:
                    shutil.rmtree(folder, ignore_errors=True)
                raise
            del earlier  # its lock would keep the parts that it no longer shares
            with self.store.transaction("build") as change:
                change.observe("splits", built.new_sides)
            publish(folder, built.manifest, built.targets, built.fitted)
        fresh = sum(entry.name not in kept for entry in built.manifest.shards)
        return self.graphs(name).summary() | {"changed": True, "shards_built": fresh}

    def _request(self, name: str, table: dict[str, Any], where: str) -> "Request":
        from pydantic import create_model

        from rumorgraph.builders import KINDS
        from rumorgraph.builders.build import Request
        from rumorgraph.graphs.splits import SplitOptions

        self._graph_folder(name)
        values = dict(table)
        kind = str(values.pop("kind", name))
        builder = KINDS.load(kind)
        # Checked together first, so that a misspelt key is matched against both sets of keys.
        create_model("Graphs", __base__=(builder.Options, SplitOptions)).parse(values, where)
        split = {key: values.pop(key) for key in SplitOptions.model_fields if key in values}
        options = builder.Options.parse(values, where).anchored(self.path)
        return Request(name, kind, builder(options, self.cache), SplitOptions.parse(split, where))

    def _check(self, recipe: Recipe) -> None:
        super()._check(recipe)
        for name, table in recipe.graphs.items():
            self._request(name, table, f"{self.recipe_path}, [graphs.{name}]")

    def _status(self) -> Result:
        sizes = {}
        for name in self._graph_names():
            shards = json.loads((self._graph_folder(name) / "manifest.json").read_bytes())["shards"]
            sizes[name] = {key: sum(s[key] for s in shards) for key in ("graphs", "nodes", "edges")}
        return super()._status() | {"graphs": sizes}
