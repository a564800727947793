"""A linear graph convolution at several depths, for sets with very few labels."""

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import among
from rumorgraph.validation.models.base import ArrayModel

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
        """Chooses the regularisation on the validation set, and then learns from that set too."""
        nodes = data.nodes[str(data.spec.target)]
        known = np.concatenate([data.train, data.val])
        items, cut = data.items(known)[0], len(data.train)
        group = np.unique([column.group for column in nodes.columns], return_inverse=True)[1]
        spread = np.sqrt(np.bincount(group, nodes.x[items].var(axis=0)))
        self.learnt = {"scale": (1 / np.maximum(spread, 1e-6))[group].astype(np.float32)}
        x, y = self._inputs(data, items), data.y[known]
        linear = LogisticRegression(class_weight="balanced", solver="newton-cg", warm_start=True)
        losses = {}
        for strength in (0.1, 1, 10):
            found = linear.set_params(C=strength).fit(x[:cut], y[:cut]).predict_proba(x[cut:])
            losses[strength] = data.validation_loss(found)
        linear.set_params(C=min(losses, key=losses.__getitem__)).fit(x, y)
        self.learnt |= {"weights": linear.coef_.T, "bias": linear.intercept_}

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        x = self._inputs(data, data.items(targets)[0])
        scores = x @ self.learnt["weights"] + self.learnt["bias"]
        # With two classes there is one column, which scores the second.
        return softmax(np.pad(scores, ((0, 0), (int(scores.shape[1] == 1), 0))), axis=1)

    def _inputs(self, data: Dataset, items: np.ndarray) -> np.ndarray:
        mean = among.averaging(among.merged(data))
        x = data.nodes[str(data.spec.target)].x * self.learnt["scale"]
        blocks = [x[items]]
        for _ in range(DEPTHS):
            x = mean @ x
            blocks.append(x[items])
        return np.hstack(blocks)
