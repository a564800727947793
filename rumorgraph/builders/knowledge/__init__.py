"""The graph kind `knowledge`."""

from rumorgraph.builders.knowledge.builder import Knowledge

__all__ = ["Knowledge"]
