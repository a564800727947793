"""rumorgraph.toml: what a workspace collects, how it labels, and what it builds and exports."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field

from rumorgraph.errors import RecipeError
from rumorgraph.recipe.claims import ClaimSettings
from rumorgraph.recipe.collect import CollectSettings
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.recipe.section import Section

FILE_NAME = "rumorgraph.toml"
MAX_BYTES = 1 << 20

# Tables whose keys belong to a platform, format or graph kind, which checks them itself.
Named = dict[str, dict[str, Any]]


class Recipe(Section):
    sources: Named = Field(default_factory=dict)
    """Where fact-checks come from, one table for each source."""
    claims: ClaimSettings = Field(default_factory=ClaimSettings)
    platforms: Named = Field(default_factory=dict)
    """Where posts come from, one table for each platform."""
    collect: CollectSettings = Field(default_factory=CollectSettings)
    labels: LabelSettings = Field(default_factory=LabelSettings)
    graphs: Named = Field(default_factory=dict)
    """The graphs that `run` builds, one table for each name."""
    exports: Named = Field(default_factory=dict)
    """The exports that `run` writes, one table for each name."""
    validation: Named = Field(default_factory=dict)
    """The graphs that `run` validates, one table for each name."""


def read_recipe(path: Path) -> Recipe:
    if path.stat().st_size > MAX_BYTES:
        raise RecipeError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a recipe.")
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise RecipeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise RecipeError(f"{path} is not valid TOML: {error}.") from error
    except RecursionError:
        raise RecipeError(f"{path} is nested too deeply.") from None
    return Recipe.parse(values, str(path))


__all__ = ["FILE_NAME", "Recipe", "Section", "read_recipe"]
