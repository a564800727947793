"""Checks the recipe's named tables, whose keys only the stages know."""

from itertools import chain
from typing import TYPE_CHECKING

from rumorgraph.errors import RecipeError
from rumorgraph.registry import unknown_name
from rumorgraph.workspace import building, layout

if TYPE_CHECKING:
    from rumorgraph.recipe import Recipe
    from rumorgraph.workspace import Workspace


def check_recipe(ws: "Workspace", recipe: "Recipe") -> None:
    if recipe.sources or recipe.platforms:
        from rumorgraph.collectors.configured import platform_tables, source_tables

        list(chain(source_tables(recipe, ws.path), platform_tables(recipe, ws.path)))
    for name, table in recipe.graphs.items():
        building.make_request(ws, name, table, f"{ws.recipe_path}, [graphs.{name}]")
    for name, table in recipe.validation.items():
        from rumorgraph.validation.options import ValidationOptions

        ValidationOptions.parse(table, f"{ws.recipe_path}, [validation.{name}]")
    for name, table in recipe.exports.items():
        from rumorgraph.exporters.options import ExportOptions

        layout.graph_folder(ws, name)  # the name becomes a folder's
        ExportOptions.parse(table, f"{ws.recipe_path}, [exports.{name}]")


def check_names(ws: "Workspace", recipe: "Recipe") -> None:
    """A misspelt name must not come to light only after hours of collecting."""
    known = {*recipe.graphs, *layout.graph_names(ws)}
    used = {f"validation.{name}": name for name in recipe.validation}
    used |= {f"exports.{n}": table.get("graphs", n) for n, table in recipe.exports.items()}
    for where, name in used.items():
        if name not in known:
            problem = unknown_name("graph set", name, known)
            raise RecipeError(f"{ws.recipe_path}, [{where}]: {problem}")
