"""The recipe's [sources.NAME] and [platforms.NAME] tables, checked against their collectors."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.collectors.factchecks import SOURCES
from rumorgraph.collectors.social import PLATFORMS
from rumorgraph.errors import InputError, RecipeError
from rumorgraph.recipe import FILE_NAME, Recipe, Section
from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.collectors.base import Collector
    from rumorgraph.collectors.social.platform import Platform


def source_tables(recipe: Recipe, folder: Path) -> Iterator[tuple[str, type["Collector"], Section]]:
    for name, table in recipe.sources.items():
        where = f"{folder / FILE_NAME}, [sources.{name}]"
        if name == "pages" or name in recipe.platforms:
            raise RecipeError(f"{where}: another collector has this name. Choose a different one.")
        values = dict(table)
        kind = _load(SOURCES, str(values.pop("kind", name)), where)
        yield name, kind, kind.Options.parse(values, where).anchored(folder)


def platform_tables(
    recipe: Recipe, folder: Path
) -> Iterator[tuple[str, type["Platform[Any]"], Section]]:
    for name, table in recipe.platforms.items():
        where = f"{folder / FILE_NAME}, [platforms.{name}]"
        kind = _load(PLATFORMS, name, where)
        yield name, kind, kind.Options.parse(table, where).anchored(folder)


def _load(registry: Registry[Any], name: str, where: str) -> Any:
    try:
        return registry.load(name)
    except InputError as error:
        raise RecipeError(f"{where}: {error}") from None
