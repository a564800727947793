"""Encoders of text that need no model. Settings: the text's `column`, and the vector's `size`."""

from collections.abc import Iterable, Iterator
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.spec import Feature
from rumorgraph.graphs.targets import codes

MIN_TEXTS = 2  # a word of one text alone teaches nothing, and could identify its author
_CHUNK = 4 << 20  # bytes of text that are split at once
_NUMBERED = pa.dictionary(pa.int32(), pa.string())


def split_words(texts: pa.ChunkedArray | pa.Array) -> tuple[np.ndarray, pa.DictionaryArray]:
    """Each word in reading order, after the number of its text. Links and @names are not words."""
    owners, words = [np.zeros(0, np.int32)], []
    for start, chunk in _chunks(texts):
        owner, numbered = _split(chunk)
        owners.append(owner + np.int32(start))
        words.append(numbered)
    return np.concatenate(owners), pa.chunked_array(words, _NUMBERED).combine_chunks()


def word_counts(texts: pa.ChunkedArray | pa.Array) -> tuple[csr_array, pa.Array]:
    """How often each text has each word, and the words."""
    sizes, counts, words = [np.zeros(1, np.int64)], [np.zeros(0, np.float32)], []
    for _, chunk in _chunks(texts):
        owners, numbered = _split(chunk)
        cells = owners.astype(np.int64) << 32 | np.asarray(numbered.indices)
        cells, times = np.unique(cells, return_counts=True)
        sizes.append(np.bincount(cells >> 32, minlength=len(chunk)))
        counts.append(times.astype(np.float32))
        words.append(pa.DictionaryArray.from_arrays(cells.astype(np.int32), numbered.dictionary))
    joined = pa.chunked_array(words, _NUMBERED).combine_chunks()
    parts = np.concatenate(counts), np.array(joined.indices), np.concatenate(sizes).cumsum()
    return csr_array(parts, (len(texts), len(joined.dictionary))), joined.dictionary


def _chunks(texts: pa.ChunkedArray | pa.Array) -> Iterator[tuple[int, pa.Array]]:
    step = max(len(texts) * _CHUNK // max(texts.nbytes, 1), 1)
    for start in range(0, len(texts), step):
        chunk = texts[start : start + step].cast(pa.string())
        yield start, chunk.combine_chunks() if isinstance(chunk, pa.ChunkedArray) else chunk


def _split(texts: pa.Array) -> tuple[np.ndarray, pa.DictionaryArray]:
    # The patterns are slow, so they read each distinct piece between spaces only once.
    cut = pc.ascii_split_whitespace(texts)
    pieces = cut.flatten().dictionary_encode()
    plain = pc.utf8_lower(pieces.dictionary)
    plain = pc.replace_substring_regex(plain, r"https?://\S+|@[\w.]+", " ")
    # Chinese and Japanese put no spaces between words, so each character is one.
    spaced = pc.replace_substring_regex(plain, r"([\p{Han}\p{Hiragana}\p{Katakana}?!])", r" \1 ")
    lists = pc.split_pattern_regex(spaced, r"[^\pL\pM\pN?!]+")
    words = lists.flatten()
    numbered = pc.if_else(pc.equal(words, ""), None, words).dictionary_encode()
    used = pa.ListArray.from_arrays(lists.offsets, numbered.indices).take(pieces.indices)
    owners = np.asarray(pc.list_parent_indices(cut), np.int32)[pc.list_parent_indices(used)]
    numbers = used.flatten()
    real = np.asarray(numbers.is_valid())
    return owners[real], pa.DictionaryArray.from_arrays(numbers.drop_null(), numbered.dictionary)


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
