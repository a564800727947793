"""The graph kind `knowledge`."""

from rumorgraph.builders.content.knowledge.builder import Knowledge

__all__ = ["Knowledge"]
