"""Step one: which claim a text is about."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rumorgraph.labelers.alignment.head import shipped
from rumorgraph.labelers.alignment.retrieval import Hit, Index
from rumorgraph.text.cache import Floats
from rumorgraph.text.pairs import relevance

CANDIDATES = 8
# The cross-encoder is the slow part, so it skips the hits that are this far behind the best, or
# this far from the text. Hardly any of the training tweets' right claims are.
_MAX_GAP = 1.0
_MIN_COSINE = 0.25

ABSOLUTE = slice(3)  # the features that do not depend on which other claims there are


class Match(NamedTuple):
    row: int
    chance: float  # that the text is about this claim


def document(claim: str, title: str | None) -> str:
    """How a claim is indexed: with its fact-check's title, which often words it another way."""
    return f"{claim} {title}" if title else claim


def shortlist(hits: list[Hit]) -> list[Hit]:
    return [h for h in hits if hits[0].score - h.score <= _MAX_GAP and h.cosine >= _MIN_COSINE]


def features(index: Index, queries: Sequence[str], lists: Sequence[list[Hit]]) -> list[Floats]:
    """For each query, a row for each of its hits."""
    found = [(query, hit) for query, hits in zip(queries, lists, strict=True) for hit in hits]
    logits = relevance([(q, index.documents[hit.row]) for q, hit in found], cache=index.cache)
    rows = [(x, h.cosine, h.coverage, h.words) for x, (_, h) in zip(logits, found, strict=True)]
    ends = np.cumsum([len(hits) for hits in lists])
    return np.split(np.array(rows, np.float32).reshape(-1, 4), ends[:-1])


def rank(index: Index, queries: Sequence[str], found: Sequence[list[Hit]]) -> list[list[Match]]:
    lists = [shortlist(hits) for hits in found]
    ranked = []
    for hits, read, rows in zip(found, lists, features(index, queries, lists), strict=True):
        order = np.argsort(-(rows @ shipped("rank").weights[:, 1]), kind="stable")
        chances = shipped("about").probabilities(rows[:, ABSOLUTE])[:, 1]
        ranked.append(
            [Match(read[place].row, float(chances[place])) for place in order]
            + [Match(hit.row, 0.0) for hit in hits if hit not in read]
        )
    return ranked


def match(index: Index, queries: Sequence[str]) -> list[list[Match]]:
    """The likeliest claims for each query, best first."""
    return rank(index, queries, index.search(queries, CANDIDATES))
