"""rumorgraph.toml: what a workspace collects, how it labels, and what it builds and exports."""

import re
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
MAX_DEPTH = 32
MAX_WHOLE = 10**15

_PASTED = {
    "```": "the ``` around a block of code: remove those lines",
    "\xa0": "a no-break space: type a plain one",
    "“": 'curly quotes: type plain ones (")',
}
_KEY = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+[']"""
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+(?:{_KEY})[ \t]*+){{{MAX_DEPTH + 1}}}").search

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
        text = path.read_text("utf-8-sig")
        if _LONG_KEY(text):  # which would take the parser quadratic memory
            raise RecursionError
        values = tomllib.loads(text)
        _check_values(values, 0)
    except UnicodeDecodeError as error:
        raise RecipeError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise RecipeError(f"{path} is not valid TOML: {error}.{_hint(text)}") from error
    except RecursionError:
        raise RecipeError(f"{path} is nested deeper than the limit of {MAX_DEPTH}.") from None
    except ValueError:
        raise RecipeError(f"{path} has a whole number over the limit of {MAX_WHOLE:,}.") from None
    return Recipe.parse(values, str(path))


def _hint(text: str) -> str:
    """For what pasting from a page or a word processor leaves, which is hard to see."""
    found = (f" It holds {what}." for mark, what in _PASTED.items() if mark in text)
    return next(found, "")


def _check_values(value: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    if isinstance(value, int) and abs(value) > MAX_WHOLE:
        raise ValueError
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_values(inner, depth + 1)


__all__ = ["FILE_NAME", "Recipe", "Section", "read_recipe"]
