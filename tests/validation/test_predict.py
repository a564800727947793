import shutil

import numpy as np
import pytest

from rumorgraph import Workspace
from rumorgraph.sandbox import Sandbox, World
from tests.validation.worlds import simulated


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    workspace = simulated(tmp_path_factory.mktemp("trained"), stories=200, posts=2400)
    result = workspace.validate("propagation", seeds=1, epochs=15, shuffled_edges=False)
    return workspace, result


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return simulated(tmp_path_factory.mktemp("other"), seed=7, stories=80, posts=1000)


def accuracy(rows):
    return np.mean([row["predicted"] == row["label"] for row in rows])


@pytest.mark.parametrize("model", ["gcnfn", "features", "text"])
def test_the_saved_model_repeats_its_test_score(cli, trained, model):
    workspace, result = trained
    rows = cli.json("-C", workspace.path, "predict", "--model", model)["predictions"]
    assert {row["seen_in"] for row in rows} == {"test"}
    assert accuracy(rows) == pytest.approx(result["models"][model]["accuracy"], abs=1e-4)


def test_another_workspace_is_scored_and_left_as_it_was(cli, trained, other):
    before = other.status()
    result = cli.json("-C", trained[0].path, "predict", "--source", other.path)
    assert (result["model"], len(result["predictions"])) == ("gcnfn", 80)
    assert accuracy(result["predictions"]) > 0.65
    assert other.status() == before


@pytest.mark.real  # needs no data, but takes too long for every run
def test_stances_are_read_for_stories_that_have_none_yet(tmp_path):
    own, new = Workspace(tmp_path / "own"), Workspace(tmp_path / "new")
    for seed, workspace in enumerate((own, new)):
        workspace.path.mkdir()
        workspace.recipe_path.write_text('[labels]\nstance = "cues"\n')
        World(seed=seed, stories=60, posts=600).fill(workspace.store)
    own.build("stance", split="random")
    own.validate("stance", models="relational", seeds=1, epochs=3, shuffled_edges=False)
    before = own.predict(source=new.path)["predictions"]
    new.build("stance")
    assert len(before) == 60 and own.predict(source=new.path)["predictions"] == before


def test_labels_of_another_task_are_not_shown_as_the_truth(trained, other, tmp_path):
    workspace = Workspace(shutil.copytree(other.path, tmp_path / "copy"))
    about = {"dataset": "d", "task": "topic", "label": "sport", "basis": "source"}
    rows = [row | about for row in workspace.sql("SELECT story_id FROM stories")]
    with workspace.store.transaction("import") as change:
        change.observe("given_labels", rows)

    def labels():
        found = trained[0].predict(source=workspace.path, model="features")["predictions"]
        return {row["label"] for row in found}

    assert labels() == {"true", "false"}
    with workspace.store.transaction("label") as change:
        change.replace("computed_labels", [])
    assert labels() == {None}


def test_a_story_scores_the_same_alone_as_among_others(trained, other):
    [story] = other.sql("SELECT story_id, url FROM stories ORDER BY story_id LIMIT 1")
    every = trained[0].predict(source=other.path)["predictions"]
    for given in (story["story_id"], story["url"] + "?utm_source=newsletter"):
        [alone] = trained[0].predict(given, source=other.path)["predictions"]
        assert alone in every


def test_a_new_url_is_collected_and_scored(cli, trained, tmp_path, monkeypatch):
    workspace = Workspace(shutil.copytree(trained[0].path, tmp_path / "copy"))
    world = World(seed=9, stories=3, posts=40)
    url, unshared = world.story_urls[0], "https://outlet-01.example/news/nobody-shared-this"
    with Sandbox(world) as box:
        workspace.recipe_path.write_text(box.recipe())
        for name, value in box.env.items():
            monkeypatch.setenv(name, value)
        result = cli.json("-C", workspace.path, "predict", url, unshared)
    [row] = result["predictions"]
    assert (row["label"], row["seen_in"]) == (None, None)
    assert row["size"] > 1
    assert list(result["skipped"]) == [unshared]


def test_without_a_platform_a_new_url_is_neither_fetched_nor_stored(cli, trained):
    before = trained[0].status()
    shown = cli("-C", trained[0].path, "predict", "https://outlet-01.example/new", exit_code=1)
    assert "names no platform" in shown.stdout
    assert trained[0].status() == before


def test_an_audit_leaves_the_models_in_place(trained):
    workspace, _ = trained
    before = workspace.predict()
    workspace.validate("propagation", audit_only=True)
    assert workspace.predict() == before


def test_a_model_file_that_holds_a_pickle_is_never_unpickled(cli, trained, tmp_path):
    folder = shutil.copytree(trained[0].path, tmp_path / "copy")
    np.savez(folder / "validation/propagation/models/gcnfn.npz", about=np.array([{}], object))
    assert "is damaged" in cli.fails("-C", folder, "predict")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "sage"], "Unknown trained model 'sage'"),
        (["story:nothing"], "is not a story"),
        (["--source", "nowhere"], "is not a workspace"),
        (["--name", "other"], "No model has been trained on other"),
    ],
)
def test_wrong_requests_get_one_clear_message(cli, trained, arguments, message):
    assert message in cli.fails("-C", trained[0].path, "predict", *arguments)


def test_predict_needs_a_validation_first(cli, other):
    assert "No model has been trained yet" in cli.fails("-C", other.path, "predict")
