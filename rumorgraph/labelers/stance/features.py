"""What the stance models read: cues, a post's place in its thread, its words and its embedding."""

from collections.abc import Callable
from pathlib import Path
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, diags_array, hstack

from rumorgraph.graphs.encoding.words import word_counts
from rumorgraph.labelers.stance.cues import cues, plain
from rumorgraph.text.cache import Floats, Item, cached
from rumorgraph.text.embedding import EMBEDDER, embed
from rumorgraph.text.hub import cache_name

BUCKETS = 2048  # words are hashed, so that the shipped weights hold no text
_EMBEDDED_CHARACTERS = 400
_PLACE = ("is_source", "is_direct", "by_source_author", "by_parent_author")
_TEXTS = ("text", "parent_text", "story_text")


def features(threads: pa.Table, embedded: bool, cache: Path | None) -> csr_array:
    """A row for each row of `threads.THREADS`. A block's scale sets how far fitting trusts it."""
    numbered = pa.concat_arrays([threads[name].combine_chunks() for name in _TEXTS])
    numbered = numbered.dictionary_encode()
    texts = numbered.dictionary
    own, parent, story = np.asarray(numbered.indices).reshape(len(_TEXTS), -1)
    place = np.column_stack([np.asarray(threads[name]) for name in _PLACE]).astype(np.float32)
    is_source, is_direct = place[:, :1], place[:, 1:2]
    is_reply = 1 - is_source

    def likeness(alike: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        pair = np.column_stack([alike(parent), alike(story)]) * is_reply
        return np.hstack([pair, pair**2, pair * is_direct])

    marks = cues(threads["remark"].combine_chunks())
    counts, words = word_counts(plain(texts))
    bags = diags_array(np.maximum(np.diff(counts.indptr), 1) ** -0.5) @ counts.sign()
    buckets = np.fromiter(map(crc32, words.cast(pa.binary()).to_pylist()), np.int64, len(words))
    columns = buckets[bags.indices] % BUCKETS
    hashed = csr_array((bags.data, columns, bags.indptr), (len(texts), BUCKETS))
    parents, of_parent = np.unique(parent, return_inverse=True)
    dense = [
        place,
        marks,
        marks * is_direct / 2,
        marks * is_source,
        cues(texts.take(parents))[of_parent] * is_reply / 4,
        likeness(lambda other: (bags[own] * bags[other]).sum(axis=1)),
    ]
    if embedded:
        vectors = embeddings(texts, cache)
        dense += [vectors[own], likeness(lambda other: (vectors[own] * vectors[other]).sum(1))]
    return csr_array(hstack([hashed[own], csr_array(np.hstack(dense))], "csr"))


def embeddings(texts: pa.Array, cache: Path | None) -> Floats:
    """Cached under the texts as they were written, by which `forget` finds them."""
    items = [(text,) for text in texts.to_pylist()]
    return cached(cache, cache_name("stance", EMBEDDER), items, _embedded)


def _embedded(items: list[Item]) -> Floats:
    bare = plain(pa.array([text for (text,) in items], pa.string()))
    return embed(pc.utf8_slice_codeunits(bare, 0, _EMBEDDED_CHARACTERS).to_pylist())
