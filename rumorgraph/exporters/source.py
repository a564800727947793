"""A GraphSet as an export may show it. Every format reads through this, so none can leak."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.exporters.audience import OPEN_GROUPS, closed_targets, withheld_rows
from rumorgraph.exporters.options import ExportOptions
from rumorgraph.exporters.pseudonyms import Pseudonyms, as_numbers
from rumorgraph.graphs import Batch, Block, GraphSet
from rumorgraph.graphs.convert import Arrays, batch_of, blocks
from rumorgraph.graphs.encoding import Encoders

_STRUCTURE = ("graph", "source", "target", "weight", "basis")
_IDS = ("graph_id", "id", "story_id", "user_id", "series")
_NUMERIC = ("raw", "number", "count", "vector")  # encodings whose raw column holds only numbers


@dataclass
class _Shown(Block):
    """`rows` has only what may be shown. Encoders read the original, text and ids included."""

    original: pa.Table
    withheld: np.ndarray | None
    personal: bool  # its rows are posts or users

    def piece(self, rows: slice) -> Self:
        withheld = None if self.withheld is None else self.withheld[rows]
        return replace(super().piece(rows), original=self.original[rows], withheld=withheld)

    def encoded(self) -> np.ndarray:
        x = self.encoders.encode(self.original)
        if self.withheld is not None:
            for index, column in enumerate(self.encoders.columns):
                if column.group not in OPEN_GROUPS:
                    x[self.withheld, index] = column.name == f"{column.feature}_missing"
        return x


class Source(Arrays):
    """The rows of its batches have structure, times and raw numbers. `identities` adds ids."""

    def __init__(
        self,
        graphs: GraphSet,
        options: ExportOptions,
        pseudonyms: Pseudonyms,
        public_ids: pa.Array,
        *,
        words: bool,
    ) -> None:
        """`public_ids` are those of articles and claims, which name no user and no post."""
        super().__init__(graphs)
        self.name = graphs.manifest.name
        self.kind = graphs.manifest.kind
        self.options = options
        self.words = words or options.text
        self._pseudonyms = pseudonyms
        self._public_ids = public_ids
        self._graphs = graphs
        self._keep: np.ndarray | None = None
        self.numbers = np.arange(len(graphs), dtype=np.int32)  # each graph's, in the export
        self._closed: np.ndarray | None = None
        self._withheld: dict[int, dict[str, np.ndarray]] = {}  # by each batch's first graph
        if options.audience == "public":
            self._closed = closed_targets(graphs.targets, public_ids)
            self.encoders = self._public_encoders()

    def __len__(self) -> int:
        return len(self.numbers)

    def keep(self, graphs: np.ndarray) -> None:
        """Show only the graphs that the mask marks."""
        self._keep, self._withheld = graphs, {}
        self.numbers = self.numbers[: graphs.sum()]

    def batches(self) -> Iterator[Batch]:
        start = 0
        for batch in super().batches():
            keep = None if self._keep is None else self._keep[start : start + len(batch)]
            if keep is None or keep.any():
                kept = batch if keep is None or keep.all() else self._only(batch, keep)
                if start not in self._withheld:
                    self._withheld[start] = self._masks(kept)
                yield self._shown(kept, self._withheld[start])
            start += len(batch)

    @property
    def shard_count(self) -> int:
        return len(self._shards)

    def pieces(self) -> Iterator["Source"]:
        """A source for each shard that can be sent to a worker: arrays only, and never the key."""
        assert self._keep is None
        shared = {"timed": self.timed, "bases": self.bases}  # these are the whole set's
        for path, labels in zip(self._shards, self._labels, strict=True):
            piece = copy(self)
            vars(piece).update(shared, _shards=[path], _labels=[labels], _withheld={})
            del piece._graphs, piece._pseudonyms, piece.numbers
            if self._closed is None:
                del piece._public_ids
            yield piece

    def numbered(self) -> Iterator[tuple[int, Batch]]:
        """Each batch, after the number that its first graph has in the export."""
        start = 0
        for batch in self.batches():
            yield start, batch
            start += len(batch)

    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        """`y` and `split` of the whole set."""
        y, split = zip(*((batch.y, batch.split) for batch in self.batches()), strict=True)
        return np.concatenate(y), np.concatenate(split)

    def label_bases(self, target: np.ndarray) -> pa.ChunkedArray:
        rows = pa.array(target, mask=target < 0)
        return self._graphs.targets["basis"].take(rows)

    @cached_property
    def withheld(self) -> dict[str, int]:
        """By table, the rows that the audience gets as ids only."""
        counts = dict.fromkeys(self.spec.parts, 0)
        for batch in self.batches() if self._closed is not None else ():
            for part, block in blocks(batch, self.spec).items():
                assert isinstance(block, _Shown)
                counts[part] += 0 if block.withheld is None else int(block.withheld.sum())
        return {part: count for part, count in counts.items() if count}

    def identities(self, block: Block, held: list[np.ndarray] | None = None) -> dict[str, pa.Array]:
        """The block's ids, words and text, as far as they may be shown.

        `held` collects a number for each id, by which the workspace can tell what was exported.
        """
        assert isinstance(block, _Shown)
        rows, real = block.original, self.options.ids == "real"
        columns: dict[str, pa.Array] = {}
        for name in (name for name in _IDS if name in rows.column_names):
            if name == "story_id" and "graph" in rows.column_names and not self.spec.target:
                continue  # its graph has it
            if name == "story_id" and "graph_id" in columns and rows[name].equals(rows["graph_id"]):
                columns[name] = columns["graph_id"]
                continue
            ids = columns[name] = rows[name].cast(pa.string()).combine_chunks()
            if real and held is None:
                continue
            pseudonyms = self._pseudonyms.of(ids)
            if held is not None:
                held.append(as_numbers(pseudonyms))
            if not real:
                public = name != "user_id" and len(self._public_ids)
                columns[name] = self._unless_public(ids, pseudonyms) if public else pseudonyms
        if (words := self.words_of(block)) is not None:
            columns["name"] = words
        if self.options.text and "text" in rows.column_names:
            columns["text"] = _blanked(rows["text"], block.withheld).combine_chunks()
        return columns

    def words_of(self, block: Block) -> pa.Array | None:
        """The `name` of a concept or a relation, where it has one that may be shown."""
        assert isinstance(block, _Shown)
        wanted = self.options.text or (self.words and not block.personal)
        if not wanted or "name" not in block.original.column_names:
            return None
        words = _blanked(block.original["name"].cast(pa.string()), block.withheld)
        shown = words if self.options.ids == "real" else self._pseudonyms.in_words(words)
        return shown.combine_chunks()

    def text_for_counting(self, block: Block) -> pa.Array:
        """For a format that holds word counts. It must not write the text itself."""
        assert isinstance(block, _Shown) and self.words
        return _blanked(block.original["text"], block.withheld).fill_null("").combine_chunks()

    def authors(self) -> np.ndarray:
        """The numbers of those who first posted each story, for graphs that show no users."""
        return as_numbers(self._pseudonyms.of(self._graphs.targets["user_id"]))

    def _unless_public(self, ids: pa.Array, pseudonyms: pa.Array) -> pa.Array:
        # Few nodes are stories, and a prefix is much quicker to test than the whole id.
        maybe = np.any(
            [np.asarray(pc.starts_with(ids, p).fill_null(False)) for p in self._prefixes], 0
        )
        if not maybe.any():
            return pseudonyms
        maybe[maybe.copy()] = np.asarray(pc.is_in(ids.filter(maybe), self._public_ids))
        return pc.if_else(maybe, ids, pseudonyms)

    @cached_property
    def _prefixes(self) -> list[str]:
        prefixes = pc.utf8_slice_codeunits(self._public_ids, 0, 2).unique().to_pylist()
        return list(prefixes) if len(prefixes) < 8 else [""]

    def _masks(self, batch: Batch) -> dict[str, np.ndarray]:
        if self._closed is None:
            return {}
        return withheld_rows(batch, self.spec, self._closed, self._public_ids)

    def _public_encoders(self) -> dict[str, Encoders]:
        """A feature that no row may show goes altogether, and its vocabulary with it."""
        masks = map(self._masks, super().batches())
        shown = {part for each in masks for part, mask in each.items() if not mask.all()}
        return {
            part: Encoders(
                [e for e in fitted.encoders if part in shown or e.feature.group in OPEN_GROUPS]
            )
            for part, fitted in self.encoders.items()
        }

    def _shown(self, batch: Batch, masks: dict[str, np.ndarray]) -> Batch:
        personal = {kind.part for kind in self.spec.nodes if kind.identifies in ("post", "user")}
        parts: dict[str, Block] = {}
        for part, block in blocks(batch, self.spec).items():
            rows, mask, encoders = block.rows, masks.get(part), self.encoders[part]
            columns = {name: rows[name] for name in _STRUCTURE if name in rows.column_names}
            times = (name for name in ("time", "cutoff") if name in rows.column_names)
            columns |= {name: _blanked(rows[name], mask) for name in times}
            for feature in (encoder.feature for encoder in encoders.encoders):
                if feature.encoding in _NUMERIC:
                    hidden = None if feature.group in OPEN_GROUPS else mask
                    columns[feature.name] = _blanked(rows[feature.name], hidden)
            parts[part] = _Shown(
                pa.table(columns), block.offsets, encoders, rows, mask, part in personal
            )
        return batch_of(self.spec, parts, batch.y, batch.split, batch.target)

    def _only(self, batch: Batch, keep: np.ndarray) -> Batch:
        renumbered = np.cumsum(keep, dtype=np.int32) - np.int32(1)

        def kept(rows: pa.Table) -> pa.Table:
            rows = rows.filter(keep[rows["graph"].to_numpy()])
            graph = pa.array(renumbered[rows["graph"].to_numpy()])
            return rows.set_column(rows.schema.get_field_index("graph"), "graph", graph)

        shard = batch.shard
        nodes = {name: kept(rows) for name, rows in shard.nodes.items()}
        edges = {relation: kept(rows) for relation, rows in shard.edges.items()}
        return self._graphs.encode(
            replace(shard, graphs=shard.graphs.filter(keep), nodes=nodes, edges=edges)
        )


def _blanked(column: pa.ChunkedArray, mask: np.ndarray | None) -> pa.ChunkedArray:
    if mask is None or not mask.any():
        return column
    return column.take(pa.array(np.arange(len(column)), mask=mask))
