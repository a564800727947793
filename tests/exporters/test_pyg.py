"""PyG's own loader reads what was written without torch."""

import subprocess
import sys

import pytest
from torch_geometric.loader import DataLoader

from tests.exporters import read_pyg
from tests.exporters.oracle import assert_same, expected
from tests.exporters.sets import SPECS, make


@pytest.mark.parametrize("name", SPECS)
def test_pyg_reads_the_same_graphs(workspace, tmp_path, name):
    graphs = make(workspace, name)
    assert workspace.export(name, "pyg", tmp_path / "out")["dropped"] == []
    dataset = read_pyg.load(tmp_path / "out" / "data.pt")
    assert_same([read_pyg.arrays(data, graphs.spec) for data in dataset], expected(graphs))
    batch = next(iter(DataLoader(dataset, batch_size=100)))
    assert batch.validate()
    assert batch.num_nodes == graphs.summary()["nodes"]


def test_class_names_are_on_the_dataset_and_false_news_is_1(workspace, tmp_path):
    make(workspace, "plain", classes=("false",))
    workspace.export("plain", "pyg", tmp_path / "out")
    dataset = read_pyg.load(tmp_path / "out" / "data.pt")
    assert dataset.class_names == ["true", "false"]
    assert dataset[dataset.train_mask].y.tolist() == [1] * 5


def test_exporting_does_not_import_torch(workspace):
    make(workspace, "mixed")
    program = (
        f"import sys, rumorgraph; rumorgraph.Workspace({str(workspace.path)!r}).export('mixed');"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
