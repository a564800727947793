"""The verb `validate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.files import replace_file
from rumorgraph.recipe import Recipe
from rumorgraph.schema.ids import content_id
from rumorgraph.workspace.base import Base, Result

if TYPE_CHECKING:
    from rumorgraph.validation.options import ValidationOptions


class Validating(Base):
    def validate(self, name: str, *, again: bool = False, **options: Any) -> Result:
        """Audit the GraphSet `name` for leaks, and score the reference models on it.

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
        path = self._validation_folder(name) / "result.json"
        result = json.loads(path.read_bytes()) if path.exists() else {}
        changed = again or result.get("inputs") != inputs
        if changed:
            from rumorgraph.validation.results import validate

            result = validate(graphs, chosen).result | {"inputs": inputs}
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, json.dumps(result, indent=1).encode())
        return result | {"changed": changed, "failed": chosen.strict and bool(result["leaks"])}

    def _validation_folder(self, name: str) -> Path:
        return self.path / "validation" / self._graph_folder(name).name

    def _check(self, recipe: Recipe) -> None:
        super()._check(recipe)
        for name, table in recipe.validation.items():
            _options(table, f"{self.recipe_path}, [validation.{name}]")


def _options(table: dict[str, Any], where: str) -> "ValidationOptions":
    from rumorgraph.validation.options import ValidationOptions

    return ValidationOptions.parse(table, where)
