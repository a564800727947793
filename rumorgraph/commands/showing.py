"""Counts and tables as lines of text."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

from rumorgraph.wording import amount

Result = dict[str, Any]

_WIDEST_COLUMN = 60  # a longer cell is shown whole, and pushes the rest of its own line along


def things(values: Mapping[str, int], *names: str) -> str:
    """{"posts": 1200, "users": 1} as "1,200 posts, 1 user"; with `names`, only those."""
    shown = (
        amount(values[name], name.replace("_", " ").replace("factcheck", "fact-check"))
        for name in names or values
    )
    return ", ".join(shown) or "nothing"


def counts(values: Mapping[str, int]) -> str:
    """{"true": 1200, "false": 1} as "1,200 true, 1 false"."""
    return ", ".join(f"{count:,} {name}" for name, count in values.items()) or "none"


def reasons(title: str, values: Mapping[str, int]) -> list[str]:
    """A titled list of counts, or nothing if there are none."""
    lines = [f"  {count:>9,}  {reason}" for reason, count in values.items() if count]
    return [f"{title}:", *lines] if lines else []


def table(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """Rows as aligned columns under a header."""
    if not rows:
        return []
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]


def figures(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """A table for reading: keys as words, thousands marked, and fractions rounded."""
    return table([{key.replace("_", " "): _figure(row[key]) for key in row} for row in rows])


def indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def wrapped(paragraphs: Sequence[str]) -> list[str]:
    style: dict[str, Any] = {"break_on_hyphens": False, "break_long_words": False}
    return [
        line for text in paragraphs for line in wrap(text, 100, subsequent_indent="  ", **style)
    ]


def _cell(value: Any) -> str:
    return "-" if value is None else " ".join(str(value).split())


def _figure(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:z,.2f}"
    return f"{value:,}" if type(value) is int else value
