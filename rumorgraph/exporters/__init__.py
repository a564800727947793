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
        "pyg-sharded": "rumorgraph.exporters.pyg:PygSharded",
        "pyg-temporal": "rumorgraph.exporters.pyg_temporal:PygTemporal",
        "dgl": "rumorgraph.exporters.dgl_binary:Dgl",
        "dgl-csv": "rumorgraph.exporters.dgl_csv:DglCsv",
        "parquet": "rumorgraph.exporters.parquet:Parquet",
        "graphml": "rumorgraph.exporters.graphml:GraphMl",
        "gexf": "rumorgraph.exporters.gexf:Gexf",
        "upfd": "rumorgraph.exporters.upfd:Upfd",
        "bigcn": "rumorgraph.exporters.bigcn:BiGcn",
        "fang": "rumorgraph.exporters.fang:Fang",
        "ogb": "rumorgraph.exporters.ogb:Ogb",
        "care-gnn": "rumorgraph.exporters.care_gnn:CareGnn",
        "gbad": "rumorgraph.exporters.gbad:Gbad",
        "triples": "rumorgraph.exporters.triples:Triples",
    },
)

__all__ = ["FORMATS"]
