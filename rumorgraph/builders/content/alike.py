"""Ties texts to those that are most like them."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import norm, svds

from rumorgraph.builders.content.neighbours import nearest, unit
from rumorgraph.builders.content.ties import both_ways
from rumorgraph.builders.features import FeatureOptions
from rumorgraph.graphs import Feature
from rumorgraph.graphs.encoding.characters import common_runs, run_vectors
from rumorgraph.graphs.encoding.words import Hashed, word_counts

Measure = Literal["embedding", "words", "characters"]

DIMENSIONS = 256
_CELLS = 1 << 27  # of all the texts' vectors of characters: more texts get fewer columns
_HASHED = Feature(name="words", group="text", doc="", settings={"column": "text", "size": 512})


class AlikeOptions(FeatureOptions):
    neighbours: int = Field(5, ge=1, le=100)
    """How many of the most similar texts each text is tied to."""
    by: Measure = "embedding"
    """Compare texts by a model's embeddings, or by the TF-IDF of their words or characters."""
    max_ties: int = Field(50, ge=1, le=10_000)
    """Among nodes with something in common, each is tied to at most this many earlier ones."""

    @model_validator(mode="after")
    def _nothing_from_later(self) -> Self:
        if self.timed and self.by == "characters":
            raise ValueError("in time, compare by `embedding` or `words`")
        return self


def alike(texts: pa.ChunkedArray, options: AlikeOptions, cache: Path) -> pa.Table:
    """Edges weighted by the cosine. In time, a text is compared only with those before it."""
    rows = np.flatnonzero(texts.is_valid())
    if len(rows) < 2:
        return both_ways(rows[:0], rows[:0], rows[:0], options.by)
    vectors = _vectors(texts.drop_null(), options, cache)
    found, cosines = nearest(vectors, options.neighbours, earlier=options.timed)
    asker, place = np.nonzero(cosines > 0)
    return both_ways(rows[asker], rows[found[asker, place]], cosines[asker, place], options.by)


def tf_idf(texts: pa.ChunkedArray) -> csr_array:
    """A row of unit length for each text."""
    counts, _ = word_counts(texts)
    having = np.bincount(counts.indices, minlength=counts.shape[1])
    counts.data = (1 + np.log(counts.data)) * np.log((1 + len(texts)) / having)[counts.indices]
    scaled = diags_array(1 / np.maximum(norm(counts, axis=1), 1e-9)) @ counts
    return csr_array(scaled, dtype=np.float32)[:, having > 1]  # the rest tie nothing


def _vectors(texts: pa.ChunkedArray, options: AlikeOptions, cache: Path) -> np.ndarray:
    if options.by == "embedding":
        from rumorgraph.text.embedding import EMBEDDER, embed

        return embed(texts.to_pylist(), options.text_model or EMBEDDER, cache)
    if options.by == "characters":
        whole = texts.combine_chunks()
        size = int(np.clip(_CELLS // len(whole), DIMENSIONS, 3000))
        vectors = run_vectors(whole, common_runs(whole, size))
        vectors -= vectors.mean(axis=0)  # all texts have the common runs
        return unit(vectors)
    if options.timed:  # a word's rarity would come from later texts
        return Hashed(_HASHED, pa.table({})).encode(pa.table({"text": texts}))
    weights = tf_idf(texts)
    if min(weights.shape) <= 2 * DIMENSIONS:
        return unit(weights.toarray())
    left, values, _ = svds(weights, DIMENSIONS, v0=np.ones(min(weights.shape), np.float32))
    return unit(left * values)
