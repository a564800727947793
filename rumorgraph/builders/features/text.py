"""Features of any node that has a text: its words and its style."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from rumorgraph.builders.features import style
from rumorgraph.builders.features.options import FeatureOptions
from rumorgraph.graphs import Feature


class TextFeatures:
    def __init__(self, options: FeatureOptions, cache: Path) -> None:
        self.options = options
        self.cache = cache

    def declared(self) -> tuple[Feature, ...]:
        """The groups `text` and `style`, if they are on, for a table with a `text` column."""
        groups = self.options.groups
        words = (self.vector("words", "text", "Its text", "text"),) if "text" in groups else ()
        return words + self.options.select(style.FEATURES)

    def columns(self, texts: pa.ChunkedArray | pa.Array) -> dict[str, pa.Array]:
        groups = self.options.groups
        columns = self.vector_column("words", texts) if "text" in groups else {}
        if "style" in groups:
            distinct, spread = _distinct(texts)
            columns |= {name: spread(values) for name, values in style.measure(distinct).items()}
        return columns

    def vector(self, name: str, group: str, what: str, column: str) -> Feature:
        """A feature that encodes a column of text in the way that the options ask for."""
        method = self.options.text or "tfidf"
        embedded = method == "embedding"
        return Feature(
            name=name,
            group=group,
            doc=f"{what}, by {method}.",
            encoding="vector" if embedded else method,
            instant=True,
            settings={"size": self._embed(["size"]).shape[1]}
            if embedded
            else {"column": column, "size": self.options.text_size},
        )

    def vector_column(self, name: str, texts: pa.ChunkedArray | pa.Array) -> dict[str, pa.Array]:
        """Embeddings are stored. The other methods read the text itself when it is encoded."""
        if self.options.text != "embedding":
            return {}
        distinct, spread = _distinct(texts)
        return {name: spread(vectors(self._embed(distinct.to_pylist() or ["size"])))}

    def _embed(self, texts: list[str]) -> np.ndarray:
        from rumorgraph.text.embedding import EMBEDDER, embed

        return embed(texts, self.options.text_model or EMBEDDER, self.cache)


def vectors(matrix: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(matrix.astype(np.float32).ravel(), matrix.shape[1])


def _distinct(texts: pa.ChunkedArray | pa.Array) -> tuple[pa.Array, Callable[[pa.Array], pa.Array]]:
    """The distinct texts, and a function that spreads values of them over all the rows."""
    whole = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    numbered = whole.dictionary_encode()
    return numbered.dictionary, lambda values: values.take(numbered.indices)
