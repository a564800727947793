"""Updates a saved model on new stories alone, as in Han et al. 2020, "Graph Neural Networks with
Continual Learning for Fake News Detection from Social Media"."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rumorgraph.errors import InputError
from rumorgraph.graphs import SPLITS
from rumorgraph.graphs.splits import related
from rumorgraph.graphs.splits.options import MIN_CLASS, NOWHERE, TEST, TRAIN, VAL
from rumorgraph.graphs.targets import codes, with_column
from rumorgraph.validation.comparing import predictions, train_seeds
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import Model
from rumorgraph.validation.models.network import Network
from rumorgraph.validation.networks.devices import running
from rumorgraph.validation.networks.training import scores, train
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.validation.predicting import through
from rumorgraph.validation.saving import NoUpdateError, Saved
from rumorgraph.validation.scoring import Tested, score
from rumorgraph.validation.trial import Trial

MEMORY = 300  # old stories that are replayed, or that the weights' importance is measured on


def update(trial: Trial, saved: Saved, options: ValidationOptions) -> tuple[dict[str, Any], Saved]:
    """Scores the saved model as it was, updated, and trained anew, on old and new test sets."""
    about, ids = saved.about, trial.targets["target_id"]
    if not isinstance(saved.models[0], Network):
        raise NoUpdateError(f"the last one, {about.model}, is not a network")
    if (about.manifest.task, about.manifest.classes) != (trial.graphs.manifest.task, trial.classes):
        raise NoUpdateError("the last one was trained for another task")
    before = np.full(len(ids), NOWHERE)
    for side, name in enumerate(SPLITS):
        before[codes(ids, about.sides[name]) >= 0] = side
    y, now = trial.labels[0], trial.sides[0].copy()
    old_test, learnt = (before == TEST) & (y >= 0), np.isin(before, (TRAIN, VAL))
    # The test window rolls on, but to measure forgetting the old one has to stay unlearnt.
    group = related(trial.targets)
    now[np.isin(group, group[old_test]) & (now != TEST)] = NOWHERE
    now[np.isin(group, group[learnt]) & (now == TEST)] = NOWHERE
    now[(now == VAL) & (before == TRAIN)] = TRAIN
    new = np.flatnonzero((now == TRAIN) & (before != TRAIN))
    if min(len(new), (now == VAL).sum()) < MIN_CLASS:
        raise NoUpdateError(
            f"that takes {MIN_CLASS} new stories to train on and {MIN_CLASS} to validate on, "
            f"and there are {len(new)} and {(now == VAL).sum()}"
        )
    targets = with_column(trial.targets, "split", np.array([*SPLITS, None], object)[now])
    try:
        data = Dataset.of(through(saved, trial.graphs, targets))
    except InputError:
        raise NoUpdateError("the last one was trained on other types or features") from None
    old = np.flatnonzero((now == TRAIN) & (before == TRAIN))
    updated = [
        _continued(deepcopy(model), replace(data, train=new), old, options, seed)
        for seed, model in enumerate(saved.models)
        if isinstance(model, Network)
    ]
    refitted = Dataset.of(trial.graphs.with_targets(targets))
    contenders = {
        "previous": (saved.models, data),
        "updated": (updated, data),
        "retrained": (train_seeds(about.model, refitted, options), refitted),
    }
    tests = {"old_test": old_test, "new_test": (now == TEST) & ~old_test}
    result: dict[str, Any] = {"method": options.update, "model": about.model, "new": len(new)}
    for test, chosen in tests.items():
        rows = np.flatnonzero(chosen)
        enough = np.bincount(y[rows], minlength=len(trial.classes)).min() >= MIN_CLASS
        tested = Tested(rows, y[rows], np.zeros(len(rows), int), trial.units(rows))
        result[test] = {
            name: score(tested, predictions(*contender, rows))
            for name, contender in contenders.items()
            if enough
        }
    now[(before == TRAIN) & (now == NOWHERE)] = TRAIN
    now[old_test] = TEST
    sides = {name: ids.filter(now == side).to_pylist() for side, name in enumerate(SPLITS)}
    latest = result["new_test"].get("updated", {})
    return result, Saved(
        about.model_copy(update={"sides": sides, "scores": latest}), saved.fitted, updated
    )


def _continued(
    network: Network, data: Dataset, old: np.ndarray, options: ValidationOptions, seed: int
) -> Model:
    memory = np.random.default_rng(seed).permutation(old)[:MEMORY]
    with running(network.device, seed):
        if options.update == "replay":
            train(network, replace(data, train=np.concatenate([data.train, memory])), seed)
        else:
            train(network, data, seed, _elastic(network, data, memory, options.ewc_strength))
    return network


def _elastic(
    network: Network, data: Dataset, memory: np.ndarray, strength: float
) -> Callable[[], Tensor]:
    """A penalty for moving each weight, by how much the old stories depend on it (its Fisher)."""
    weights = list(network.parameters())
    anchors = [weight.detach().clone() for weight in weights]
    fisher = [torch.zeros_like(weight) for weight in weights]
    network.eval()
    for batch in network.packs(data, memory, 1) if len(memory) else ():
        # cuDNN's GRU gives gradients only in training mode.
        with torch.backends.cudnn.flags(enabled=False):
            likelihoods = scores(network, batch).log_softmax(1).gather(1, batch.y[:, None])
        for likelihood in likelihoods:
            found = torch.autograd.grad(likelihood, weights, retain_graph=True, allow_unused=True)
            for total, gradient in zip(fisher, found, strict=True):
                total += 0 if gradient is None else gradient**2 / len(memory)

    def penalty() -> Tensor:
        moved = zip(fisher, weights, anchors, strict=True)
        return strength / 2 * torch.stack([(f * (w - a) ** 2).sum() for f, w, a in moved]).sum()

    return penalty
