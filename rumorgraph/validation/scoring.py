"""Accuracy, macro-F1 and AUC of held-out predictions, with 95% intervals and a test."""

from dataclasses import dataclass
from math import ceil
from statistics import NormalDist
from typing import Any

import numpy as np

METRICS = ("accuracy", "macro_f1", "auc")
_DRAWS = 400
_CELLS = 2_000_000  # of resampling weights held at a time


@dataclass(frozen=True)
class Tested:
    """The test targets of all folds, one after another."""

    rows: np.ndarray  # in GraphSet.targets
    y: np.ndarray
    fold: np.ndarray
    unit: np.ndarray  # related targets share one: they are right or wrong together

    def only(self, chosen: np.ndarray) -> "Tested":
        return Tested(self.rows[chosen], self.y[chosen], self.fold[chosen], self.unit[chosen])


def score(tested: Tested, runs: np.ndarray) -> dict[str, Any]:
    """`runs` holds probabilities, of shape (seeds, targets, classes). Scores are means of seeds."""
    return _summary(_means(tested, runs), _draws(tested, runs)) | {"tested": len(tested.y)}


def difference(tested: Tested, runs: np.ndarray, others: np.ndarray) -> dict[str, Any]:
    """How much higher `runs` score than `others`, which have as many seeds."""
    means = _means(tested, runs) - _means(tested, others)
    return _summary(means, _draws(tested, runs) - _draws(tested, others))


def p_value(tested: Tested, evidence: np.ndarray) -> float:
    """The chance of `evidence` ranking some class this well if it knew nothing of the labels.

    A rank-sum test of each class against the rest, whose variance is taken between units.
    """
    classes = evidence.shape[1]
    unit = np.unique(tested.unit, return_inverse=True)[1]
    best = 0.0
    for label in range(classes == 2, classes):
        terms = np.zeros(len(unit))
        for fold in np.unique(tested.fold):
            rows = tested.fold == fold
            _, place, ties = np.unique(evidence[rows, label], False, True, True)
            rank = (ties.cumsum() - ties / 2)[place] / rows.sum() - 0.5
            wanted = tested.y[rows] == label
            terms[rows] = rank * (wanted - wanted.mean())
        sums = np.bincount(unit, terms)
        best = max(best, sums.sum() / max(np.linalg.norm(sums), 1e-12))
    return min(NormalDist().cdf(-best) * (1 if classes == 2 else classes), 1.0)


def _means(tested: Tested, runs: np.ndarray) -> np.ndarray:
    return np.mean([metrics(tested, run, np.ones((1, len(run))))[:, 0] for run in runs], axis=0)


def _draws(tested: Tested, runs: np.ndarray) -> np.ndarray:
    """Each draw scores one seed on the test units, resampled with replacement.

    So an interval covers the luck of both the test set and the seed. Every call draws alike.
    """
    unit = np.unique(tested.unit, return_inverse=True)[1]
    units, rng = unit.max() + 1, np.random.default_rng(0)
    step = max(min(_CELLS // len(unit), _DRAWS // len(runs)), 1)
    draws = []
    for turn in range(len(runs) * ceil(_DRAWS / (step * len(runs)))):
        weights = rng.multinomial(units, np.full(units, 1 / units), step)[:, unit]
        draws.append(metrics(tested, runs[turn % len(runs)], weights.astype(float)))
    return np.hstack(draws)


def _summary(means: np.ndarray, draws: np.ndarray) -> dict[str, Any]:
    scores: dict[str, Any] = {}
    intervals = {}
    for name, mean, drawn in zip(METRICS, means, draws, strict=True):
        drawn = drawn[np.isfinite(drawn)]
        known = np.isfinite(mean) and len(drawn)
        scores[name] = round(float(mean), 4) if known else None
        intervals[name] = np.quantile(drawn, [0.025, 0.975]).round(4).tolist() if known else None
    return scores | {"intervals": intervals}


def metrics(tested: Tested, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A row for each of METRICS and a column for each row of `weights`."""
    classes = np.arange(probabilities.shape[1])
    actual = tested.y[:, None] == classes
    called = probabilities.argmax(axis=1)[:, None] == classes
    hits, truths, calls = (weights @ chosen for chosen in (actual & called, actual, called))
    seen = truths + calls
    f1 = (2 * hits / np.maximum(seen, 1e-12)).sum(axis=1) / (seen > 0).sum(axis=1)
    return np.array(
        [hits.sum(axis=1) / truths.sum(axis=1), f1, auc(tested, probabilities, weights)]
    )


def auc(tested: Tested, probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each class against the rest, averaged. NaN where there are not two classes to compare.

    Only targets of one fold are compared, because two folds' scores come from two models.
    """
    classes = probabilities.shape[1]
    won, pairs = np.zeros((2, classes, len(weights)))
    for label in range(classes == 2, classes):
        for fold in np.unique(tested.fold):
            rows = np.flatnonzero(tested.fold == fold)
            rows = rows[np.argsort(probabilities[rows, label])]
            ties = np.flatnonzero(np.diff(probabilities[rows, label], prepend=-np.inf))
            weight, wanted = weights[:, rows], tested.y[rows] == label
            positive = np.add.reduceat(weight * wanted, ties, axis=1)
            negative = np.add.reduceat(weight * ~wanted, ties, axis=1)
            won[label] += (positive * (negative.cumsum(axis=1) - negative / 2)).sum(axis=1)
            pairs[label] += positive.sum(axis=1) * negative.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return (won / np.maximum(pairs, 1e-12)).sum(axis=0) / (pairs > 0).sum(axis=0)
