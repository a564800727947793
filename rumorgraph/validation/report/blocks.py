"""What a report is made of. Every string in these is shown as text, never as markup."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten


def excerpt(text: str | None, width: int) -> str:
    """The opening of a story, without the names of accounts."""
    return shorten(re.sub(r"@\w[\w.@-]*", "@…", (text or "")[:1000]), width, placeholder=" …")


@dataclass(frozen=True)
class Table:
    rows: Sequence[Mapping[str, object]]  # each with the same keys, which head the columns
    title: str = ""


@dataclass(frozen=True)
class Shape:
    """One element of an SVG drawing."""

    tag: str
    attributes: Mapping[str, object]
    text: str = ""


@dataclass
class Figure:
    title: str
    width: int
    height: int
    caption: str = ""
    legend: dict[str, str] = field(default_factory=dict)  # colours by name
    shapes: list[Shape] = field(default_factory=list)

    def draw(self, tag: str, text: str = "", /, **attributes: object) -> None:
        """Write an attribute's hyphens as underscores."""
        named = {
            name.replace("_", "-"): round(value, 2) if isinstance(value, float) else value
            for name, value in attributes.items()
        }
        self.shapes.append(Shape(tag, named, text))


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[str | Table | Figure]  # a string is a paragraph; figures sit side by side
