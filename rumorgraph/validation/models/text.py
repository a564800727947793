"""What the words give, with no graph."""

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import TfidfVectorizer

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import ArrayModel
from rumorgraph.validation.models.linear import fit_linear, probabilities

MAX_CHARACTERS = 2000  # of a story
MAX_POSTS = 100  # of those that follow it
_CHARACTER_BYTES = 70  # each starts four runs, which are counted, weighted and copied
# The ways of reading. Runs of characters serve misspellings, hashtags and scripts without spaces.
_READINGS: dict[str, dict[str, Any]] = {
    "words": {"ngram_range": (1, 2), "token_pattern": r"\w{1,30}"},
    "characters": {"ngram_range": (2, 5), "analyzer": "char_wb"},
    "replies": {"token_pattern": r"\w{2,30}"},
}
_WEIGHTS = {"replies": 0.7}


class Text(ArrayModel):
    """Logistic regression on the TF-IDF of a story's text, and of its replies as one bag."""

    random = False

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        worded = sum(any(map(str.isalnum, text)) for text in own_texts(data, data.train))
        return None if worded >= len(data.train) / 10 else "the stories have no text"

    @classmethod
    def training_bytes(cls, data: Dataset) -> float:
        lengths = np.asarray(pc.utf8_length(data.text).fill_null(0))[data.y >= 0]
        return float(_CHARACTER_BYTES * np.minimum(lengths, MAX_CHARACTERS).sum())

    def fit(self, data: Dataset, seed: int) -> None:
        known = np.concatenate([data.train, data.val])
        self.learnt, blocks = {}, []
        for reading, settings in _READINGS.items():
            vectorizer = TfidfVectorizer(sublinear_tf=True, max_features=50_000, **settings)
            texts = _texts(reading, data, known)
            if any(map(vectorizer.build_analyzer(), texts)):
                blocks.append(vectorizer.fit_transform(texts) * _WEIGHTS.get(reading, 1))
                self.learnt[f"{reading}.terms"] = vectorizer.get_feature_names_out().astype(str)
                self.learnt[f"{reading}.idf"] = vectorizer.idf_
        self.learnt["weights"] = fit_linear(data, hstack(blocks, "csr"), (1, 10, 100))

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        return probabilities(self._encode(data, targets), self.learnt["weights"])

    def _encode(self, data: Dataset, targets: np.ndarray) -> csr_matrix:
        blocks = []
        for reading, settings in _READINGS.items():
            if (terms := self.learnt.get(f"{reading}.terms")) is not None:
                vectorizer = TfidfVectorizer(
                    sublinear_tf=True, vocabulary=terms.tolist(), **settings
                )
                vectorizer.idf_ = self.learnt[f"{reading}.idf"]
                found = vectorizer.transform(_texts(reading, data, targets))
                blocks.append(found * _WEIGHTS.get(reading, 1))
        return hstack(blocks, "csr")


def own_texts(data: Dataset, targets: np.ndarray) -> list[str]:
    texts = data.text.take(targets).fill_null("").to_pylist()
    # NumPy's strings, which hold the vocabulary, cannot end in a NUL.
    return [re.sub(r"https?://\S+", "URL", t[:MAX_CHARACTERS]).replace("\0", " ") for t in texts]


def _texts(reading: str, data: Dataset, targets: np.ndarray) -> list[str]:
    if reading != "replies":
        return own_texts(data, targets)
    said = [""] * len(targets)
    if data.spec.rooted and not data.spec.target:
        nodes = data.nodes[data.spec.nodes[0].name]
        for graph, owner in zip(*data.items(targets), strict=True):
            after_root = nodes.rows["text"][nodes.offsets[graph] + 1 : nodes.offsets[graph + 1]]
            said[owner] += " " + " ".join(after_root.drop_null()[:MAX_POSTS].to_pylist())
    return [re.sub(r"@[\w.]+|https?://\S+", " ", text) for text in said]  # names are not words
