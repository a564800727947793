from pathlib import Path

import pytest

from rumorgraph.sandbox import World
from tests.validation.worlds import simulated

pytestmark = pytest.mark.real  # these need no data, but take too long for every run
QUICK = {"seeds": 1, "epochs": 10, "shuffled_edges": False}


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    build = {"features": ["profile_counts", "activity", "timing"], "shape": "tree"}
    workspace = simulated(tmp_path_factory.mktemp("world"), build, stories=300, posts=4500)
    before = workspace.status()
    result = workspace.validate(
        "propagation", models="features", studies="ablation,hours,ageing", **QUICK
    )
    assert workspace.status() | {"reports": {}} == before
    assert not list(workspace.cache.glob("draft-*"))
    return result


def test_ablation_trains_without_each_group_and_on_it_alone(studied):
    auc = {(row["use"], row["group"]): row["auc"] for row in studied["studies"]["ablation"]}
    assert {group for _, group in auc} == {"profile_counts", "activity", "timing"}
    assert len(set(auc.values())) == len(auc) == 6


def test_more_hours_give_larger_graphs_of_the_same_stories_and_end_at_the_whole(studied):
    rows, whole = studied["studies"]["hours"], studied["models"]["features"]
    sizes = [row["mean_nodes"] for row in rows]
    assert sizes == sorted(set(sizes))
    assert {row["tested"] for row in rows} == {whole["tested"]}
    assert rows[0]["auc"] < rows[-1]["auc"] == whole["auc"]


def test_ageing_tests_on_ever_later_stories(studied):
    days = [row["days"] for row in studied["studies"]["ageing"]]
    assert len(days) > 2
    assert days == sorted(days)
    assert 0 < days[0] < days[-1] < 100


def test_the_report_draws_each_study(studied):
    page = Path(studied["report"]).read_text()
    for title in ("By group of features", "By hours of spread", "By the model&#39;s age"):
        assert title in page


def test_a_study_that_the_data_cannot_give_is_left_out_with_the_reason(tmp_path):
    workspace = simulated(tmp_path, {"split": "random"}, stories=60)
    result = workspace.validate("propagation", models="majority", studies="ageing")
    assert result["studies"] == {}
    assert "The study ageing is left out" in result["notes"][0]


def test_a_frozen_test_set_is_scored_apart(tmp_path):
    plan = {"stories": 100, "posts": 800, "weeks": 5, "weekly": 20}
    workspace = simulated(tmp_path, **plan)
    first = workspace.validate("propagation", models="text")["models"]["text"]
    workspace.release("v1", freeze_test=True)
    world = World(**plan)
    world.advance(weeks=5)
    world.fill(workspace.store)
    workspace.build("propagation")
    later = workspace.validate("propagation", models="text")["models"]["text"]
    assert first["tested"] == later["by_cohort"]["v1"]["tested"] < later["tested"]


@pytest.mark.parametrize("method", ["replay", "ewc"])
def test_the_last_model_is_updated_on_new_stories_alone(tmp_path, method):
    plan = {"stories": 150, "posts": 1500, "weeks": 10, "weekly": 20, "signal": 1.5}
    workspace, options = simulated(tmp_path, **plan), {"models": "sage"} | QUICK
    anew = workspace.validate("propagation", update=method, **options)
    assert anew["update"] is None and "there is no earlier one" in anew["notes"][-1]
    same = workspace.validate("propagation", update=method, again=True, **options)
    assert same["update"] is None and "there are 0 and" in same["notes"][-1]
    first = same["models"]["sage"]
    workspace.release("v1")
    world = World(**plan)
    world.advance(weeks=10)
    world.fill(workspace.store)
    workspace.build("propagation")
    result = workspace.validate("propagation", update=method, **options)
    old, new = result["update"]["old_test"], result["update"]["new_test"]
    assert list(old) == list(new) == ["previous", "updated", "retrained"]
    assert old["previous"]["tested"] == first["tested"]
    assert old["previous"]["auc"] == pytest.approx(first["auc"], abs=0.02)
    assert new["updated"] != new["previous"]
    for test in (old, new):
        assert test["updated"]["auc"] > max(test["previous"]["auc"] - 0.05, 0.6)
    assert workspace.predict()["predictions"] != workspace.predict(model="sage")["predictions"]
    assert "Changes since version v1" in Path(result["report"]).read_text()
