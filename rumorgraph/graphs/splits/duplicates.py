"""Finds texts that are the same or nearly so, in time that grows with their total length."""

from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SIMILARITY = 0.7  # the Jaccard index of two texts' pairs of neighbouring words
MIN_WORDS = 4  # shorter texts are alike by accident
OPENING = 1000  # characters compared; copies of an article differ most at their ends
# MinHash proposes a pair at the threshold with probability 1 - (1 - 0.7**3)**16 = 0.999.
_BANDS, _ROWS = 16, 3
_TEXTS = 4000  # read at a time, which bounds memory and keeps the hashing in the cache
_PAIRS = 20_000  # compared at a time
_MIX = np.uint64(0x9E3779B97F4A7C15)
_SHINGLES = (1 << 31) - 1  # a pair of words is a number below this


def near_duplicates(texts: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """Pairs of row numbers, of shape (2, pairs): enough to connect each set of copies."""
    from scipy.sparse import csr_array

    found = [_read(texts[start : start + _TEXTS]) for start in range(0, len(texts) + 1, _TEXTS)]
    sizes, shingles, buckets = (np.concatenate(each, axis=-1) for each in zip(*found, strict=True))
    del found
    present = np.flatnonzero(sizes)
    if not len(present):
        return np.empty((2, 0), np.int64)
    sizes = sizes[present]
    starts = np.append(0, sizes.cumsum()).astype(np.int32 if len(shingles) < _SHINGLES else int)
    sets = csr_array((np.ones(len(shingles), bool), shingles, starts), (len(sizes), _SHINGLES))
    pairs = _proposed(buckets)
    shared = np.zeros(pairs.shape[1])
    for start in range(0, len(shared), _PAIRS):
        left, right = pairs[:, start : start + _PAIRS]
        shared[start : start + _PAIRS] = np.diff(sets[left].multiply(sets[right]).tocsr().indptr)
    return present[pairs[:, shared >= SIMILARITY * (sizes[pairs].sum(axis=0) - shared)]]


def _proposed(buckets: np.ndarray) -> np.ndarray:
    """Only neighbours in a bucket are compared, so a bucket of n costs n and not n squared."""
    rng, size, keys = np.random.default_rng(0), buckets.shape[1], []
    for bucket in buckets:
        order = np.argsort(bucket)
        same = np.diff(bucket[order]) == 0
        crowd = np.sort(order[np.append(same, False) | np.append(False, same)])
        crowd = crowd[np.lexsort((rng.random(len(crowd)), bucket[crowd]))]
        same = np.diff(bucket[crowd]) == 0
        low, high = np.sort([crowd[:-1][same], crowd[1:][same]], axis=0)
        keys.append(low * size + high)
    return np.array(np.divmod(np.unique(np.concatenate(keys)), size))


def _read(texts: pa.ChunkedArray | pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How many shingles each text has; those shingles; by band, each such text's bucket."""
    owner, word = _words(texts)
    usable = (owner[1:] == owner[:-1]) & (np.bincount(owner)[owner[1:]] >= MIN_WORDS)
    shingle = ((word[:-1] << 32 | word[1:]) * _MIX >> 32) % _SHINGLES
    keys = np.sort((owner[1:] << 32 | shingle.astype(np.int64))[usable])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    sizes, shingles = np.bincount(keys >> 32, minlength=len(texts)), keys.astype(np.uint32)
    starts = (sizes.cumsum() - sizes)[sizes > 0]
    buckets = np.zeros((_BANDS, len(starts)), np.uint64)
    factors = np.random.default_rng(0).integers(1 << 32, size=(_BANDS, _ROWS), dtype=np.uint32) | 1
    for bucket, band in zip(buckets, factors, strict=True):
        for factor in band:
            bucket[:] = bucket * _MIX + np.minimum.reduceat(shingles * factor, starts)
    return sizes, shingles.view(np.int32), buckets


def _words(texts: pa.ChunkedArray | pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The row and the hash of each word that opens a text, without links, mentions or case."""
    text = pc.utf8_slice_codeunits(texts.cast(pa.large_string()).fill_null(""), 0, OPENING)
    text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    spaced = pc.ascii_split_whitespace(pc.replace_substring_regex(text, r"(?i)^rt\b", ""))
    # Each distinct token is read once. It can hold several words, or none.
    tokens = spaced.flatten().dictionary_encode()
    plain = pc.utf8_lower(tokens.dictionary)
    plain = pc.replace_substring_regex(plain, r"https?://\S+|\burl\b|@[\w.]+", " ")
    # These scripts put no space between words, so each character counts as one.
    plain = pc.replace_substring_regex(
        plain, r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])", r" \1 "
    )
    words = pc.utf8_split_whitespace(pc.replace_substring_regex(plain, r"[^\pL\pM\pN]+", " "))
    hashes = np.array(list(map(crc32, words.flatten().cast(pa.binary()).to_pylist())), np.uint64)
    hashed = pa.ListArray.from_arrays(words.offsets, hashes).take(tokens.indices)
    owner = np.asarray(pc.list_parent_indices(spaced))[np.asarray(pc.list_parent_indices(hashed))]
    word = np.asarray(hashed.flatten())
    return owner[word > 0], word[word > 0]  # an empty word's checksum is 0
