"""Train a graph classifier on a `dgl` export, with only DGL: python train_dgl.py FOLDER"""

import json
import sys
from pathlib import Path

import dgl
import torch
from dgl.nn import SAGEConv

torch.manual_seed(0)
folder = Path(sys.argv[1])
classes = json.loads((folder / "manifest.json").read_bytes())["class_names"]
graphs, labels = dgl.load_graphs(str(folder / "graphs.bin"))
train, test = (labels[mask].nonzero().flatten() for mask in ("train_mask", "test_mask"))

first = SAGEConv(graphs[0].ndata["feat"].shape[1], 32, "mean", activation=torch.relu)
second = SAGEConv(32, len(classes), "mean")
optimizer = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.01)


def scores(chosen: torch.Tensor) -> torch.Tensor:
    batch = dgl.batch([graphs[i] for i in chosen])
    batch.ndata["score"] = second(batch, first(batch, batch.ndata["feat"]))
    return dgl.mean_nodes(batch, "score")


for _ in range(10):
    for chosen in train[torch.randperm(len(train))].split(32):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(scores(chosen), labels["label"][chosen]).backward()
        optimizer.step()

truth = labels["label"][test]
print("classes:", *classes)
print(f"majority: {truth.bincount().max() / len(truth):.3f}")
print(f"accuracy: {(scores(test).argmax(1) == truth).float().mean():.3f}")
