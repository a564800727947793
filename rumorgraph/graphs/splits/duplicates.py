"""Finds texts that are the same or nearly so, in time that grows with their total length."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SIMILARITY = 0.7  # the Jaccard index of two texts' pairs of neighbouring words
MIN_WORDS = 4  # shorter texts are alike by accident
OPENING = 1000  # characters compared; copies of an article differ most at their ends
# MinHash proposes a pair at the threshold with probability 1 - (1 - 0.7**3)**16 = 0.999.
_BANDS, _ROWS = 16, 3
_CHUNK = 100_000


def near_duplicates(texts: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Pairs of row numbers, of shape (2, pairs): enough to connect each set of copies."""
    from scipy.sparse import csr_array

    owner, shingle = _shingles(texts)
    if not len(owner):
        return np.empty((2, 0), np.int64)
    present, owner = np.unique(owner, return_inverse=True)
    sets = csr_array((np.ones(len(owner), bool), (owner, shingle)))
    sizes = np.diff(sets.indptr)
    rng = np.random.default_rng(0)
    proposed = []
    for _ in range(_BANDS):
        bucket = np.zeros(len(present), np.uint64)
        for _ in range(_ROWS):
            hashes = rng.integers(1 << 32, size=sets.shape[1], dtype=np.uint32)
            least = np.minimum.reduceat(hashes[sets.indices], sets.indptr[:-1])
            bucket = bucket * np.uint64(0x9E3779B97F4A7C15) + least
        # Only neighbours in a bucket are compared, so a bucket of n costs n and not n squared.
        order = np.lexsort((rng.random(len(bucket)), bucket))
        same = bucket[order[1:]] == bucket[order[:-1]]
        ends = np.sort([order[:-1][same], order[1:][same]], axis=0)
        proposed.append(ends[0] * len(present) + ends[1])
    pairs = np.array(np.divmod(np.unique(np.concatenate(proposed)), len(present)))
    shared = np.zeros(pairs.shape[1])
    for start in range(0, len(shared), _CHUNK):
        left, right = pairs[:, start : start + _CHUNK]
        shared[start : start + _CHUNK] = np.diff(sets[left].multiply(sets[right]).tocsr().indptr)
    return present[pairs[:, shared >= SIMILARITY * (sizes[pairs].sum(axis=0) - shared)]]


def words(texts: pa.ChunkedArray | pa.Array) -> tuple[np.ndarray, pa.Array]:
    """The words that open each text, without links, mentions or case, and the row of each."""
    text = pc.utf8_lower(pc.utf8_slice_codeunits(texts.cast(pa.large_string()), 0, OPENING))
    text = pc.replace_substring_regex(text, r"https?://\S+|\burl\b|^rt\b|@[\w.]+", " ")
    # These scripts put no space between words, so each character counts as one.
    text = pc.replace_substring_regex(text, r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])", r" \1 ")
    lists = pc.utf8_split_whitespace(pc.replace_substring_regex(text, r"[^\pL\pM\pN]+", " "))
    if isinstance(lists, pa.ChunkedArray):
        lists = lists.combine_chunks()
    found = lists.flatten()
    real = pc.not_equal(found, "")
    return np.asarray(pc.list_parent_indices(lists).filter(real)), found.filter(real)


def _shingles(texts: pa.ChunkedArray | pa.Array) -> tuple[np.ndarray, np.ndarray]:
    owner, found = words(texts)
    word = np.asarray(found.dictionary_encode().indices, np.int64)
    usable = (owner[1:] == owner[:-1]) & (np.bincount(owner)[owner[1:]] >= MIN_WORDS)
    pairs = (word[:-1] * len(word) + word[1:])[usable]
    return owner[1:][usable], np.asarray(pa.array(pairs).dictionary_encode().indices)
