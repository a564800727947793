"""Finds the few claims that a text could be about, by its words and by its meaning."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rumorgraph.labelers.words import count_terms, frequencies
from rumorgraph.text.embedding import embed

_K1, _B = 1.2, 0.75  # BM25's usual constants
_MEANING = 4  # the weight of the cosine against BM25, chosen on CheckThat!'s training tweets
_CELLS = 1 << 22  # scores held at once


class Hit(NamedTuple):
    row: int
    words: float  # BM25, as a share of the best claim's
    cosine: float
    coverage: float  # the share of the claim's words, by weight, that the text holds

    @property
    def score(self) -> float:
        return self.words + _MEANING * self.cosine


class Index:
    def __init__(self, documents: Sequence[str], cache: Path | None) -> None:
        self.documents = documents
        self.cache = cache
        self._vectors = embed(documents, cache=cache)
        self._columns: dict[str, int] = {}
        counts = count_terms(documents, self._columns, grow=True)
        held = frequencies(counts)
        rarity = np.log1p((len(documents) + 10 - held + 0.5) / (held + 0.5))[counts.indices]
        lengths = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
        damping = _K1 * (1 - _B + _B * lengths / max(counts.sum() / len(documents), 1))
        counts.data = rarity * counts.data * (_K1 + 1) / (counts.data + damping)
        self._totals = counts.sum(axis=1).clip(1e-9)
        self._weights = counts.T.tocsr()

    def search(
        self, texts: Sequence[str], most: int, without: Sequence[Collection[int]] = ()
    ) -> list[list[Hit]]:
        """The best claims for each text, best first. `without` hides some rows from each."""
        vectors = embed(texts, cache=self.cache)
        terms = count_terms(texts, self._columns, grow=False).sign()
        most, step = min(most, len(self.documents)), max(_CELLS // len(self.documents), 1)
        found: list[list[Hit]] = []
        for start in range(0, len(texts), step):
            bm25 = (terms[start : start + step] @ self._weights).toarray()
            cosines = vectors[start : start + step] @ self._vectors.T
            for scores, cosine in zip(bm25, cosines, strict=True):
                if without:
                    hidden = list(without[len(found)])
                    scores[hidden], cosine[hidden] = 0, -1
                words = scores / max(scores.max(), 1e-9)
                fused = words + _MEANING * cosine
                best = np.argpartition(-fused, most - 1)[:most]
                rows = sorted(best.tolist(), key=lambda row: (-fused[row], row))
                found.append(
                    [Hit(r, words[r], cosine[r], scores[r] / self._totals[r]) for r in rows]
                )
        return found
