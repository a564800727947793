"""The graph kind `review`."""

from rumorgraph.builders.content.review.builder import Review

__all__ = ["Review"]
