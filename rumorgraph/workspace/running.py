"""The verbs that span the stages: `init`, `run` and `demo`."""

import os
from unittest.mock import patch

from rumorgraph.errors import InputError, MissingExtraError, RecipeError
from rumorgraph.recipe import Recipe
from rumorgraph.registry import unknown_name
from rumorgraph.workspace.base import Result
from rumorgraph.workspace.building import Building
from rumorgraph.workspace.collecting import Collecting
from rumorgraph.workspace.exporting import Exporting
from rumorgraph.workspace.validating import Validating

_DEMO_MARK = b"# SIMULATED DATA"


class Running(Collecting, Validating, Exporting, Building):
    def init(self) -> Result:
        """Make a workspace with a commented recipe: recent claims, and their spread on Bluesky."""
        if self.recipe_path.exists():
            raise InputError(f"{self.recipe_path} exists already. Edit it, or name another folder.")
        with self._creating("init", "new"):
            return {
                "recipe": str(self.recipe_path),
                "credentials": ["BLUESKY_HANDLE", "BLUESKY_APP_PASSWORD"],
            }

    def run(self) -> Result:
        """Do whatever the recipe asks for that is not done or is out of date."""
        recipe = self.recipe()
        self._check_names(recipe)
        self._check_credentials()
        with self.store.writing("run"):
            collected = self.collect() if recipe.sources or recipe.platforms else None
            return {"collect": collected, "label": self.label()} | self._make_outputs(recipe)

    def demo(self, stories: int = 200, seed: int = 0) -> Result:
        """Run the whole flow against a simulated world on loopback. No key or network is used."""
        from rumorgraph.sandbox import Sandbox, World

        if not self.recipe_path.exists():
            with self._creating("demo", "demo"):
                pass
        elif not self.recipe_path.read_bytes().startswith(_DEMO_MARK):
            raise InputError(
                f"{self.path} is a workspace already, and simulated data must not mix with "
                "its own. Name another folder."
            )
        written = self.recipe().model_dump(exclude_unset=True)
        with Sandbox(World(seed=seed, stories=stories)) as box, patch.dict(os.environ, box.env):
            # The sandbox's ports last only as long as this call, so they stay out of the file.
            self._recipe = Recipe.parse(box.settings(written), "the demo's recipe")
            try:
                return {"simulated": True} | self.run()
            finally:
                self._recipe = None

    def _check_names(self, recipe: Recipe) -> None:
        """A misspelt name must not come to light only after hours of collecting."""
        known = {*recipe.graphs, *self._graph_names()}
        used = {f"validation.{name}": name for name in recipe.validation}
        used |= {f"exports.{n}": table.get("graphs", n) for n, table in recipe.exports.items()}
        for where, name in used.items():
            if name not in known:
                problem = unknown_name("graph set", name, known)
                raise RecipeError(f"{self.recipe_path}, [{where}]: {problem}")

    def _make_outputs(self, recipe: Recipe) -> Result:
        """Build, validate and export. Exports come last, so that their cards have the audit."""
        done: Result = {"build": {}, "validate": {}, "export": {}, "skipped": {}}
        for name, table in recipe.graphs.items():
            done["build"][name] = self.build(table.get("kind", name), name)
        for name in recipe.validation:
            try:
                done["validate"][name] = self.validate(name)
            except MissingExtraError as error:
                done["skipped"][f"validate {name}"] = str(error)
        for name in recipe.exports:
            done["export"][name] = self.export(name)
        return done
