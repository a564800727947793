"""One module for each format. Exporters read only a GraphSet."""

from typing import TYPE_CHECKING

from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.exporters.base import Exporter

FORMATS: Registry[type["Exporter"]] = Registry(
    "export format",
    "rumorgraph.exporters",
    {
        "pyg": "rumorgraph.exporters.pyg:Pyg",
    },
)

__all__ = ["FORMATS"]
