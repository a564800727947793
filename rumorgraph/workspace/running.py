"""The verbs that span the stages: `init`, `run` and `demo`."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError, MissingExtraError
from rumorgraph.store.tasks.work import PASSING
from rumorgraph.workspace import checking, collecting, layout
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.collectors.base import Collector
    from rumorgraph.recipe import Recipe
    from rumorgraph.workspace import Workspace

_DEMO_MARK = b"# SIMULATED DATA"


def init(ws: "Workspace") -> Result:
    """Make a workspace with a commented recipe: recent claims, and their spread on Bluesky."""
    if ws.recipe_path.exists():
        raise InputError(f"{ws.recipe_path} exists already. Edit it, or name another folder.")
    with layout.creating(ws, "init", "new"):
        return {
            "recipe": str(ws.recipe_path),
            "credentials": ["BLUESKY_HANDLE", "BLUESKY_APP_PASSWORD"],
        }


def run(ws: "Workspace") -> Result:
    """Do whatever the recipe asks for that is not done or is out of date."""
    recipe = ws.recipe()
    checking.check_names(ws, recipe)
    collecting.check_credentials(ws)
    with ws.store.writing("run"):
        collected = ws.collect() if recipe.sources or recipe.platforms else None
        return {"collect": collected, "label": ws.label()} | make_outputs(ws, recipe)


def demo(ws: "Workspace", stories: int = 200, seed: int = 0) -> Result:
    """Run the whole flow against a simulated world on loopback. No key or network is used."""
    from unittest.mock import patch

    from rumorgraph.recipe import Recipe
    from rumorgraph.sandbox import Sandbox, World

    if not ws.recipe_path.exists():
        with layout.creating(ws, "demo", "demo"):
            pass
    elif not ws.recipe_path.read_bytes().startswith(_DEMO_MARK):
        raise InputError(
            f"{ws.path} is a workspace already, and simulated data must not mix with "
            "its own. Name another folder."
        )
    written = ws.recipe().model_dump(exclude_unset=True)
    with Sandbox(World(seed=seed, stories=stories)) as box, patch.dict(os.environ, box.env):
        # The sandbox's ports last only as long as this call, so they stay out of the file.
        ws._recipe = Recipe.parse(box.settings(written), "the demo's recipe")
        try:
            return {"simulated": True} | ws.run()
        finally:
            ws._recipe = None


def left_undone(collected: Result, collectors: Iterable["Collector"]) -> int:
    """How many of these collectors' tasks failed or lacked budget, and will be tried again."""
    services = (collected["services"].get(collector.name) for collector in collectors)
    return sum(each["outcomes"].get(how, 0) for each in filter(None, services) for how in PASSING)


def make_outputs(ws: "Workspace", recipe: "Recipe") -> Result:
    """Build, validate and export. Exports come last, so that their cards have the audit."""
    done: Result = {"build": {}, "validate": {}, "export": {}, "skipped": {}}
    for name, table in recipe.graphs.items():
        done["build"][name] = ws.build(table.get("kind", name), name)
    for name in recipe.validation:
        try:
            done["validate"][name] = ws.validate(name)
        except MissingExtraError as error:
            done["skipped"][f"the models of {name}"] = str(error)
            done["validate"][name] = ws.validate(name, audit_only=True)
    for name in recipe.exports:
        try:
            done["export"][name] = ws.export(name)
        except MissingExtraError as error:
            done["skipped"][f"the export {name}"] = str(error)
    return done
