"""Text as runs of one to three bytes, which keep capitals and punctuation, and so its style."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.encoding.words import MIN_TEXTS
from rumorgraph.graphs.spec import Feature

MAX_CHARACTERS = 5000  # of a text
_RUNS = 1 << 20  # hash values
_CHUNK = 256  # texts


class Characters(Encoder):
    """TF-IDF of the runs that most training texts have. Settings: `column` and `size`."""

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        columns = [rows[0] for rows in training.rows([feature.settings["column"]])]
        chunks = [column.unique().cast(pa.large_string()) for column in columns]
        texts = pa.chunked_array(chunks, pa.large_string()).unique().drop_null()
        return common_runs(texts, feature.settings["size"])

    def names(self) -> list[str]:
        return [f"{self.feature.name}_{index}" for index in range(len(self.state))]

    def encode(self, rows: pa.Table) -> np.ndarray:
        texts = rows[self.feature.settings["column"]].combine_chunks()
        vectors = run_vectors(texts, self.state)
        vectors[np.asarray(texts.is_null())] = np.nan
        return vectors


def common_runs(texts: pa.Array, size: int) -> pa.Table:
    having = np.zeros(_RUNS, np.int64)
    for _, counts in _counted(texts):
        np.add.at(having, counts.indices, 1)
    runs = np.argsort(-having, kind="stable")[: min(size, (having >= MIN_TEXTS).sum())]
    return pa.table({"run": runs, "idf": np.log((1 + len(texts)) / (1 + having[runs])) + 1})


def run_vectors(texts: pa.Array, runs: pa.Table) -> np.ndarray:
    """A row of unit length for each text."""
    vectors = np.zeros((len(texts), len(runs)), np.float32)
    for start, counts in _counted(texts):
        counts.data = 1 + np.log(counts.data)
        found = counts[:, runs["run"].to_numpy()].toarray() * runs["idf"].to_numpy()
        lengths = np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-9)
        vectors[start : start + _CHUNK] = found / lengths
    return vectors


def _counted(texts: pa.Array) -> Iterator[tuple[int, csr_array]]:
    for start in range(0, len(texts), _CHUNK):
        chunk = pc.utf8_slice_codeunits(texts[start : start + _CHUNK], 0, MAX_CHARACTERS)
        # How white space was laid out says where a text was copied from, not how it was written.
        encoded = [" ".join(text.split()).encode() for text in chunk.fill_null("").to_pylist()]
        byte = np.frombuffer(b"".join(encoded), np.uint8).astype(np.int64) + 1
        owner = np.repeat(np.arange(len(encoded)), list(map(len, encoded)))
        run, cells = np.zeros(len(byte) + 1, np.int64), []
        for extra in range(3):
            run = run[:-1] * 257 + byte[extra:]
            within = owner[: len(run)] == owner[extra:]
            hashed = (run * 2654435761 >> 12) & (_RUNS - 1)
            cells.append((owner[extra:] * _RUNS + hashed)[within].astype(np.int32))
        found, times = np.unique(np.concatenate(cells), return_counts=True)
        starts = np.searchsorted(found, np.arange(len(encoded) + 1) * _RUNS)
        parts = times.astype(np.float32), found & (_RUNS - 1), starts
        yield start, csr_array(parts, (len(encoded), _RUNS))
