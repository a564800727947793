"""Writes a GraphSet for another toolkit: what every export has, and `formats`."""

from typing import TYPE_CHECKING

from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.exporters.base import Exporter

FORMATS: Registry[type["Exporter"]] = Registry(
    "export format",
    "rumorgraph.exporters",
    {
        "pyg": "rumorgraph.exporters.formats.pyg:Pyg",
        "pyg-sharded": "rumorgraph.exporters.formats.pyg:PygSharded",
        "pyg-temporal": "rumorgraph.exporters.formats.pyg_temporal:PygTemporal",
        "dgl": "rumorgraph.exporters.formats.dgl_binary:Dgl",
        "dgl-csv": "rumorgraph.exporters.formats.dgl_csv:DglCsv",
        "parquet": "rumorgraph.exporters.formats.parquet:Parquet",
        "graphml": "rumorgraph.exporters.formats.graphml:GraphMl",
        "gexf": "rumorgraph.exporters.formats.gexf:Gexf",
        "upfd": "rumorgraph.exporters.formats.upfd:Upfd",
        "bigcn": "rumorgraph.exporters.formats.bigcn:BiGcn",
        "fang": "rumorgraph.exporters.formats.fang:Fang",
        "ogb": "rumorgraph.exporters.formats.ogb:Ogb",
        "care-gnn": "rumorgraph.exporters.formats.care_gnn:CareGnn",
        "gbad": "rumorgraph.exporters.formats.gbad:Gbad",
        "triples": "rumorgraph.exporters.formats.triples:Triples",
    },
)

__all__ = ["FORMATS"]
