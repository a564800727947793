"""The programs in examples/ run on simulated cascades, in a Python without rumorgraph."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import World

pytestmark = pytest.mark.real

EXAMPLES = Path(__file__).parents[2] / "examples"
WITHOUT_US = (
    "import runpy, sys; sys.modules['rumorgraph'] = None; del sys.argv[0];"
    "runpy.run_path(sys.argv[0], run_name='__main__')"
)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("simulated"))
    workspace.recipe_path.touch()
    World(seed=1, stories=400).fill(workspace.store)
    workspace.build("propagation")
    return workspace


def run(example, workspace, format):
    out = workspace.export("propagation", format)["out"]
    command = [sys.executable, "-c", WITHOUT_US, EXAMPLES / example, out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return dict(line.split(": ") for line in done.stdout.splitlines() if ": " in line)


@pytest.mark.parametrize("toolkit", ["pyg", "dgl"])
def test_training_gets_above_chance(simulated, toolkit):
    printed = run(f"train_{toolkit}.py", simulated, toolkit)
    assert printed["classes"] == "true false"
    assert float(printed["accuracy"]) > float(printed["majority"]) + 0.1


def test_networkx_sees_every_graph_of_each_class(simulated):
    printed = run("compare_networkx.py", simulated, "graphml")
    labels = simulated.graphs("propagation").targets["label"].fill_null("unlabelled").to_pylist()
    assert {name: int(line.split()[0]) for name, line in printed.items()} == Counter(labels)
