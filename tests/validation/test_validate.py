import numpy as np
import pyarrow.compute as pc
import pytest
import torch

from rumorgraph.graphs.targets import with_column
from rumorgraph.validation.comparing import load_model
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.base import Settings
from tests.validation.worlds import simulated

QUICK = ("--seeds", 1, "--set", "epochs=15")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("world"), stories=200, posts=2500)


@pytest.fixture(scope="module")
def result(cli, world):
    return cli.json("-C", world.path, "validate", "propagation", *QUICK)


def test_gcnfn_finds_the_simulated_signal_and_stands_beside_the_majority(result):
    assert list(result["models"]) == ["gcnfn", "gcnfn_shuffled", "features", "text", "majority"]
    for scores in (*result["models"].values(), *result["probes"].values()):
        assert all(0 <= scores[metric] <= 1 for metric in ("accuracy", "macro_f1", "auc"))
    assert result["models"]["gcnfn"]["intervals"]["auc"][0] > 0.5
    assert result["models"]["majority"]["auc"] == 0.5
    assert (result["split"], result["leaks"]) == ("temporal", [])


def test_an_unchanged_validation_is_not_run_again(cli, world, result):
    again = cli.json("-C", world.path, "validate", "propagation", *QUICK)
    assert again == result | {"changed": False}
    shown = cli("-C", world.path, "validate", "propagation", *QUICK).stdout
    assert f"{result['models']['gcnfn']['auc']:.3f}" in shown
    assert result["verdict"][0] in shown


def test_gcnfn_is_the_published_design(world):
    data = Dataset.of(world.graphs("propagation"))
    model = load_model("gcnfn")(data.layout, Settings())
    model.build()
    assert [layer.project_edges.shape for layer in model.attention] == [(64, 4), (64, 4)]
    assert [type(layer).__name__ for layer in model.dense] == ["Linear", "SELU", "Linear"]
    assert {"lr": 5e-4, "amsgrad": True}.items() <= model.optimizer().defaults.items()
    scores, y = torch.tensor([[0.0, 1.5], [0.0, 0.5]]), torch.tensor([1, 1])
    assert model.loss(scores[:1], y[:1], torch.ones(2)) == 0 < model.loss(scores, y, torch.ones(2))


def test_test_labels_do_not_reach_training(world):
    graphs = world.graphs("propagation")
    targets = graphs.targets
    flipped = pc.if_else(pc.equal(targets["label"], "true"), "false", "true")
    labels = pc.if_else(pc.equal(targets["split"], "test"), flipped, targets["label"])
    states = []
    for each in (graphs, graphs.with_targets(with_column(targets, "label", labels.to_pylist()))):
        data = Dataset.of(each)
        model = load_model("gcnfn")(data.layout, Settings(epochs=3))
        model.fit(data, seed=0)
        states.append(model.state())
    assert all(np.array_equal(value, states[1][name]) for name, value in states[0].items())


def test_too_few_of_a_class_gives_no_score_and_says_why(cli, tmp_path):
    small = simulated(tmp_path, stories=20)
    result = cli.json("-C", small.path, "validate", "propagation")
    assert result["models"] == {}
    assert "a score needs 5 of each class" in result["no_score"]
    assert {scores["outcome"] for scores in result["probes"].values()} == {"inconclusive"}
    assert "too little data" in result["verdict"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["propogation"], "Did you mean 'propagation'?"),
        (["propagation", "--model", "gcnfm"], "Did you mean 'gcnfn'?"),
        (["propagation", "--set", "epoks=3"], "Did you mean 'epochs'?"),
        (["propagation", "--split", "published"], "no published split"),
        (["propagation", "--device", "abacus"], "The device 'abacus' cannot be used"),
    ],
)
def test_wrong_options_get_one_clear_message(cli, world, arguments, message):
    assert message in cli.fails("-C", world.path, "validate", *arguments)


def test_training_that_cannot_fit_is_refused_and_the_audit_is_not(cli, world, monkeypatch):
    monkeypatch.setattr("rumorgraph.graphs.convert.Arrays.whole_bytes", lambda self: 1 << 33)
    message = cli.fails("-C", world.path, "validate", "propagation", "--again")
    assert "--memory 13GB" in message and "--audit-only" in message
    assert world.validate("propagation", audit_only=True)["probes"]


def test_a_damaged_result_is_made_again(world):
    first = world.validate("propagation", audit_only=True)
    (world.path / "validation/propagation/result.json").write_text("{")
    assert world.validate("propagation", audit_only=True) == first | {"changed": True}


def test_the_recipe_is_checked_and_followed(cli, tmp_path):
    workspace = simulated(tmp_path, stories=60)
    workspace.recipe_path.write_text("[validation.propagation]\nmodel = 'text'")
    message = cli.fails("-C", tmp_path, "validate", "propagation")
    assert "[validation.propagation]: Unknown key 'model'" in message
    workspace.recipe_path.write_text("[validation.propagation]\nmodels = ['majority']")
    assert list(workspace.validate("propagation", split="random")["models"]) == ["majority"]
