"""Encoders of text that need no model. Settings: the text's `column`, and the vector's `size`."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.spec import Feature
from rumorgraph.graphs.targets import codes

MIN_TEXTS = 2  # a word of one text alone teaches nothing, and could identify its author


def split_words(texts: pa.ChunkedArray | pa.Array) -> tuple[np.ndarray, pa.DictionaryArray]:
    """Each word in reading order, after the number of its text. Links and @names are not words."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    plain = pc.replace_substring_regex(pc.utf8_lower(texts), r"https?://\S+|@[\w.]+", " ")
    # Chinese and Japanese put no spaces between words, so each character is one.
    spaced = pc.replace_substring_regex(plain, r"([\p{Han}\p{Hiragana}\p{Katakana}?!])", r" \1 ")
    lists = pc.split_pattern_regex(spaced, r"[^\pL\pM\pN?!]+")
    words = lists.flatten()
    real = pc.not_equal(words, "")
    owners = np.asarray(pc.list_parent_indices(lists).filter(real))
    return owners, words.filter(real).dictionary_encode()


def word_counts(texts: pa.ChunkedArray | pa.Array) -> tuple[csr_array, pa.Array]:
    """How often each text has each word, and the words."""
    owners, numbered = split_words(texts)
    places = owners, np.asarray(numbered.indices)
    shape = len(texts), len(numbered.dictionary)
    return csr_array((np.ones(len(numbered), np.float32), places), shape), numbered.dictionary


class _Words(Encoder):
    def projection(self, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Each word's column and weight."""
        raise NotImplementedError

    def encode(self, rows: pa.Table) -> np.ndarray:
        texts = rows[self.feature.settings["column"]].combine_chunks().dictionary_encode()
        counts, words = word_counts(texts.dictionary)
        counts.data = 1 + np.log(counts.data)
        column, weight = self.projection(words)
        shape = len(words), len(self.names())
        project = csr_array((weight.astype(np.float32), (np.arange(len(words)), column)), shape)
        vectors = (counts @ project).toarray()
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        unknown = np.full((1, shape[1]), np.nan, np.float32)
        return np.concatenate([vectors, unknown])[np.asarray(texts.indices.fill_null(-1))]


class Hashed(_Words):
    """Words hashed into a fixed number of signed columns: nothing is fitted."""

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        return pa.table({"size": [feature.settings["size"]]})

    def names(self) -> list[str]:
        return [f"{self.feature.name}_{index}" for index in range(self.feature.settings["size"])]

    def projection(self, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        hashes = np.fromiter(map(crc32, words.cast(pa.binary()).to_pylist()), np.int64, len(words))
        return (hashes >> 1) % self.feature.settings["size"], (hashes & 1) * 2 - 1


class TfIdf(_Words):
    """The words that most training texts have, weighted by their rarity there."""

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        columns = (rows[0] for rows in training.rows([feature.settings["column"]]))
        return vocabulary(columns, feature.settings["size"])

    def names(self) -> list[str]:
        return [f"{self.feature.name}:{word}" for word in self.state["word"].to_pylist()]

    def projection(self, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        column = codes(words, self.state["word"].combine_chunks())
        return np.maximum(column, 0), np.where(column < 0, 0, self.state["idf"].to_numpy()[column])


def vocabulary(columns: Iterable[pa.ChunkedArray], size: int) -> pa.Table:
    """The `size` commonest words with their `idf`. A repeated text counts once."""
    chunks = [column.unique().cast(pa.large_string()) for column in columns]
    texts = pa.chunked_array(chunks, pa.large_string()).unique().drop_null()
    counts, words = word_counts(texts)
    having = np.bincount(counts.indices, minlength=len(words))
    idf = np.log((1 + len(texts)) / (1 + having)) + 1
    found = pa.table({"word": words.cast(pa.string()), "texts": having, "idf": idf})
    found = found.filter(having >= MIN_TEXTS)
    return found.sort_by([("texts", "descending"), ("word", "ascending")]).slice(0, size)
