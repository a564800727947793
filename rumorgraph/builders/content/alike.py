"""Ties texts to those that are most like them."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator
from scipy.linalg import qr
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import norm

from rumorgraph.builders.content.neighbours import nearest, unit
from rumorgraph.builders.content.ties import BYTES_AN_EDGE, cells, edge_rows
from rumorgraph.builders.features import FeatureOptions
from rumorgraph.graphs import Feature
from rumorgraph.graphs.encoding.characters import common_runs, run_vectors
from rumorgraph.graphs.encoding.words import Hashed, word_counts

Measure = Literal["embedding", "words", "characters"]

DIMENSIONS = 256
_ITERATIONS = 3
_CELLS = 1 << 27  # of all the texts' vectors of characters: more texts get fewer columns
_WIDTHS = {"embedding": 512, "words": 3 * DIMENSIONS}  # numbers held for each text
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
        return edge_rows(csr_array((1, 1)), options.by)
    texts = texts.drop_null()
    # Of equal texts the earlier wins, so later copies are nobody's neighbours.
    among = _first_copies(texts, options.neighbours + 1)
    vectors = _vectors(texts, options, cache)
    found, cosines = nearest(vectors, options.neighbours, options.timed, among)
    asker, place = np.nonzero(cosines > 0)
    weights = cells(rows[asker], rows[found[asker, place]], cosines[asker, place])
    return edge_rows(weights.maximum(weights.T), options.by)


def needed(texts: int, options: AlikeOptions) -> int:
    """The bytes that `alike` holds at its peak, besides the texts."""
    width = _character_columns(texts) if options.by == "characters" else _WIDTHS[options.by]
    return texts * (4 * width + 2 * options.neighbours * BYTES_AN_EDGE)


def _first_copies(texts: pa.ChunkedArray, most: int) -> np.ndarray:
    """The rows of each text's first copies."""
    text = np.asarray(texts.combine_chunks().dictionary_encode().indices)
    order = np.argsort(text, kind="stable")
    return np.sort(order[np.arange(len(text)) - np.searchsorted(text[order], text[order]) < most])


def _character_columns(texts: int) -> int:
    return int(np.clip(_CELLS // max(texts, 1), DIMENSIONS, 3000))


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
        vectors = run_vectors(whole, common_runs(whole, _character_columns(len(whole))))
        vectors -= vectors.mean(axis=0)  # all texts have the common runs
        return unit(vectors)
    if options.timed:  # a word's rarity would come from later texts
        return Hashed(_HASHED, pa.table({})).encode(pa.table({"text": texts}))
    weights = tf_idf(texts)
    if min(weights.shape) <= 2 * DIMENSIONS:
        return unit(weights.toarray())
    # The directions in which the texts differ most, by subspace iteration from a fixed start.
    basis = np.random.default_rng(0).standard_normal((weights.shape[1], DIMENSIONS), np.float32)
    for _ in range(_ITERATIONS):
        basis = qr(weights.T @ (weights @ basis), overwrite_a=True, mode="economic")[0]
    return unit(weights @ basis)
