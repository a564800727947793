"""In one graph of all stories, nothing after a story's cut-off reaches its score."""

import json
import re
from contextlib import chdir
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
import torch

from rumorgraph.graphs.targets import codes, with_column
from rumorgraph.validation.comparing import load_model
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import Settings
from rumorgraph.validation.networks.training import scores
from tests.builders.test_every_kind import HOURS, MIDDLE, MOMENT, WORLDS
from tests.builders.worlds import workspace_of

HETERO = {"preset": "fang", "relations": "user-co_shared-user,user-posted-post,post-replies-post"}
SIMILAR = "similarity", {"by": "characters", "text_size": 8}


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    """The whole history, and the same as it stood at the cut-off of the story MIDDLE."""
    names = ("base", "all cut at one moment")
    return [workspace_of(tmp_path_factory.mktemp("world"), WORLDS[name]) for name in names]


def trained(name, graphs):
    data = Dataset.of(graphs)
    model = load_model(name)(data.layout, Settings(epochs=2))
    model.fit(data, seed=0)
    return model


def score(model, graphs, story=MIDDLE):
    (target,) = np.flatnonzero(codes(graphs.targets["target_id"], [story]) == 0)
    return model.predict(Dataset.of(graphs), np.array([target]))


@pytest.mark.parametrize(
    ("kind", "options"),
    [("friendship", {}), pytest.param("hetero", HETERO, marks=pytest.mark.real)],
)
def test_a_story_scores_as_it_would_have_at_its_cut_off(worlds, kind, options):
    for workspace in worlds:
        workspace.build(kind, split="published", hours=HOURS, **options)
    whole, past = (workspace.graphs(kind) for workspace in worlds)
    assert len(past.targets) < len(whole.targets)
    model, past = trained("relational", whole), past.with_targets(past.targets, whole.fitted)
    assert score(model, past) == pytest.approx(score(model, whole), abs=1e-5)


@pytest.mark.parametrize(
    "name", ["relational", "gcn", "gat", "sage", "agnn", "balanced", "multidepth"]
)
def test_earlier_stories_reach_a_story_and_later_ones_do_not(worlds, name):
    kind, options = ("friendship", {"hours": HOURS}) if name == "relational" else SIMILAR
    worlds[0].build(kind, split="published", **options)
    data = Dataset.of(graphs := worlds[0].graphs(kind))
    model, stories = trained(name, graphs), data.nodes["story"]
    own = data.target[codes(stories.rows["id"], [MIDDLE]) == 0]
    before = model.predict(data, own)
    stories.x[stories.known > stories.known[data.target == own]] += 9
    assert model.predict(data, own) == pytest.approx(before, abs=1e-6)
    stories.x[stories.known < stories.known[data.target == own]] += 9
    assert model.predict(data, own) != pytest.approx(before, abs=1e-5)


def test_balanced_reads_no_label_of_its_own_or_of_a_held_out_story(worlds):
    worlds[0].build("similarity", split="published", **SIMILAR[1])
    graphs = worlds[0].graphs("similarity")

    def inputs(*stories):
        other = {"true": "false", "false": "true"}
        rows = graphs.targets.to_pylist()
        labels = [other[r["label"]] if r["target_id"] in stories else r["label"] for r in rows]
        changed = graphs.with_targets(with_column(graphs.targets, "label", labels))
        return trained("balanced", changed).gather(Dataset.of(changed))[0]

    held_out = [row["target_id"] for row in graphs.targets.to_pylist() if row["split"] != "train"]
    assert np.array_equal(inputs(), inputs(*held_out))
    ids = graphs.shard(0).nodes["story"]["id"].to_pylist()
    moved = {ids[i] for i in np.flatnonzero((inputs() != inputs("web:003")).any(axis=1))}
    assert moved and min(moved) > "web:003"  # ids are in order of time


@pytest.mark.parametrize("format", ["pyg", pytest.param("dgl", marks=pytest.mark.real)])
def test_the_cards_lines_give_the_graph_as_it_stood(worlds, format):
    for workspace in worlds:
        workspace.build("friendship", split="published", hours=HOURS)
    out = Path(worlds[0].export("friendship", format)["out"])
    with chdir(out):
        exec(re.search(r"```python\n(.*?)```", Path("README.md").read_text(), re.S)[1], own := {})
    then = own["as_of"]((MOMENT - MOMENT.fromtimestamp(0, MOMENT.tzinfo)) // timedelta(0, 0, 1))
    for relation, rows in worlds[1].graphs("friendship").shard(0).edges.items():
        count = then[relation].num_edges if format == "pyg" else then.num_edges(relation)
        assert count == len(rows) > 0
    late = json.loads((out / "manifest.json").read_bytes())["late_features"]["nodes.user"]
    assert {"community", "stories_here"} <= set(late) and "user_followers" not in late


@pytest.mark.parametrize(
    ("kind", "options", "models"),
    [
        ("propagation", {}, ["gcnfn", "gcn", "gat", "sage", "bigcn", "relational"]),
        ("friendship", {"hours": HOURS}, ["relational"]),
        (*SIMILAR, ["sage", "agnn", "balanced"]),
    ],
)
def test_every_tensor_is_made_on_the_models_device(worlds, kind, options, models):
    """With no GPU at hand, a tensor made without a device lands on `meta`, and cannot mix in."""
    worlds[0].build(kind, split="published", **options)
    data = Dataset.of(graphs := worlds[0].graphs(kind))
    for name in models:
        model = trained(name, graphs)
        with torch.device("meta"):
            (batch,) = model.packs(data, data.val)
            found = scores(model.train(), batch)
            model.loss(found, batch.y, torch.ones(2, device=model.device)).backward()
        assert found.device.type == model.device.partition(":")[0]
