"""Encoders of columns that are numbers already."""

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.spec import Feature


def floats(column: pa.ChunkedArray) -> np.ndarray:
    """The column with NaN for null."""
    return np.asarray(column.cast(pa.float32(), safe=False))


def _seen(feature: Feature, training: Training) -> bool:
    columns = (rows[0] for rows in training.rows([feature.name]))
    return not feature.optional or any(column.null_count < len(column) for column in columns)


class Raw(Encoder):
    """Flags, shares and values that a dataset has scaled itself: used as they are."""

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        return pa.table({"seen": pa.array([True] * _seen(feature, training), pa.bool_())})

    def encode(self, rows: pa.Table) -> np.ndarray:
        return floats(rows[self.feature.name])


class Vector(Raw):
    """A fixed-size list, used as it is. Settings: `size`, or `columns` to name each."""

    def names(self) -> list[str]:
        settings = self.feature.settings
        if "columns" in settings:
            return list(settings["columns"])
        return [f"{self.feature.name}_{index}" for index in range(settings["size"])]

    def encode(self, rows: pa.Table) -> np.ndarray:
        column = rows[self.feature.name].combine_chunks()
        width = len(self.names())
        matrix = np.full((len(rows), width), np.nan, np.float32)
        matrix[np.asarray(column.is_valid())] = floats(column.flatten()).reshape(-1, width)
        return matrix


class Standardised(Encoder):
    """Shifted and scaled to the training rows' mean of 0 and deviation of 1."""

    @staticmethod
    def values(column: pa.ChunkedArray) -> np.ndarray:
        return floats(column)

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        counts, means, variances = [], [], []
        for rows in training.rows([feature.name]):
            values = cls.values(rows[0].drop_null()).astype(np.float64)
            if len(values := values[np.isfinite(values)]):
                counts.append(len(values))
                means.append(values.mean())
                variances.append(values.var())
        if not counts:
            return pa.table({"mean": pa.array([], pa.float64())})
        mean = np.average(means, weights=counts)
        spread = np.sqrt(np.average(variances + (np.array(means) - mean) ** 2, weights=counts))
        return pa.table({"mean": [mean], "scale": [spread if spread > 1e-9 else 1.0]})

    def encode(self, rows: pa.Table) -> np.ndarray:
        mean, scale = (np.float32(self.state[name][0].as_py()) for name in ("mean", "scale"))
        return (self.values(rows[self.feature.name]) - mean) / scale


class LogStandardised(Standardised):
    """For heavy-tailed counts and durations: log(1 + x), keeping the sign, then standardised."""

    @staticmethod
    def values(column: pa.ChunkedArray) -> np.ndarray:
        values = floats(column)
        return np.copysign(np.log1p(np.abs(values)), values)
