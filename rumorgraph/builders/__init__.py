"""One module for each kind of graph."""

from typing import Any

from rumorgraph.builders.base import Builder, GraphOptions
from rumorgraph.registry import Registry

KINDS: Registry[type[Builder[Any]]] = Registry(
    "graph kind",
    "rumorgraph.builders",
    {
        "propagation": "rumorgraph.builders.propagation:Propagation",
        "friendship": "rumorgraph.builders.relational.friendship:Friendship",
        "stance": "rumorgraph.builders.relational.stance:Stance",
        "hetero": "rumorgraph.builders.relational.hetero:Hetero",
        "knowledge": "rumorgraph.builders.content.knowledge:Knowledge",
        "conceptual": "rumorgraph.builders.content.conceptual:Conceptual",
        "similarity": "rumorgraph.builders.content.similarity:Similarity",
        "words": "rumorgraph.builders.content.words:Words",
        "review": "rumorgraph.builders.content.review:Review",
    },
)

__all__ = ["KINDS", "Builder", "GraphOptions"]
