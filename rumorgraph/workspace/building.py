"""The verb `build`."""

import json
import shutil
from contextlib import ExitStack
from datetime import date
from typing import TYPE_CHECKING, Any

from rumorgraph.recipe import Recipe
from rumorgraph.workspace.base import Result
from rumorgraph.workspace.stances import Stances
from rumorgraph.workspace.versioning import NOW, Versioning, moment

if TYPE_CHECKING:
    from rumorgraph.builders.build import Request


class Building(Versioning, Stances):
    def build(
        self,
        kind: str,
        name: str | None = None,
        *,
        version: str | None = None,
        as_of: str | date | None = None,
        refit: bool = False,
        **options: Any,
    ) -> Result:
        """Make or update the GraphSet `name`, which defaults to the kind.

        `options` are the keys of a [graphs.NAME] table, and override the recipe's. `version` builds
        from a released version and its recipe, and `as_of` from what had been observed by then.
        Fitted encoders stay as they are from one build to the next, unless `refit`.
        """
        name = name or kind
        table = self._recipe_of(version).graphs.get(name, {})
        inherited = table if table.get("kind", name) == kind else {}
        request = self._request(name, inherited | options | {"kind": kind}, f"build {kind}")
        request.version = None if version == NOW else version
        request.as_of = moment(as_of).isoformat() if as_of else None
        return self._build(request, refit)

    def _build(self, request: "Request", refit: bool = False) -> Result:
        from rumorgraph.builders.build import build
        from rumorgraph.graphs import GraphSet
        from rumorgraph.graphs.saving import publish

        folder = self._graph_folder(request.name)
        with self.store.writing("build"), ExitStack() as stack:
            if request.builder.needs_stances and not request.version:
                self._label_stances()
            snapshot = stack.enter_context(self._state(request.version, request.as_of))
            request.frozen = self._cohorts(snapshot.commit - bool(request.version))
            earlier = GraphSet.open(folder) if request.name in self._graph_names() else None
            if earlier and not refit and earlier.manifest.inputs == request.inputs(snapshot):
                return earlier.summary() | {"changed": False, "shards_built": 0}
            kept = {entry.name for entry in earlier.manifest.shards} if earlier else set()
            is_new = not folder.exists()
            try:
                built = build(request, snapshot, folder, earlier, refit=refit)
            except BaseException:
                if is_new:
                    shutil.rmtree(folder, ignore_errors=True)
                raise
            del earlier  # its lock would keep the parts that it no longer shares
            if not (request.version or request.as_of):  # the past cannot decide today's sides
                with self.store.transaction("build") as change:
                    change.observe("splits", built.new_sides)
            publish(folder, built.manifest, built.targets, built.fitted)
        fresh = sum(entry.name not in kept for entry in built.manifest.shards)
        return self.graphs(request.name).summary() | {"changed": True, "shards_built": fresh}

    def _rebuild(self, name: str) -> bool:
        """Build a GraphSet again as it was asked for. False if a reader keeps its old parts."""
        from rumorgraph.graphs.manifest import Manifest
        from rumorgraph.graphs.saving import sweep

        folder = self._graph_folder(name)
        was = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
        request = self._request(name, was.options | was.split_options | {"kind": was.kind}, name)
        request.version, request.as_of = was.version, was.as_of
        self._build(request)
        return sweep(folder, Manifest.model_validate_json((folder / "manifest.json").read_bytes()))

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
        made = builder(options, self.cache)
        if options.timed:
            from rumorgraph.builders.timed.builder import Timed

            made = Timed(made)
        return Request(name, kind, made, SplitOptions.parse(split, where))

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
