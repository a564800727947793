"""Reads PyG's objects into the oracle's form."""

import warnings

from torch_geometric.data import InMemoryDataset

from tests.exporters.oracle import split_of


def load(path):
    dataset = InMemoryDataset()
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # PyG only warns of a file that `weights_only` refuses
        dataset.load(str(path))
    return dataset


def arrays(data, spec):
    data.validate()
    found = {}

    def take(table, store, names):
        found.update({(table, ours): store[name] for ours, name in names.items() if name in store})

    whole = data if spec.homogeneous else data._global_store
    take("graphs", whole, {"x": "graph_attr", "time": "graph_time"})
    for kind in spec.nodes:
        store = data if spec.homogeneous else data[kind.name]
        assert store.num_nodes == len(store.x)
        take(kind.name, store, {"x": "x", "time": "time"})
    for kind in spec.edges:
        store = data if spec.homogeneous else data[kind.relation]
        take(kind.relation, store, {"x": "edge_attr", "time": "edge_time", "weight": "edge_weight"})
        found[kind.relation, "source"], found[kind.relation, "target"] = store.edge_index
    labelled = data[spec.target] if spec.target and not spec.homogeneous else whole
    table = spec.target or "graphs"
    return found | {(table, "y"): labelled.y, (table, "split"): split_of(labelled)}
