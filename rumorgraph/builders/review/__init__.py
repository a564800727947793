"""The graph kind `review`."""

from rumorgraph.builders.review.builder import Review

__all__ = ["Review"]
