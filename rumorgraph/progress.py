"""Progress on stderr, shown only on a terminal."""

import sys
from collections.abc import Collection, Iterable
from typing import TypeVar

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield the items, with a bar that vanishes when they are done."""
    if not sys.stderr.isatty():
        return items
    from rich import progress
    from rich.console import Console

    if total is None and isinstance(items, Collection):
        total = len(items)
    return progress.track(
        items, description, total=total, console=Console(stderr=True), transient=True
    )
