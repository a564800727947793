"""A GraphSet as plain arrays, and a module for each toolkit's form of them."""

from rumorgraph.graphs.convert.arrays import (
    Arrays,
    Packed,
    batch_of,
    blocks,
    first_numbers,
    has_parallel_edges,
)

__all__ = [
    "Arrays",
    "Packed",
    "batch_of",
    "blocks",
    "first_numbers",
    "has_parallel_edges",
]
