"""Training speed: the shared loop against the same networks in PyG's layers and DataLoader loop.

Both sides get UPFD PolitiFact's published split, the same batch size, optimiser and number of
epochs, and keep the weights of their best validation loss.
"""

import time
from copy import deepcopy
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric import nn as pyg
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader

from benchmarks.published import SETS
from rumorgraph.graphs.targets import codes
from rumorgraph.validation.comparing import load_model
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import Settings
from rumorgraph.validation.networks import training
from rumorgraph.validation.networks.packing import pack

EPOCHS, SEEDS, BATCH = 100, 3, 8  # BATCH is what the shared loop picks for 62 graphs


class StockSage(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv, self.own = pyg.SAGEConv(width, 128), nn.Linear(width, 128)
        self.dense = nn.Sequential(nn.ReLU(), nn.Linear(256, 128), nn.ReLU(), nn.Linear(128, 2))

    def forward(self, batch: Batch) -> Tensor:
        pooled = pyg.global_max_pool(self.conv(batch.x, batch.edge_index), batch.batch)
        return self.dense(torch.cat([pooled, self.own(batch.x[batch.ptr[:-1]])], dim=1))


class StockGcnfn(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            pyg.GATConv(w, 64, edge_dim=1, fill_value=0.0) for w in (width, 64)
        )
        self.dense = nn.Sequential(nn.Linear(64, 32), nn.SELU(), nn.Linear(32, 2))

    def forward(self, batch: Batch) -> Tensor:
        x = batch.x
        for conv in self.convs:
            x = torch.selu(conv(x, batch.edge_index, batch.edge_attr))
        return self.dense(pyg.global_mean_pool(x, batch.batch))


def as_pyg(data: Dataset, targets: np.ndarray) -> list[Data]:
    graphs = []
    for target in targets:
        one = pack(data, np.array([target]), "cpu")
        [x], [index] = one.x.values(), one.edge_index.values()
        backwards = torch.arange(2.0).repeat_interleave(index.shape[1])[:, None]
        graphs.append(Data(x, torch.cat([index, index.flip(0)], dim=1), backwards, one.y))
    return graphs


def ours(name: str, data: Dataset, test: np.ndarray, seed: int) -> tuple[float, np.ndarray]:
    model, start = load_model(name)(data.layout, Settings(EPOCHS)), time.process_time()
    with patch.object(training, "PATIENCE_EPOCHS", (EPOCHS, EPOCHS)):
        model.fit(data, seed)
    return time.process_time() - start, model.predict(data, test).argmax(axis=1)


def stock(name: str, data: Dataset, test: np.ndarray, seed: int) -> tuple[float, np.ndarray]:
    train, val = as_pyg(data, data.train), as_pyg(data, data.val)
    torch.manual_seed(seed)
    model = {"sage": StockSage, "gcnfn": StockGcnfn}[name](train[0].num_features)
    recipe = load_model(name)(data.layout, Settings())  # lends its loss and its optimiser
    recipe.stock = model
    weight = torch.tensor(data.class_weights(), dtype=torch.float32)
    start, optimizer, best, kept = time.process_time(), recipe.optimizer(), np.inf, {}
    for _ in range(EPOCHS):
        for batch in DataLoader(train, BATCH, shuffle=True):
            optimizer.zero_grad()
            recipe.loss(model(batch), batch.y, weight).backward()
            optimizer.step()
        with torch.no_grad():
            loss = sum(recipe.loss(model(b), b.y, weight) for b in DataLoader(val, len(val)))
        if loss < best:
            best, kept = loss, deepcopy(model.state_dict())
    seconds = time.process_time() - start
    model.load_state_dict(kept)
    with torch.no_grad():
        return seconds, model(Batch.from_data_list(as_pyg(data, test))).argmax(dim=1).numpy()


def main() -> None:
    torch.set_num_threads(1)  # so that CPU seconds count work, not threads waiting
    with TemporaryDirectory() as folder:
        graphs = SETS["upfd"].workspace(folder).graphs("propagation")
        data = Dataset.of(graphs)
    test = np.flatnonzero(codes(graphs.targets["split"], ["test"]) == 0)
    y = codes(graphs.targets["label"], graphs.classes)[test]
    ours("sage", data, test, 0)  # torch loads parts of itself on first use
    for name in ("sage", "gcnfn"):
        spent = {}
        for side in (stock, ours):
            seconds, guesses = zip(*(side(name, data, test, s) for s in range(SEEDS)), strict=True)
            spent[side], right = sum(seconds), (np.array(guesses) == y).mean(axis=1)
            print(
                f"{name:6} {side.__name__:6} {sum(seconds):6.2f} s CPU   "
                f"accuracy {right.mean():.3f} (seeds {right.min():.3f} to {right.max():.3f})"
            )
        print(f"{name:6} {spent[stock] / spent[ours]:.1f}x as fast")


if __name__ == "__main__":
    main()
