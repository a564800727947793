"""The verb `validate`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.files import replace_file
from rumorgraph.recipe import Recipe
from rumorgraph.schema.ids import content_id
from rumorgraph.workspace.base import Result
from rumorgraph.workspace.drafting import Drafting

if TYPE_CHECKING:
    from rumorgraph.graphs import GraphSet
    from rumorgraph.validation.options import ValidationOptions
    from rumorgraph.validation.report import Section


class Validating(Drafting):
    def validate(self, name: str, *, again: bool = False, **options: Any) -> Result:
        """Audit the GraphSet `name` for leaks, score the reference models, and write a report.

        `options` are the keys of a [validation.NAME] table, and override the recipe's.
        If neither they nor the graphs have changed, the last result stands, unless `again`.
        """
        from importlib.metadata import version

        table = self.recipe().validation.get(name, {})
        chosen = _options(table | options, f"validate {name}")
        graphs = self.graphs(name)
        settings = chosen.model_dump_json(exclude={"strict"})
        inputs = content_id(
            "validation", version("rumorgraph"), graphs.manifest.labelling, settings
        )
        folder = self._validation_folder(name)
        result = self._stored_result(name)
        if changed := again or result.get("inputs") != inputs:
            result = self._validate(graphs, chosen, folder) | {"inputs": inputs}
            own = not chosen.resplit() and not chosen.shuffled_labels
            result["labelling"] = graphs.manifest.labelling if own else None
            replace_file(folder / "result.json", json.dumps(result, indent=1).encode())
        failed = chosen.strict and bool(result["leaks"])
        return result | {
            "report": str(folder / "report.html"),
            "changed": changed,
            "failed": failed,
        }

    def _stored_result(self, name: str) -> Result:
        folder = self._validation_folder(name)
        whole = (folder / "report.html").exists() and (folder / "result.json").exists()
        return json.loads((folder / "result.json").read_bytes()) if whole else {}

    def _stored_audit(self, graphs: "GraphSet") -> Result | None:
        """The last result, if it is about these graphs under their own labels and split."""
        result = self._stored_result(graphs.manifest.name)
        return result if result.get("labelling") == graphs.manifest.labelling else None

    def _validate(self, graphs: "GraphSet", options: "ValidationOptions", folder: Path) -> Result:
        from rumorgraph.validation.report import render
        from rumorgraph.validation.results import validate
        from rumorgraph.validation.saving import save
        from rumorgraph.workspace.funnel import origin

        rebuild = partial(self._draft, graphs.manifest, past=True)
        done = validate(graphs, options, rebuild, folder / "models")
        with self.store.reading() as db:
            page = render(done, origin(db, graphs), self._report_sections(graphs))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "result.json").unlink(missing_ok=True)  # it must not outlive its report
        if done.models:
            save(folder / "models", done.models)
        replace_file(folder / "report.html", page.encode())
        return done.result

    def _report_sections(self, graphs: "GraphSet") -> list["Section"]:
        """What only the workspace can add to the report. Other groups of verbs may extend it."""
        from rumorgraph.validation.report.changes import changes_section

        past = graphs.manifest.version or graphs.manifest.as_of
        return [changes_section(diff)] if not past and (diff := self._since_last_version()) else []

    def _validation_folder(self, name: str) -> Path:
        return self.path / "validation" / self._graph_folder(name).name

    def _check(self, recipe: Recipe) -> None:
        super()._check(recipe)
        for name, table in recipe.validation.items():
            _options(table, f"{self.recipe_path}, [validation.{name}]")


def _options(table: dict[str, Any], where: str) -> "ValidationOptions":
    from rumorgraph.validation.options import ValidationOptions

    return ValidationOptions.parse(table, where)
