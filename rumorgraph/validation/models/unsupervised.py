"""The base of the models that learn without labels and say how unusual each target is."""

from abc import abstractmethod

import numpy as np
from scipy.special import expit

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import ArrayModel


class Unsupervised(ArrayModel):
    """The first class is the normal one. Labels set only the threshold."""

    @abstractmethod
    def learn(self, data: Dataset, seed: int) -> None:
        """Fill `learnt`."""

    @abstractmethod
    def oddness(self, data: Dataset) -> np.ndarray:
        """A score for each item: each graph, or each node of the target type."""

    def fit(self, data: Dataset, seed: int) -> None:
        self.learn(data, seed)
        scores, odd = self._scores(data, data.val), data.y[data.val] > 0
        values, place = np.unique(scores, return_inverse=True)
        gain = np.bincount(place, ~odd / max((~odd).sum(), 1) - odd / max(odd.sum(), 1)).cumsum()
        # Halfway to the next score, where the two kinds of error are least.
        threshold = values[gain.argmax() :][:2].mean()
        self.learnt["threshold"] = np.array([threshold, scores.std() or 1])

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        threshold, scale = self.learnt["threshold"]
        # Squashed gently, so that large scores keep their order.
        odd = expit(np.arcsinh((self._scores(data, targets) - threshold) / scale))
        others = self.layout.classes - 1
        return np.column_stack([1 - odd, *[odd / others] * others])

    def _scores(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        items, owner = data.items(targets)
        total = np.bincount(owner, self.oddness(data)[items], len(targets))
        return np.asarray(total / np.maximum(np.bincount(owner, minlength=len(targets)), 1))
