"""Raw feature columns become numbers here, by what was fitted on the training split."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.spec import Feature
from rumorgraph.registry import Registry


@dataclass(frozen=True)
class Training:
    """All that an encoder may learn from."""

    rows: Callable[[Sequence[str]], Iterator[pa.Table]]  # these columns of the training rows
    targets: pa.Table  # those of the training split
    everyone: pa.Table  # all targets, without the column `label`


class Encoder:
    """Its whole state is one table, so that it is saved without pickling."""

    # One that reads labels is fitted again at every build; the others stay frozen.
    reads_labels: ClassVar[bool] = False

    def __init__(self, feature: Feature, state: pa.Table) -> None:
        self.feature = feature
        self.state = state

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        """The state. With no rows, the training data never had the feature, and it is left out."""
        raise NotImplementedError

    def names(self) -> list[str]:
        """One for each column that `encode` gives."""
        return [self.feature.name]

    def encode(self, rows: pa.Table) -> np.ndarray:
        """float32, a row for each row, with NaN where the value is unknown."""
        raise NotImplementedError


ENCODINGS: Registry[type[Encoder]] = Registry(
    "encoding",
    "rumorgraph.encodings",
    {
        "raw": "rumorgraph.graphs.encoding.scalers:Raw",
        "number": "rumorgraph.graphs.encoding.scalers:Standardised",
        "count": "rumorgraph.graphs.encoding.scalers:LogStandardised",
        "vector": "rumorgraph.graphs.encoding.scalers:Vector",
        "hashing": "rumorgraph.graphs.encoding.words:Hashed",
        "tfidf": "rumorgraph.graphs.encoding.words:TfIdf",
        "characters": "rumorgraph.graphs.encoding.characters:Characters",
        "credibility": "rumorgraph.graphs.encoding.credibility:Credibility",
        "speaker_history": "rumorgraph.graphs.encoding.speakers:SpeakerHistory",
        "checked": "rumorgraph.graphs.checking.training:Checked",
    },
)


@dataclass(frozen=True)
class Column:
    """One column of an encoded feature matrix."""

    name: str
    group: str
    feature: str


class Encoders:
    """The fitted encoders of one table of a shard."""

    def __init__(self, encoders: Sequence[Encoder]) -> None:
        self.encoders = [encoder for encoder in encoders if len(encoder.state)]

    @property
    def columns(self) -> list[Column]:
        columns = []
        for encoder in self.encoders:
            feature = encoder.feature
            names = encoder.names() + [f"{feature.name}_missing"] * feature.optional
            columns += [Column(name, feature.group, feature.name) for name in names]
        return columns

    def encode(self, rows: pa.Table) -> np.ndarray:
        """The feature matrix. An unknown value is 0, with a 1 in its feature's mask."""
        # Filled a column at a time, which is several times faster in column-major order.
        matrix = np.empty((len(rows), len(self.columns)), np.float32, order="F")
        start = 0
        for encoder in self.encoders:
            width = len(encoder.names())
            block = matrix[:, start : start + width]
            block[:] = encoder.encode(rows).reshape(len(rows), width)
            unknown = ~np.isfinite(block)
            block[unknown] = 0
            start += width
            if encoder.feature.optional:
                matrix[:, start] = unknown.any(axis=1)
                start += 1
        return np.ascontiguousarray(matrix)
