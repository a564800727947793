"""The field's standard sets, under their published protocols."""

from functools import cache

import pytest

from benchmarks.published import SETS

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    return cache(lambda name: SETS[name].workspace(tmp_path_factory.mktemp(name)))


def test_upfd_leaks_through_time_until_its_classes_are_matched(imported):
    published = SETS["upfd"].validate(imported("upfd"), audit_only=True)
    assert "time" in published["leaks"]
    assert published["probes"]["time"]["accuracy"] > 0.846  # the best published model's
    matched = SETS["upfd"].validate(imported("upfd"), audit_only=True, **SETS["upfd"].closed)
    assert "time" not in matched["leaks"]
    assert matched["left_out"]["no match on time in another class"] > 200


def test_the_default_model_for_trees_is_level_with_published_work_on_upfd(imported):
    result = SETS["upfd"].validate(imported("upfd"), models="bigcn")
    assert result["models"]["bigcn"]["accuracy"] >= 0.77


@pytest.mark.parametrize("name", ["twitter15", "twitter16"])
def test_twitter_scores_come_from_events(imported, name):
    published = SETS[name].validate(imported(name), models="text")
    assert {"event", "id"} <= set(published["leaks"])
    accuracy = published["models"]["text"]["accuracy"]
    assert accuracy > 0.839  # what plain TF-IDF gives on Twitter15
    closed = SETS[name].validate(imported(name), models="text", **SETS[name].closed)
    assert not {"event", "duplicate"} & set(closed["leaks"])
    assert closed["models"]["text"]["accuracy"] < accuracy - 0.25


def test_pheme_rumours_are_detected_at_the_published_level(imported):
    result = SETS["pheme"].validate(imported("pheme"), models="text")
    assert result["models"]["text"]["macro_f1"] >= 0.87
    assert "event" in result["leaks"]
