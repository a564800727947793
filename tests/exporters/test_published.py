"""Real datasets, through the readers of the papers that they are compared with."""

import json

import numpy as np
import pytest
from scipy.sparse import load_npz

from rumorgraph import Workspace
from rumorgraph.graphs import SPLITS
from tests.exporters import checks, checks_toolkits

pytestmark = pytest.mark.real


def test_pyg_and_dgl_load_pheme_as_upfd(data, tmp_path):
    workspace, out = Workspace(tmp_path / "workspace"), tmp_path / "out"
    workspace.import_("pheme", data("social/all-rnr-annotated-threads"))
    workspace.build("propagation", shape="tree")
    assert workspace.export("propagation", "upfd", out, ids="real")["graphs"] == 5718
    manifest = json.loads((out / "manifest.json").read_bytes())
    for check in (checks.upfd, checks_toolkits.upfd):
        check(out, workspace.graphs("propagation"), manifest)


def test_upfd_comes_back_as_it_was_published(data, tmp_path):
    workspace, out = Workspace(tmp_path / "workspace"), tmp_path / "out"
    workspace.import_("upfd", data("social/upfd"))
    workspace.build("propagation", shape="tree", split="published")
    workspace.export("propagation", "upfd", out, ids="real")
    ours, theirs = out / "politifact" / "raw", data("social/upfd") / "politifact" / "raw"
    assert (ours / "A.txt").read_bytes() == (theirs / "A.txt").read_bytes()
    for name in ("node_graph_id.npy", "graph_labels.npy"):
        np.testing.assert_array_equal(np.load(ours / name), np.load(theirs / name), strict=True)
    for name in (f"{side}_idx.npy" for side in SPLITS):
        np.testing.assert_array_equal(np.load(ours / name), np.sort(np.load(theirs / name)))
    features = (load_npz(each / "new_profile_feature.npz").toarray() for each in (ours, theirs))
    np.testing.assert_array_equal(*features, strict=True)
    manifest = json.loads((out / "manifest.json").read_bytes())
    checks.upfd(out, workspace.graphs("propagation"), manifest)
