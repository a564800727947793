"""A linear graph convolution at several depths, for sets with very few labels."""

import numpy as np

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import among
from rumorgraph.validation.models.base import ArrayModel
from rumorgraph.validation.models.linear import fit_linear, probabilities

DEPTHS = 2


class MultiDepth(ArrayModel):
    """Logistic regression on a node's features and their means at each distance.

    It is Hu et al.'s multi-depth GCN without hidden layers, as in Wu et al. 2019. Each group of
    features counts the same, however many columns it has.
    """

    reads_edges = True
    random = False

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return among.unsuited(data)

    def fit(self, data: Dataset, seed: int) -> None:
        nodes = data.nodes[str(data.spec.target)]
        items = data.items(np.concatenate([data.train, data.val]))[0]
        group = np.unique([column.group for column in nodes.columns], return_inverse=True)[1]
        spread = np.sqrt(np.bincount(group, nodes.x[items].var(axis=0)))
        self.learnt = {"scale": (1 / np.maximum(spread, 1e-6))[group].astype(np.float32)}
        self.learnt["weights"] = fit_linear(data, self._inputs(data, items), (0.1, 1, 10))

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        return probabilities(self._inputs(data, data.items(targets)[0]), self.learnt["weights"])

    def _inputs(self, data: Dataset, items: np.ndarray) -> np.ndarray:
        mean = among.averaging(among.merged(data))
        x = data.nodes[str(data.spec.target)].x * self.learnt["scale"]
        blocks = [x[items]]
        for _ in range(DEPTHS):
            x = mean @ x
            blocks.append(x[items])
        return np.hstack(blocks)
