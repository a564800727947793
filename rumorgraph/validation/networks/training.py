"""The one loop that trains every network."""

from collections.abc import Callable
from copy import deepcopy
from math import ceil, inf
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from rumorgraph.validation.data import Dataset
from rumorgraph.validation.networks.packing import Pack

if TYPE_CHECKING:
    from rumorgraph.validation.models.network import Network

# Training stops after this many updates, and at least this many epochs, with no better
# validation loss. Small sets make few updates an epoch, and need more epochs to show a trend.
PATIENCE_STEPS = 150
PATIENCE_EPOCHS = (5, 25)


def train(
    network: "Network", data: Dataset, seed: int, penalty: Callable[[], Tensor] | None = None
) -> None:
    """Leaves the network with the weights that did best on the validation set."""
    rng = np.random.default_rng(seed)
    # Graphs are joined into batches once. Only the batches' order changes between epochs.
    size = int(np.clip(len(data.train) // 12, 8, 64))
    batches = network.packs(data, rng.permutation(data.train), size)
    checks = network.packs(data, data.val)
    weight = torch.tensor(data.class_weights(), dtype=torch.float32, device=network.device)
    optimizer = network.optimizer()
    patience = np.clip(ceil(PATIENCE_STEPS / len(batches)), *PATIENCE_EPOCHS)
    best, best_epoch, kept = inf, 0, deepcopy(network.state_dict())
    for epoch in range(network.settings.epochs):
        network.train()
        for index in rng.permutation(len(batches)):
            batch = batches[index]
            optimizer.zero_grad()
            error = network.loss(scores(network, batch), batch.y, weight)
            (error + penalty() if penalty else error).backward()
            optimizer.step()
        y = torch.cat([batch.y for batch in checks])
        loss = float(network.loss(infer(network, checks), y, weight))
        if loss < best:
            # A gain too small to matter is kept, but buys no more time.
            best_epoch = epoch if loss < best - 1e-3 else best_epoch
            best, kept = loss, deepcopy(network.state_dict())
        if epoch - best_epoch >= patience:
            break
    network.load_state_dict(kept)


def infer(network: "Network", batches: list[Pack]) -> Tensor:
    network.eval()
    with torch.no_grad():
        return torch.cat([scores(network, batch) for batch in batches])


def scores(network: "Network", batch: Pack) -> Tensor:
    """A row for each target: the mean of its items' scores."""
    found = network(batch)
    sizes = batch.once("sizes", lambda: batch.owner.bincount(minlength=len(batch.y))[:, None])
    if batch.once("alone", lambda: bool((sizes == 1).all())):
        return found
    total = found.new_zeros(len(batch.y), found.shape[1]).index_add(0, batch.owner, found)
    return total / sizes.clamp(min=1)
