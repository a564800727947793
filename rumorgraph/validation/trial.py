"""The folds that one validation scores, and whether they hold enough to score."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs import SPLITS, Batch, GraphSet
from rumorgraph.graphs.convert import Arrays
from rumorgraph.graphs.splits import SplitOptions, assign, folds
from rumorgraph.graphs.splits.grouping import Ties
from rumorgraph.graphs.splits.options import MIN_CLASS, TEST, TRAIN, VAL
from rumorgraph.graphs.targets import codes, with_column
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.validation.scoring import Tested
from rumorgraph.validation.shuffling import shuffled_labels

_MIN_EVENTS = 30  # fewer events than this say too little about how events vary


@dataclass
class Trial:
    graphs: GraphSet
    folds: list[pa.Table]  # the targets, with each fold's sides
    method: str
    notes: list[str]
    left_out: dict[str, int]

    @classmethod
    def of(cls, graphs: GraphSet, options: ValidationOptions) -> "Trial":
        """The split that was built and is exported, unless it has folds or another is asked for."""
        manifest = graphs.manifest
        built = SplitOptions.model_validate(manifest.split_options)
        wanted = SplitOptions.model_validate(manifest.split_options | options.resplit())
        trial = cls(graphs, [graphs.targets], manifest.split, manifest.notes, manifest.left_out)
        if wanted != built or wanted.folds or wanted.split in ("event", "published"):
            made = folds(graphs.targets, wanted)
            if wanted != built or len(made) > 1:
                tables = [split.targets for split in made]
                trial = cls(graphs, tables, made[0].method, made[0].notes, made[0].left_out)
        if options.shuffled_labels:
            trial.folds = [shuffled_labels(targets, wanted.seed) for targets in trial.folds]
            trial.notes = [*trial.notes, "The labels are shuffled: scores should be at chance."]
        return trial

    @property
    def targets(self) -> pa.Table:
        return self.folds[0]

    @property
    def classes(self) -> list[str]:
        return self.graphs.classes

    @cached_property
    def sides(self) -> np.ndarray:
        """A row for each fold and a column for each target."""
        return np.array([codes(targets["split"], SPLITS) for targets in self.folds])

    @cached_property
    def labels(self) -> np.ndarray:
        """Shaped like `sides`."""
        return np.array([codes(targets["label"], self.classes) for targets in self.folds])

    @cached_property
    def used(self) -> np.ndarray:
        """The targets that have a side in some fold."""
        return np.flatnonzero((self.sides >= 0).any(axis=0))

    @cached_property
    def copies(self) -> Ties:
        return Ties.by_text(self.targets)

    @cached_property
    def tested(self) -> Tested:
        fold, rows = np.nonzero(self.sides == TEST)
        return Tested(rows, self.labels[fold, rows], fold, self.units(rows))

    def units(self, rows: np.ndarray) -> np.ndarray:
        """A number for each of these targets, equal for those that are not independent."""
        among = np.isin(np.arange(len(self.targets)), self.used)
        ties = Ties.by_key(self.targets, "claim:") | self.copies
        unit = (ties | Ties.by_key(self.targets, "event:")).groups(among)[rows]
        sizes = np.bincount(unit, minlength=1)
        if sizes.sum() ** 2 < _MIN_EVENTS * (sizes**2).sum():  # large events count as fewer
            return ties.groups(among)[rows]
        return unit

    def batches(self) -> Iterator[Batch]:
        """The graphs, a shard at a time. Their `y` and `split` are the build's, not the folds'."""
        return self._arrays.batches()

    @cached_property
    def _arrays(self) -> Arrays:
        return Arrays(self.graphs)

    def owners(self, batch: Batch, node_type: str) -> np.ndarray:
        """The target that each node of this type belongs to, or -1."""
        nodes, target = batch.nodes[node_type].rows, self.graphs.spec.target
        if target is None:
            return np.asarray(batch.target[nodes["graph"].to_numpy()])
        if node_type == target:
            return batch.target
        if "story_id" not in nodes.column_names:
            return np.full(len(nodes), -1)
        return codes(nodes["story_id"], self.targets["target_id"].combine_chunks())

    def resplit(self, options: SplitOptions) -> "Trial":
        """The targets that are in use, under another split."""
        split = assign(self._labelled(), options)
        other = Trial(self.graphs, [split.targets], split.method, [], {})
        other.copies = self.copies
        return other

    def _labelled(self) -> pa.Table:
        """The targets, with labels only on those in use."""
        used = np.isin(np.arange(len(self.targets)), self.used)
        labels = pc.if_else(used, self.targets["label"], None)
        return with_column(self.targets, "label", labels.combine_chunks())

    def fitted(self, fold: int) -> GraphSet:
        """The graphs with encoders that saw only this fold's training targets."""
        if self.folds[fold].equals(self.graphs.targets):
            return self.graphs
        return self.graphs.with_targets(self.folds[fold])

    def counts(self, side: int) -> np.ndarray:
        """A row for each fold and a column for each class."""
        return np.array(
            [
                np.bincount(y[sides == side], minlength=len(self.classes))
                for y, sides in zip(self.labels, self.sides, strict=True)
            ]
        )

    def too_few(self) -> str | None:
        """Why no model can be scored, if none can."""
        if not len(self.used):
            return "no story has both a label and a side. `label` and `build` give them one"
        if len(self.classes) < 2:
            return f"every story has the one label {self.classes[0]!r}"
        held = {
            "the training set": self.counts(TRAIN).min(axis=0),
            "the test set": self.counts(TEST).sum(axis=0),
            "the validation set": self.counts(VAL).sum(axis=0),
        }
        pooled = ", or test on them all with --split grouped --folds 5" * (len(self.folds) == 1)
        for side, counts in held.items():
            if counts.min() < MIN_CLASS:
                return (
                    f"{side} has {counts.min()} of the class {self.classes[counts.argmin()]!r}, "
                    f"and a score needs {MIN_CLASS} of each class on each side. "
                    f"Add stories of that class{pooled}"
                )
        if not self.counts(VAL).sum(axis=1).all():
            return "a fold has no validation set. Ask for fewer folds"
        return None
