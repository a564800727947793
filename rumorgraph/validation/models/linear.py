"""The logistic regression that the linear models share."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from rumorgraph.validation.data import Dataset


def fit_linear(data: Dataset, x: Any, strengths: tuple[float, ...]) -> np.ndarray:
    """Chooses the regularisation on the validation set, and then learns from that set too.

    `x` has the training rows, then the validation rows. The result has a row of weights for each
    class, with the bias last.
    """
    y, cut = data.y[np.concatenate([data.train, data.val])], len(data.train)
    linear = LogisticRegression(class_weight="balanced", solver="newton-cg", warm_start=True)
    losses = {}
    for strength in strengths:
        found = linear.set_params(C=strength).fit(x[:cut], y[:cut]).predict_proba(x[cut:])
        losses[strength] = data.validation_loss(found)
    linear.set_params(C=min(losses, key=losses.__getitem__)).fit(x, y)
    # With two classes there is one row of weights, which scores the second.
    weights = np.c_[linear.coef_, linear.intercept_]
    return np.pad(weights, ((int(len(weights) == 1), 0), (0, 0)))


def probabilities(x: Any, weights: np.ndarray) -> np.ndarray:
    return softmax(x @ weights[:, :-1].T + weights[:, -1], axis=1)
