"""Build, refresh, audit and export labelled misinformation graph datasets."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rumorgraph.errors import RumorgraphError

if TYPE_CHECKING:
    from rumorgraph.graphs import GraphSet
    from rumorgraph.workspace import Workspace

__all__ = ["GraphSet", "RumorgraphError", "Workspace"]

# Loaded on first use, so that `rumorgraph --help` does not wait for Arrow and DuckDB.
_LAZY = {"GraphSet": "rumorgraph.graphs", "Workspace": "rumorgraph.workspace"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'rumorgraph' has no attribute {name!r}")
    return resolve_name(f"{_LAZY[name]}:{name}")
