"""What a story's own words give, with no graph."""

import numpy as np
from scipy.sparse import csr_matrix, hstack
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import ArrayModel

MAX_CHARACTERS = 2000
# Runs of characters also serve misspellings, hashtags and scripts without spaces.
_READINGS = {"word": (1, 2), "char_wb": (2, 5)}


class Text(ArrayModel):
    """Logistic regression on the TF-IDF of words and of runs of characters."""

    random = False

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        worded = sum(any(map(str.isalnum, text)) for text in _texts(data, data.train))
        return None if worded >= len(data.train) / 10 else "the stories have no text"

    def fit(self, data: Dataset, seed: int) -> None:
        """Chooses the regularisation on the validation set, and then learns from that set too."""
        known = np.concatenate([data.train, data.val])
        self.learnt, blocks = {}, []
        for reading in _READINGS:
            vectorizer = _vectorizer(reading, max_features=50_000)
            blocks.append(vectorizer.fit_transform(_texts(data, known)))
            self.learnt[f"{reading}.terms"] = vectorizer.get_feature_names_out().astype(str)
            self.learnt[f"{reading}.idf"] = vectorizer.idf_
        x, y, cut = hstack(blocks, "csr"), data.y[known], len(data.train)
        linear = LogisticRegression(class_weight="balanced", solver="newton-cg", warm_start=True)
        losses = {}
        for strength in (1, 10, 100):
            found = linear.set_params(C=strength).fit(x[:cut], y[:cut]).predict_proba(x[cut:])
            losses[strength] = data.validation_loss(found)
        linear.set_params(C=min(losses, key=losses.__getitem__)).fit(x, y)
        # With two classes there is one row of weights, which scores the second.
        weights = np.c_[linear.coef_, linear.intercept_]
        self.learnt["weights"] = np.pad(weights, ((int(len(weights) == 1), 0), (0, 0)))

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        weights = self.learnt["weights"]
        return softmax(self._encode(data, targets) @ weights[:, :-1].T + weights[:, -1], axis=1)

    def _encode(self, data: Dataset, targets: np.ndarray) -> csr_matrix:
        blocks = []
        for reading in _READINGS:
            vectorizer = _vectorizer(reading, vocabulary=self.learnt[f"{reading}.terms"].tolist())
            vectorizer.idf_ = self.learnt[f"{reading}.idf"]
            blocks.append(vectorizer.transform(_texts(data, targets)))
        return hstack(blocks, "csr")


def _vectorizer(reading: str, **vocabulary: object) -> TfidfVectorizer:
    return TfidfVectorizer(
        analyzer=reading,
        ngram_range=_READINGS[reading],
        token_pattern=r"\w{1,30}" if reading == "word" else None,
        sublinear_tf=True,
        **vocabulary,
    )


def _texts(data: Dataset, targets: np.ndarray) -> list[str]:
    texts = data.text.take(targets).fill_null("").to_pylist()
    # NumPy's strings, which hold the vocabulary, cannot end in a NUL.
    return [text[:MAX_CHARACTERS].replace("\0", " ") for text in texts]
