"""The graph kind `words`: stories and their words, as in TextGCN (Yao et al. 2019)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field
from scipy.sparse import csr_array, triu

from rumorgraph.builders.base import Builder
from rumorgraph.builders.content.stories import (
    TEXTS,
    StoryNodes,
    Timeless,
    in_one_graph,
    read_stories,
    require_text,
    workspace_graph,
)
from rumorgraph.builders.content.ties import both_ways, edge_rows
from rumorgraph.builders.features import FeatureOptions
from rumorgraph.builders.features.options import Group
from rumorgraph.errors import InputError
from rumorgraph.graphs import EdgeType, Feature, NodeType, Shard, Spec
from rumorgraph.graphs.encoding.words import split_words
from rumorgraph.store import Database

_CELLS = 1 << 22  # words of windows held at once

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
        stories, counted = read_stories(db)
        require_text(stories, "words")
        story, word, names = self._uses(stories["text"])
        counts = csr_array((np.ones(len(word)), (story, word)), (len(stories), len(names))).tocoo()
        having = np.bincount(counts.col, minlength=len(names))
        words = {
            "id": pc.binary_join_element_wise("word:", names, ""),
            "name": names,
            "stories": having,
            "uses": np.bincount(word, minlength=len(names)),
        }
        weight = counts.data * np.log(len(stories) / having)[counts.col]
        telling = weight > 0
        nodes = StoryNodes(self.options, self.cache).rows(stories)
        return Shard(
            workspace_graph(nodes),
            # The weights come from all the stories, so the graph is of no one moment.
            {"story": nodes.drop_columns("time"), "word": in_one_graph(pa.table(words))},
            {
                _CONTAINS.relation: edge_rows(
                    counts.row[telling], counts.col[telling], weight[telling], "tfidf"
                ),
                _NEAR.relation: _by_pmi(story, word, len(names), self.options.window),
            },
            counted,
        )

    def _uses(self, texts: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray, pa.Array]:
        """The story and the number of each use of a kept word, in reading order, and the words."""
        story, used = split_words(texts)
        word, names = np.asarray(used.indices), used.dictionary.cast(pa.string())
        having = np.bincount(np.unique(story.astype(np.int64) << 32 | word) & 0xFFFFFFFF)
        ranked = pa.table({"having": having, "name": names})
        kept = np.asarray(
            pc.sort_indices(ranked, [("having", "descending"), ("name", "ascending")])
        )
        worded = np.asarray(pc.match_substring_regex(names, r"[\pL\pN]"))
        kept = kept[(worded & (having >= self.options.min_stories))[kept]][
            : self.options.vocabulary
        ]
        if not len(kept):
            raise InputError(
                f"No word is in {self.options.min_stories} stories. Add stories, or lower "
                "`min_stories`."
            )
        number = np.full(len(names), -1)
        number[kept] = np.arange(len(kept))
        known = number[word] >= 0
        return story[known], number[word[known]], names.take(kept)


def _by_pmi(story: np.ndarray, word: np.ndarray, size: int, width: int) -> pa.Table:
    """Ties the words that share more sliding windows than chance gives. A short text is one."""
    place = np.arange(len(word))
    end = np.searchsorted(story, story, "right")
    starts = place[(place + width <= end) | (np.diff(story, prepend=-1) > 0)]
    together = csr_array((size, size))
    for chunk in np.array_split(starts, len(starts) * width // _CELLS + 1):
        spans = np.minimum(chunk[:, None] + np.arange(width), end[chunk, None] - 1)
        cells = np.arange(len(chunk)).repeat(width), word[spans].ravel()
        windows = csr_array((np.ones(spans.size), cells), (len(chunk), size)).sign()
        together += windows.T @ windows
    alone, pairs = together.diagonal(), triu(together, 1, "coo")
    pmi = np.log(pairs.data * len(starts) / (alone[pairs.row] * alone[pairs.col]))
    return both_ways(pairs.row[pmi > 0], pairs.col[pmi > 0], pmi[pmi > 0], "pmi")
