"""What the features give with no edges."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.ensemble import GradientBoostingClassifier

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import ArrayModel

ROUNDS = 150
DEPTH = 3
_TREE = ("children_left", "children_right", "feature", "threshold", "value")


class Features(ArrayModel):
    """Boosted trees on a node's features, or on a graph's root, means, deviations and size."""

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        featureless = data.spec.target and not data.nodes[data.spec.target].columns
        return "the nodes to score have no features" if featureless else None

    @classmethod
    def training_bytes(cls, data: Dataset) -> float:
        return max(nodes.x.nbytes + 40 * len(nodes.x) for nodes in data.nodes.values())

    def fit(self, data: Dataset, seed: int) -> None:
        boosted = GradientBoostingClassifier(
            n_estimators=ROUNDS,
            max_depth=DEPTH,
            min_samples_leaf=3,
            max_features="sqrt",
            init="zero",
            random_state=seed,
        )
        y = data.y[data.train]
        boosted.fit(summarise(data, data.train), y, data.class_weights()[y])
        stages = boosted.staged_predict_proba(summarise(data, data.val))
        losses = [data.validation_loss(found) for found in stages]
        # The trees are kept as plain arrays, because scikit-learn saves only by pickling.
        trees = [each.tree_ for each in boosted.estimators_[: np.argmin(losses) + 1].ravel()]
        self.learnt = {
            name: np.array([np.resize(getattr(tree, name), 2 << DEPTH) for tree in trees])
            for name in _TREE
        }
        self.learnt["value"] *= boosted.learning_rate

    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        x, rows = summarise(data, targets), np.arange(len(targets))
        classes = self.layout.classes
        scores = np.zeros((len(x), classes))
        trees = zip(*(self.learnt[name] for name in _TREE), strict=True)
        for index, (left, right, feature, threshold, value) in enumerate(trees):
            node = np.zeros(len(x), int)
            for _ in range(DEPTH):
                lower = x[rows, feature[node].clip(0)] <= threshold[node]
                node = np.where(left[node] < 0, node, np.where(lower, left[node], right[node]))
            scores[:, 1 if classes == 2 else index % classes] += value[node]
        return softmax(scores, axis=1)


def summarise(data: Dataset, targets: np.ndarray) -> np.ndarray:
    """A row of numbers for each target."""
    items, owner = data.items(targets)
    if data.spec.target:
        found = data.nodes[data.spec.target].x[items]
    else:
        blocks = [data.graphs.x[items]]
        for nodes in data.nodes.values():
            pool = _means(nodes.graph, len(data.graphs.x))[items]
            mean = pool @ nodes.x
            spread = np.sqrt(np.maximum(pool @ nodes.x**2 - mean**2, 0))
            blocks += [mean, spread, np.diff(nodes.offsets)[items, None]]
        if data.spec.rooted:
            nodes = data.nodes[data.spec.nodes[0].name]
            blocks.append(nodes.x[nodes.offsets[items]])
        found = np.hstack(blocks)
    return (_means(owner, len(targets)) @ found).astype(np.float32)


def _means(owner: np.ndarray, size: int) -> csr_array:
    """The matrix that averages the rows of each owner."""
    weights = (1 / np.bincount(owner)[owner]).astype(np.float32)
    return csr_array((weights, (owner, np.arange(len(owner)))), shape=(size, len(owner)))
