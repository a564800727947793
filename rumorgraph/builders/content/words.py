"""The graph kind `words`: stories and their words, as in TextGCN (Yao et al. 2019)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field
from scipy.sparse import csr_array, eye_array

from rumorgraph import resources
from rumorgraph.builders.base import Builder
from rumorgraph.builders.content.stories import (
    TEXTS,
    StoryNodes,
    Timeless,
    in_one_graph,
    read_stories,
    require_room,
    require_text,
    workspace_graph,
)
from rumorgraph.builders.content.ties import BYTES_AN_EDGE, edge_rows
from rumorgraph.builders.features import FeatureOptions
from rumorgraph.builders.features.options import Group
from rumorgraph.errors import InputError
from rumorgraph.graphs import EdgeType, Feature, NodeType, Shard, Spec
from rumorgraph.graphs.encoding.words import split_words, word_counts
from rumorgraph.graphs.targets import codes
from rumorgraph.progress import track
from rumorgraph.store import Database

_CELLS = 1 << 22  # words of windows held at once
_TEXT_AT_ONCE = 12 << 20  # bytes
_BYTES_A_BYTE = 7  # of text: the texts, and the edges from stories to words

_CONTAINS = EdgeType(source="story", name="contains", target="word")
_NEAR = EdgeType(source="word", name="occurs_with", target="word", symmetric=True)
_OF_WORDS = tuple(
    Feature(name=name, group="network", doc=doc, encoding="count", optional=False)
    for name, doc in {"stories": "Stories that have the word.", "uses": "Its uses."}.items()
)


class WordsOptions(FeatureOptions, Timeless):
    window: int = Field(20, ge=2, le=200)
    """Words occur together when they are in one run of this many."""
    min_stories: int = Field(3, ge=2)
    """A word must be in this many stories."""
    vocabulary: int = Field(10_000, ge=1, le=1_000_000)
    """The most words. Those in most stories are kept."""

    def default_groups(self) -> tuple[Group, ...]:
        return "text", "network"


class Words(Builder[WordsOptions]):
    Options = WordsOptions

    @property
    def whole(self) -> bool:
        return True

    def spec(self, db: Database) -> Spec:
        features = StoryNodes(self.options, self.cache).declared()
        return Spec(
            nodes=(
                NodeType(name="story", identifies="story", features=features),
                NodeType(name="word", features=self.options.select(_OF_WORDS)),
            ),
            edges=(_CONTAINS, _NEAR),
            target="story",
        )

    def inputs(self, db: Database) -> dict[str, str]:
        return {"texts": TEXTS}

    def shard(self, db: Database, spec: Spec) -> Shard:
        require_room(db, "words", _BYTES_A_BYTE, lambda stories: 0)
        stories, counted = read_stories(db)
        require_text(stories, "words")
        names, counts = self._vocabulary(stories["text"])
        having = np.bincount(counts.indices, minlength=len(names))
        words = {
            "id": pc.binary_join_element_wise("word:", names, ""),
            "name": names,
            "stories": having,
            "uses": counts.sum(axis=0, dtype=np.int64),
        }
        counts.data *= np.log(len(stories) / having)[counts.indices]
        counts.eliminate_zeros()
        nodes = StoryNodes(self.options, self.cache).rows(stories)
        near = _by_pmi(stories["text"], names, self.options.window)
        return Shard(
            workspace_graph(nodes),
            # The weights come from all the stories, so the graph is of no one moment.
            {"story": nodes.drop_columns("time"), "word": in_one_graph(pa.table(words))},
            {
                _CONTAINS.relation: edge_rows(counts, "tfidf"),
                _NEAR.relation: edge_rows(near, "pmi"),
            },
            counted,
        )

    def _vocabulary(self, texts: pa.ChunkedArray) -> tuple[pa.Array, csr_array]:
        """The words that are kept, and how often each story has each."""
        counts, names = word_counts(texts)
        having = np.bincount(counts.indices, minlength=len(names))
        found = pa.table({"having": having, "name": names})
        ranked = np.asarray(
            pc.sort_indices(found, [("having", "descending"), ("name", "ascending")])
        )
        worded = np.asarray(pc.match_substring_regex(names, r"[\pL\pN]"))
        enough = worded & (having >= self.options.min_stories)
        kept = ranked[enough[ranked]][: self.options.vocabulary].astype(np.int64)
        if not len(kept):
            raise InputError(
                f"No word is in {self.options.min_stories} stories. Add stories, or lower "
                "`min_stories`."
            )
        return names.take(kept), counts[:, kept]


def _by_pmi(texts: pa.ChunkedArray, names: pa.Array, width: int) -> csr_array:
    """Ties the words that share more sliding windows than chance gives. A short text is one."""
    together, windows = csr_array((len(names), len(names)), dtype=np.int32), 0
    step = max(len(texts) * _TEXT_AT_ONCE // texts.nbytes, 1)
    for start in track(range(0, len(texts), step), "Counting pairs of words"):
        story, used = split_words(texts[start : start + step])
        word = codes(used.dictionary, names)[np.asarray(used.indices)].astype(np.int32)
        counted, more = _in_windows(story[word >= 0], word[word >= 0], len(names), width)
        together, windows = together + counted, windows + more
        size = texts.nbytes * _BYTES_A_BYTE + together.nnz * BYTES_AN_EDGE
        resources.require(size, "The graph of words", "lower `vocabulary` or `window`")
    alone = together.diagonal().astype(np.float64)
    pairs = (together + together.T).astype(np.float32)
    pairs.setdiag(0)
    pairs.data *= windows
    pairs.data /= np.repeat(alone, np.diff(pairs.indptr)) * alone[pairs.indices]
    np.log(np.maximum(pairs.data, 1), out=pairs.data)
    pairs.eliminate_zeros()
    return pairs


def _in_windows(
    story: np.ndarray, word: np.ndarray, size: int, width: int
) -> tuple[csr_array, int]:
    """How many windows have one word and after it another, or itself, and how many there are.

    Two uses count for the windows in which each is its word's first. Those begin after either
    word's use before, and no later than the first of the two.
    """
    place = np.arange(len(word), dtype=np.int32)
    begins, ends = (np.searchsorted(story, story, side) for side in ("left", "right"))
    latest = np.minimum(place, np.maximum(ends - width, begins)).astype(np.int32)
    earliest = np.maximum(place - width + 1, begins).astype(np.int32)
    order = np.argsort(word, kind="stable")
    again = np.flatnonzero(np.diff(word[order]) == 0)
    earliest[order[again + 1]] = np.maximum(earliest[order[again + 1]], order[again] + 1)

    following = sliding_window_view(np.append(word, np.zeros(width, np.int32)), width)
    opening = sliding_window_view(np.append(earliest, np.full(width, len(word), np.int32)), width)
    blocks, identity = [], eye_array(size, dtype=np.int32, format="csr")
    for uses in np.array_split(order, len(order) * width // _CELLS + 1):
        counts = latest[uses, None] + 1 - np.maximum(earliest[uses, None], opening[uses])
        starts = np.searchsorted(word[uses], np.arange(size + 1)).astype(np.int32) * width
        repeated = counts.clip(0).ravel(), following[uses].ravel(), starts
        # The product sums the repeats without sorting them.
        blocks.append((csr_array(repeated, (size, size)) @ identity).tocoo())
    data, rows, columns = (
        np.concatenate([getattr(block, part) for block in blocks])
        for part in ("data", "row", "col")
    )
    return csr_array((data, (rows, columns)), (size, size)), int((latest == place).sum())
