"""What training labels say of speakers."""

from collections.abc import Mapping
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.spec import Feature
from rumorgraph.graphs.splits import related
from rumorgraph.graphs.targets import class_names, codes


def kin_hashes(training: Training) -> np.ndarray:
    """For each of everyone, a number that is as good as random, and the same for related ones."""
    _, first, group = np.unique(related(training.everyone), return_index=True, return_inverse=True)
    ids = training.everyone["target_id"].take(first).to_pylist()
    return np.array([crc32(id_.encode()) for id_ in ids], np.int64)[group]


def without_records(targets: pa.Table, fitted: Mapping[tuple[str, str], pa.Table]) -> pa.Table:
    """The targets, with those whose labels are in the speakers' histories in no split."""
    for (_, feature), state in fitted.items():
        if feature == "speaker_history":
            counted = pc.is_in(targets["target_id"], state["story_id"].combine_chunks())
            split = pc.if_else(counted, None, targets["split"])
            targets = targets.set_column(targets.column_names.index("split"), "split", split)
    return targets


class SpeakerHistory(Encoder):
    """Stands in for LIAR's counts of a speaker's rulings, which include the row's own.

    In one graph a story can read its neighbours' features, so none may count a label that is
    trained on. The records are those of half the training stories, which then leave the split.
    """

    reads_labels = True

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        ids = training.targets["target_id"].combine_chunks()
        kin = kin_hashes(training)[codes(ids, training.everyone["target_id"].combine_chunks())]
        groups = np.unique(kin)
        aside = np.isin(kin, groups[: len(groups) // 2])
        spoken = pa.concat_tables(training.rows(["story_id", "speaker"]))
        target = codes(spoken["story_id"], ids)
        kept = np.append(aside, False)[target]
        kept &= bool(pc.count(spoken["speaker"].filter(kept)).as_py())  # or none has a speaker
        labels = training.targets["label"].take(target[kept])
        return spoken.filter(kept).append_column("label", labels)

    def names(self) -> list[str]:
        return [f"{self.feature.name}_{name}" for name in (*self._classes(), "stories")]

    def encode(self, rows: pa.Table) -> np.ndarray:
        records, classes = self.state.drop_null(), self._classes()
        speakers = records["speaker"].unique()
        counts = np.zeros((len(speakers) + 1, len(classes)), np.float32)  # the last is for -1
        np.add.at(
            counts, (codes(records["speaker"], speakers), codes(records["label"], classes)), 1
        )
        seen = counts[codes(rows["speaker"], speakers)]
        total = seen.sum(axis=1, keepdims=True)
        # One more story of each class, so that a short record says little.
        values = np.hstack(
            [(seen + 1) / (total + len(classes)) * len(classes) - 1, np.log1p(total)]
        )
        return np.where(total > 0, values, np.nan)

    def _classes(self) -> list[str]:
        return class_names(self.state["label"].unique().to_pylist())
