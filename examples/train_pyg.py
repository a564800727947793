"""Train a graph classifier on a `pyg` export, with only PyG: python train_pyg.py FOLDER"""

import sys
from pathlib import Path

import torch
from torch_geometric.data import Batch, InMemoryDataset
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GraphSAGE, global_mean_pool

torch.manual_seed(0)
dataset = InMemoryDataset()
dataset.load(str(Path(sys.argv[1]) / "data.pt"))
train = DataLoader(dataset[dataset.train_mask], batch_size=32, shuffle=True)
test = Batch.from_data_list(list(dataset[dataset.test_mask]))

model = GraphSAGE(dataset.num_node_features, 32, 2, out_channels=len(dataset.class_names))
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)


def scores(batch: Batch) -> torch.Tensor:
    return global_mean_pool(model(batch.x, batch.edge_index), batch.batch)


for _ in range(10):
    for batch in train:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(scores(batch), batch.y).backward()
        optimizer.step()

print("classes:", *dataset.class_names)
print(f"majority: {test.y.bincount().max() / len(test.y):.3f}")
print(f"accuracy: {(scores(test).argmax(1) == test.y).float().mean():.3f}")
