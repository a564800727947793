"""GraphSet, its splits and its fitted encoders."""

from rumorgraph.graphs.batch import Batch, Block
from rumorgraph.graphs.graphset import GraphSet
from rumorgraph.graphs.shard import Shard
from rumorgraph.graphs.spec import EdgeType, Feature, NodeType, Relation, Spec
from rumorgraph.graphs.targets import SPLITS

__all__ = [
    "SPLITS",
    "Batch",
    "Block",
    "EdgeType",
    "Feature",
    "GraphSet",
    "NodeType",
    "Relation",
    "Shard",
    "Spec",
]
