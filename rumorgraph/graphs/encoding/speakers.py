"""What training labels say of speakers, and the folds that keep a story's own label out."""

from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.spec import Feature
from rumorgraph.graphs.splits import related
from rumorgraph.graphs.targets import class_names, codes

FOLDS = 10


def with_folds(records: pa.Table, training: Training) -> pa.Table:
    """An encoder's state: the records with a `fold`, then a row for each story that has a fold.

    A training story shares its fold with its kin. A story may use the records of other folds.
    """
    ids = training.everyone["target_id"].combine_chunks()
    kin = related(training.everyone)
    _, first, group = np.unique(kin, return_index=True, return_inverse=True)
    fold = np.array([crc32(id_.encode()) % FOLDS for id_ in ids.take(first).to_pylist()])[group]
    trained = np.isin(kin, kin[codes(training.targets["target_id"], ids)])
    stories = pa.table({"story_id": ids, "fold": fold}).filter(trained & bool(len(records)))
    records = records.append_column("fold", pa.array(fold[codes(records["story_id"], ids)]))
    return pa.concat_tables([records, stories], promote_options="default").combine_chunks()


def folds_of(stories: pa.ChunkedArray, state: pa.Table) -> np.ndarray:
    """-1 for a story that is no kin of a training story, and may use every record."""
    return np.append(state["fold"], -1)[codes(stories, state["story_id"].combine_chunks())]


class SpeakerHistory(Encoder):
    """Stands in for LIAR's counts of a speaker's rulings, which include the row's own."""

    reads_labels = True

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        spoken = pa.concat_tables(training.rows(["story_id", "speaker"])).drop_null()
        target = codes(spoken["story_id"], training.targets["target_id"].combine_chunks())
        labels = training.targets["label"].take(target[target >= 0])
        return with_folds(spoken.filter(target >= 0).append_column("label", labels), training)

    def names(self) -> list[str]:
        return [f"{self.feature.name}_{name}" for name in (*self._classes(), "stories")]

    def encode(self, rows: pa.Table) -> np.ndarray:
        records, classes = self.state.filter(pc.field("label").is_valid()), self._classes()
        speakers = records["speaker"].unique()
        # The last speaker and the last fold stay empty, for -1 to select.
        counts = np.zeros((len(speakers) + 1, FOLDS + 1, len(classes)), np.float32)
        cells = codes(records["speaker"], speakers), records["fold"].to_numpy()
        np.add.at(counts, (*cells, codes(records["label"], classes)), 1)
        speaker = codes(rows["speaker"], speakers)
        seen = counts.sum(axis=1)[speaker] - counts[speaker, folds_of(rows["story_id"], self.state)]
        total = seen.sum(axis=1, keepdims=True)
        # One more story of each class, so that a short record says little.
        values = np.hstack(
            [(seen + 1) / (total + len(classes)) * len(classes) - 1, np.log1p(total)]
        )
        return np.where(total > 0, values, np.nan)

    def _classes(self) -> list[str]:
        return class_names(self.state["label"].unique().to_pylist())
