import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from rumorgraph.validation import scoring


def held_out(y, fold=None, unit=None):
    rows = np.arange(len(y))
    return scoring.Tested(
        rows, y, rows * 0 if fold is None else fold, rows if unit is None else unit
    )


@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize("seed", range(3))
def test_metrics_agree_with_scikit_learn(classes, seed):
    rng = np.random.default_rng(seed)
    y, weights = rng.integers(classes, size=90), rng.integers(4, size=90)
    votes = rng.integers(1, 4, (90, classes)) + np.eye(classes)[y]  # with many ties
    p = votes / votes.sum(axis=1, keepdims=True)
    expected = [
        accuracy_score(y, p.argmax(1), sample_weight=weights),
        f1_score(y, p.argmax(1), average="macro", sample_weight=weights),
        roc_auc_score(y, p[:, 1] if classes == 2 else p, multi_class="ovr", sample_weight=weights),
    ]
    assert scoring.metrics(held_out(y), p, weights[None])[:, 0] == pytest.approx(expected)


def test_folds_with_different_priors_give_a_blind_model_no_auc():
    y, fold = np.array([0, 0, 0, 1, 1, 1, 1, 0]), np.repeat([0, 1], 4)
    blind = np.array([[0.2, 0.8], [0.8, 0.2]])[fold]
    assert scoring.score(held_out(y, fold), blind[None])["auc"] == 0.5


def test_related_stories_widen_the_interval():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(30), 10)
    y, p = rng.integers(2, size=30)[unit], rng.dirichlet([1, 1], 30)[unit]
    alone, related = (
        np.ptp(scoring.score(tested, p[None])["intervals"]["accuracy"])
        for tested in (held_out(y), held_out(y, unit=unit))
    )
    assert related > 2.5 * alone


def test_the_test_keeps_its_level_when_stories_come_in_clusters():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(40), 5)
    found = [
        scoring.p_value(
            held_out(rng.integers(2, size=40)[unit], unit=unit), rng.random((40, 2))[unit]
        )
        for _ in range(500)
    ]
    assert 0.02 < np.mean(np.array(found) < 0.05) < 0.08
