"""Checked settings, with messages that name the key and say what it takes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from rumorgraph.errors import RecipeError
from rumorgraph.registry import unknown_name


class Section(BaseModel):
    """A table of the recipe. A field's docstring is its entry in the recipe reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,  # most commands use few sections
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any], where: str) -> Self:
        """`where` tells the user where the values came from, such as "[graphs.cascades]"."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            errors = sorted(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
            path = [str(step) for step in errors[0]["loc"]]
            if errors[0]["type"] == "extra_forbidden":
                inside = f" in {'.'.join(path[:-1])}" if path[:-1] else ""
                problem = unknown_name(f"key{inside}", path[-1], _keys(cls, path[:-1]))
            else:
                # The value is not repeated: it could be a secret put there by mistake.
                reason = errors[0]["msg"].removeprefix("Value error, ").rstrip(".")
                problem = f"{'.'.join(path)}: {reason}." if path else f"{reason}."
            raise RecipeError(f"{where}: {problem}") from None

    def anchored(self, folder: Path) -> Self:
        """A copy whose relative paths count from the workspace's folder."""
        paths = {key: folder / value.expanduser() for key, value in self if isinstance(value, Path)}
        return self.model_copy(update=paths)


def _keys(section: type[BaseModel], path: list[str]) -> list[str]:
    for step in path:
        if field := section.model_fields.get(step):
            section = section_in(field.annotation) or section
    return [field.alias or name for name, field in section.model_fields.items()]


def section_in(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(section_in, arguments)), None)
    is_section = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return annotation if is_section else None
