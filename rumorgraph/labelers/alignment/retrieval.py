"""Finds the few claims that a text could be about, by its words and by its meaning."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rumorgraph.labelers.words import count_terms, frequencies
from rumorgraph.text.cache import Floats
from rumorgraph.text.embedding import embed

_K1, _B = 1.2, 0.75  # BM25's usual constants
_MEANING = 4  # the weight of the cosine against BM25, chosen on CheckThat!'s training tweets
EXACT = 20_000  # claims
_POSTINGS = 500  # above that, the claims that one word can lead to
_LIKELIEST = 50  # and the claims that a text is compared with
_CELLS = 1 << 22  # scores held at once
_BLOCK = 200  # texts
_EMBEDDED_AT_ONCE = 20_000

_Compared = tuple[np.ndarray, np.ndarray, np.ndarray]  # claims' rows, their BM25 and their cosines


class Hit(NamedTuple):
    row: int
    words: float  # BM25, as a share of the best claim's
    cosine: float
    coverage: float  # the share of the claim's words, by weight, that the text holds

    @property
    def score(self) -> float:
        return self.words + _MEANING * self.cosine


class Index:
    """Up to EXACT claims, a text is compared with every one. Above, or if not `exact`, it is with
    those that share most words with it, so that its time does not grow with the claims.
    """

    def __init__(self, documents: Sequence[str], cache: Path | None, exact: bool = True) -> None:
        self.documents = documents
        self.cache = cache
        self._columns: dict[str, int] = {}
        counts = count_terms(documents, self._columns, grow=True)
        held = frequencies(counts)
        rarity = np.log1p((len(documents) + 10 - held + 0.5) / (held + 0.5))[counts.indices]
        lengths = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
        damping = _K1 * (1 - _B + _B * lengths / max(counts.sum() / len(documents), 1))
        counts.data = rarity * counts.data * (_K1 + 1) / (counts.data + damping)
        self._weights = counts
        self._totals = counts.sum(axis=1).clip(1e-9)
        self._exact = exact and len(documents) <= EXACT
        self._postings = counts.T.tocsr() if self._exact else _heaviest(counts.T.tocsr())
        self._vectors: Floats | None = None
        self._embedded = np.zeros(len(documents), bool)

    def search(
        self, texts: Sequence[str], most: int, without: Sequence[Collection[int]] = ()
    ) -> list[list[Hit]]:
        """The best claims for each text, best first. `without` hides some rows from each."""
        terms = count_terms(texts, self._columns, grow=False).sign()
        compare = self._with_all if self._exact else self._with_likeliest
        found: list[list[Hit]] = []
        for rows, scores, cosines in compare(terms, embed(texts, cache=self.cache)):
            if without:
                hidden = np.isin(rows, list(without[len(found)]))
                scores[hidden], cosines[hidden] = 0, -1
            words = scores / scores.max(initial=1e-9)
            fused = words + _MEANING * cosines
            best = _largest(fused, most)
            best = best[np.lexsort((rows[best], -fused[best]))]
            columns = (
                rows[best],
                words[best],
                cosines[best],
                scores[best] / self._totals[rows[best]],
            )
            found.append(list(map(Hit, *(column.tolist() for column in columns))))
        return found

    def _with_all(self, terms: csr_array, vectors: Floats) -> Iterator[_Compared]:
        rows = np.arange(len(self.documents))
        claims, step = self._embed(rows), max(_CELLS // len(rows), 1)
        for start in range(0, len(vectors), step):
            scores = (terms[start : start + step] @ self._postings).toarray()
            yield from zip(repeat(rows), scores, vectors[start : start + step] @ claims.T)

    def _with_likeliest(self, terms: csr_array, vectors: Floats) -> Iterator[_Compared]:
        likeliest, scores = [], []
        for start in range(0, len(vectors), _BLOCK):
            block = terms[start : start + _BLOCK]
            rough = block @ self._postings
            spans = pairwise(rough.indptr)
            lists = [rough.indices[a:b][_largest(rough.data[a:b], _LIKELIEST)] for a, b in spans]
            sizes = list(map(len, lists))
            askers = block[np.repeat(np.arange(len(lists)), sizes)]
            exact = (askers * self._weights[np.concatenate(lists)]).sum(axis=1)
            likeliest += lists
            scores += np.split(exact, np.cumsum(sizes)[:-1])
        claims = self._embed(np.unique(np.concatenate(likeliest)))
        for rows, own, vector in zip(likeliest, scores, vectors, strict=True):
            yield rows, own, claims[rows] @ vector

    def _embed(self, rows: np.ndarray) -> Floats:
        """A vector for each claim, of which only those that were ever asked for are filled in."""
        new = rows[~self._embedded[rows]]
        for part in np.array_split(new, len(new) // _EMBEDDED_AT_ONCE + 1):
            vectors = embed([self.documents[row] for row in part], cache=self.cache)
            if self._vectors is None:
                self._vectors = np.zeros((len(self.documents), vectors.shape[1]), np.float32)
            self._vectors[part], self._embedded[part] = vectors, True
        assert self._vectors is not None
        return self._vectors


def _heaviest(postings: csr_array) -> csr_array:
    """For each term, only the claims in which it weighs most."""
    for term in np.flatnonzero(np.diff(postings.indptr) > _POSTINGS):
        weights = postings.data[slice(*postings.indptr[term : term + 2])]
        weights[np.argsort(-weights, kind="stable")[_POSTINGS:]] = 0
    postings.eliminate_zeros()
    return postings


def _largest(scores: np.ndarray, count: int) -> np.ndarray:
    return (
        np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    )
