"""The floor that every other score is read against."""

import numpy as np

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import ArrayModel


class Majority(ArrayModel):
    """Always answers with the training set's commonest class."""

    random = False

    def fit(self, data: Dataset, seed: int) -> None:
        counts = np.bincount(data.y[data.train], minlength=self.layout.classes)
        self.learnt = {"shares": counts / counts.sum()}

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        return np.tile(self.learnt["shares"], (len(targets), 1))
