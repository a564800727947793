import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier

from rumorgraph.graphs.targets import with_column
from rumorgraph.validation.comparing import load_model
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import features
from rumorgraph.validation.models.base import Settings
from rumorgraph.validation.shuffling import shuffled_edges
from tests.validation.worlds import simulated

GRAPH_MODELS = ["gcnfn", "gcn", "gat", "sage", "bigcn", "relational", "features"]
QUICK = {"seeds": 1, "epochs": 12, "shuffled_edges": False}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    workspace = simulated(tmp_path_factory.mktemp("world"), stories=400, posts=4000, signal=1.5)
    workspace.build("propagation", "tree", shape="tree")
    workspace.build("propagation", "snapshots", snapshots=[1, 6, 24])
    return workspace


def test_every_model_learns_a_real_signal(world):
    models = world.validate("tree", models=GRAPH_MODELS, **QUICK)["models"]
    assert {name: models[name]["auc"] > 0.75 for name in GRAPH_MODELS} == dict.fromkeys(
        GRAPH_MODELS, True
    )


def test_with_shuffled_labels_every_model_is_at_chance(world):
    result = world.validate("tree", models=[*GRAPH_MODELS, "text"], shuffled_labels=True, **QUICK)
    series = world.validate("snapshots", models="recurrent", shuffled_labels=True, **QUICK)
    for name, scores in (result["models"] | series["models"]).items():
        assert abs(scores["auc"] - 0.5) < 0.19, name  # three standard errors for 80 stories
    assert "no model does clearly better than chance" in result["verdict"][0]


@pytest.mark.real  # needs no data, but takes too long for every run
@pytest.mark.parametrize(
    ("kind", "options", "default"),
    [
        ("propagation", {"shape": "tree"}, "bigcn"),
        ("propagation", {"snapshots": [1, 6, 24]}, "recurrent"),
        ("propagation", {"per": "cascade"}, "gcnfn"),
        ("hetero", {}, "relational"),
        ("stance", {}, "relational"),
        ("friendship", {}, "relational"),
    ],
)
def test_the_default_model_suits_the_graphs(world, kind, options, default):
    world.build(kind, "other", **options)
    result = world.validate("other", seeds=1, epochs=30 if kind == "hetero" else 12)
    assert list(result["models"])[:2] == [default, f"{default}_shuffled"]
    if kind != "friendship":  # the simulated signal is in how stories spread, not in who shares
        assert result["models"][default]["auc"] > 0.65
    assert len(world.predict(name="other")["predictions"]) == result["models"][default]["tested"]


def test_a_model_that_does_not_suit_is_refused(cli, world):
    message = cli.fails("-C", world.path, "validate", "tree", "--model", "recurrent")
    assert "needs snapshots" in message
    assert "default is bigcn" in message


@pytest.mark.parametrize("name", [*GRAPH_MODELS, "text", "majority", "recurrent"])
def test_a_restored_model_scores_each_story_as_before_whatever_its_batch(world, name):
    data = Dataset.of(world.graphs("snapshots" if name == "recurrent" else "tree"))
    model, restored = (load_model(name)(data.layout, Settings(epochs=1)) for _ in range(2))
    model.fit(data, seed=0)
    restored.restore(model.state())
    together = model.predict(data, data.val)
    assert together.sum(axis=1) == pytest.approx(1)
    assert restored.predict(data, data.val[::-3]) == pytest.approx(together[::-3], abs=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_saved_trees_give_what_scikit_learn_gives(world, monkeypatch, classes):
    graphs = world.graphs("tree")
    labels = [str(min(size // 5, classes - 1)) for size in graphs.targets["size"].to_pylist()]
    graphs = graphs.with_targets(with_column(graphs.targets, "label", labels))
    graphs.manifest = graphs.manifest.model_copy(update={"classes": sorted(set(labels))})
    made = []
    monkeypatch.setattr(features, "ROUNDS", 10)
    monkeypatch.setattr(
        features,
        "GradientBoostingClassifier",
        lambda **settings: made.append(GradientBoostingClassifier(**settings)) or made[0],
    )
    data = Dataset.of(graphs)
    model = features.Features(data.layout, Settings())
    model.fit(data, seed=0)
    expected = made[0].predict_proba(features.summarise(data, data.val))
    assert model.predict(data, data.val) == pytest.approx(expected)


def pairs(edges):
    columns = (edges.rows[end].to_numpy() for end in ("source", "target"))
    return list(zip(edges.graph, *columns, strict=True))


def test_shuffled_trees_are_other_trees_on_the_same_nodes(world):
    data = Dataset.of(world.graphs("tree"))
    [before], [after] = (map(pairs, d.edges.values()) for d in (data, shuffled_edges(data, 0)))
    assert sorted((g, child) for g, _, child in after) == sorted((g, c) for g, _, c in before)
    assert all(parent < child for _, parent, child in after)
    assert len(set(before) & set(after)) < 0.5 * len(before)


def test_shuffled_symmetric_edges_stay_symmetric(world):
    data = Dataset.of(world.graphs("propagation"))
    [after] = map(pairs, shuffled_edges(data, 0).edges.values())
    assert sorted(after) == sorted((graph, target, source) for graph, source, target in after)
    assert np.all([max(ends) < np.diff(data.nodes["post"].offsets)[g] for g, *ends in after[:500]])
