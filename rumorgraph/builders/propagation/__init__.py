"""Who passed a story on to whom."""

from rumorgraph.builders.propagation.builder import Propagation

__all__ = ["Propagation"]
