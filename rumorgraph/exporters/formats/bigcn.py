"""The text files of Bi-GCN and RvNN: trees of word counts."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from rumorgraph.exporters.base import Exporter
from rumorgraph.exporters.formats import lines
from rumorgraph.exporters.maps import named
from rumorgraph.graphs import Batch
from rumorgraph.graphs.encoding.words import MIN_TEXTS, word_counts
from rumorgraph.graphs.targets import codes

WORDS = 5000  # the width that Bi-GCN is written for

_CLASSES = ("non-rumor", "false", "true", "unverified")  # in the order of its labels


class BiGcn(Exporter):
    holds = frozenset({"labels"})
    needs_words = True
    caches = ("data/*graph/*.npz",)

    def left_out(self) -> dict[str, np.ndarray]:
        self.need_labelled_graphs()
        if not self.spec.tree:
            self.refuse("it holds trees (build propagation with `--set shape=replies`)")
        self._spelt = [name.replace("non-rumour", "non-rumor") for name in self.source.classes]
        self._four_classes = set(self._spelt) <= set(_CLASSES)
        if self._four_classes:
            ours = dict(zip(self._spelt, self.source.classes, strict=True))
            self.classes = [ours.get(name, name) for name in _CLASSES]
        elif len(self._spelt) != 2:
            self.refuse(f"it knows two classes, or these four: {', '.join(_CLASSES)}")
        nodes, edges = map(self.source.sizes, (self.spec.nodes[0].part, self.spec.edges[0].part))
        return {
            "no label": self.source.labels()[0] < 0,
            "Bi-GCN drops a tree of one node": nodes < 2,
            "not one tree": edges != nodes - 1,
        }

    def write(self, folder: Path) -> None:
        vocabulary = self._vocabulary()
        trees, labels = (folder / path for path in self._paths())
        trees.parent.mkdir(parents=True)
        with (trees.parent / "vocabulary.txt").open("wb") as file:
            lines.write(file, lines.joined(vocabulary, "\n"))
        with trees.open("wb") as tree_file, labels.open("wb") as label_file:
            for start, batch in self.shards():
                lines.write(tree_file, self._tree_lines(batch, start, vocabulary))
                number = np.arange(len(batch)) + start
                if self._four_classes:
                    pieces = named(batch.y, self._spelt), "\t-\t", number, "\n"
                else:
                    pieces = number, " ", batch.y, "\n"
                lines.write(label_file, lines.joined(*pieces))
        self.notes.append(
            f"Copy data/ into Bi-GCN's folder and run it on the dataset {trees.parent.name}. Word "
            "i is line i of vocabulary.txt, from 0; the words come from the training split. "
            "Bi-GCN draws its own random folds, which undo this set's protection against leaks."
        )

    def usage(self) -> str:
        trees, labels = self._paths()
        return (
            f'posts = [line.rstrip().split("\\t") for line in open("{trees}")]\n'
            f'labels = [line.split() for line in open("{labels}")]'
        )

    def _paths(self) -> tuple[str, str]:
        if self._four_classes:
            return "data/Twitter/data.TD_RvNN.vol_5000.txt", "data/Twitter/Twitter_label_All.txt"
        return "data/Weibo/weibotree.txt", "data/Weibo/weibo_id_label.txt"  # its layout for two

    def _counts(self, batch: Batch) -> tuple[csr_array, pa.Array]:
        return word_counts(self.source.text_for_counting(batch.nodes[self.spec.nodes[0].name]))

    def _vocabulary(self) -> pa.Array:
        """The words that most texts of the training split have."""
        texts: Counter[str] = Counter()
        for batch in self.source.batches():
            counts, words = self._counts(batch)
            graph = batch.nodes[self.spec.nodes[0].name].rows["graph"].to_numpy()
            tally = np.bincount(counts[batch.split[graph] == 0].indices, minlength=len(words))
            texts.update(dict(zip(words.to_pylist(), tally.tolist(), strict=True)))
        ranked = sorted((-count, word) for word, count in texts.items() if count >= MIN_TEXTS)
        if not ranked:
            self.refuse(
                "it holds word counts, and the training split has no text that may be shown"
            )
        return pa.array([word for _, word in ranked[:WORDS]])

    def _tree_lines(self, batch: Batch, start: int, vocabulary: pa.Array) -> pa.Array:
        nodes = batch.nodes[self.spec.nodes[0].name]
        graph, size = nodes.graph, nodes.offsets[-1]
        found, words = self._counts(batch)
        cells = found.tocoo()
        column = codes(words, vocabulary)[cells.col]
        known = column >= 0
        counts = csr_array(
            (cells.data[known], (cells.row[known], column[known])), (size, WORDS), int
        )
        bags = pc.if_else(np.diff(counts.indptr) > 0, lines.sparse_vectors(counts), "0:0")
        source, target = batch.edge_index(self.spec.edges[0].relation, joined=True)
        parent = np.zeros(size, int)
        parent[target] = nodes.position[source] + 1
        sizes: list[Any] = []
        if self._four_classes:
            parents = np.bincount(graph[np.unique(source)], minlength=len(batch))
            longest = np.maximum.reduceat(counts.sum(axis=1), nodes.offsets[:-1])
            sizes = [parents[graph], "\t", longest[graph], "\t"]
        above = lines.text(pa.array(parent, mask=parent == 0)).fill_null("None")
        return lines.joined(
            graph + start, "\t", above, "\t", nodes.position + 1, "\t", *sizes, bags, "\n"
        )
