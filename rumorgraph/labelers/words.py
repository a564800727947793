"""Texts as bags of words, for the comparisons that need no model."""

import re
import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Texts: TypeAlias = Sequence[str] | pa.Array

# Python's \w leaves out the vowel signs of South and Southeast Asian scripts.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0eff])+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_ACCENT = re.compile(r"[\u0300-\u036f]|['’]s\b|(?<=\d),(?=\d{3})")
_STEM = 6  # a word's first letters stand for it: crude, but the same in every language
_STOP = frozenset(
    """a an the of to in on at by for with from as and or that this these those it its is are was
    were be been being has have had do does did will would he she they his her their i we you my
    our your says said say shows show de la el los las en y que un una le les des du et o os um uma
    da dos das em il di che der die und ein eine""".split()  # noqa: SIM905
)


def terms(text: str) -> list[str]:
    if text.isascii() and text.isalnum():  # most pieces are one plain word
        words = [text.lower()]
    else:
        words = _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))
    found = []
    for word in words:
        if not word.isascii() and _UNSPACED.search(word):
            found += [word[start : start + 2] for start in range(max(len(word) - 1, 1))]
        elif word not in _STOP:
            found.append(word if word.isdigit() else word.removesuffix("s")[:_STEM] or word)
    return found


def count_terms(texts: Texts, columns: dict[str, int], grow: bool) -> sparse.csr_array:
    """A row of counts for each text. New terms get a column if `grow`, and are dropped if not."""
    # Texts are cut at white space first, so that `terms` reads each distinct piece only once.
    split = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    pieces = split.flatten().dictionary_encode()
    indices: list[int] = []
    starts = [0]
    for piece in pieces.dictionary.to_pylist():
        found = terms(piece) if grow else filter(columns.__contains__, terms(piece))
        indices += [columns.setdefault(term, len(columns)) for term in found]
        starts.append(len(indices))
    uses = _ones(pieces.indices, split.offsets, len(starts) - 1)
    counts = uses @ _ones(indices, starts, max(len(columns), 1))
    counts.sort_indices()
    return counts


def frequencies(counts: sparse.csr_array) -> NDArray[np.int64]:
    """How many texts hold each term."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def tfidf(texts: Texts) -> sparse.csr_array:
    """Unit rows, in which rare terms weigh most."""
    return weighed(count_terms(texts, {}, grow=True))


def weighed(counts: sparse.csr_array) -> sparse.csr_array:
    """The `tfidf` of texts whose terms have been counted."""
    # As if ten more texts held none of the terms, or a small collection's shared words vanish.
    rarity = np.log((counts.shape[0] + 10) / np.maximum(frequencies(counts), 1))
    matrix = sparse.csr_array((rarity[counts.indices], counts.indices, counts.indptr), counts.shape)
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix


def _ones(indices: ArrayLike, starts: ArrayLike, width: int) -> sparse.csr_array:
    indices, starts = np.array(indices, np.int32), np.array(starts, np.int32)
    ones = np.ones(len(indices), np.float32)
    return sparse.csr_array((ones, indices, starts), (len(starts) - 1, width))
