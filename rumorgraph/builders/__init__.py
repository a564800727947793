"""One module for each kind of graph."""

from typing import Any

from rumorgraph.builders.base import Builder, GraphOptions
from rumorgraph.registry import Registry

KINDS: Registry[type[Builder[Any]]] = Registry(
    "graph kind",
    "rumorgraph.builders",
    {
        "propagation": "rumorgraph.builders.propagation:Propagation",
        "friendship": "rumorgraph.builders.friendship:Friendship",
        "stance": "rumorgraph.builders.stance:Stance",
        "hetero": "rumorgraph.builders.hetero:Hetero",
        "knowledge": "rumorgraph.builders.knowledge:Knowledge",
        "conceptual": "rumorgraph.builders.conceptual:Conceptual",
        "similarity": "rumorgraph.builders.similarity:Similarity",
        "words": "rumorgraph.builders.words:Words",
        "review": "rumorgraph.builders.review:Review",
    },
)

__all__ = ["KINDS", "Builder", "GraphOptions"]
