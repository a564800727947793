"""Floors for the figures in docs/labels.md. They leave room for another processor's rounding."""

import pytest

from benchmarks.labelling import scores, sets

pytestmark = pytest.mark.real


def test_mumin_verdicts():
    read = scores.verdicts()
    false, true = read["misinformation"], read["factual"]
    assert (false.total(), true.total()) == (792, 51)
    assert false["false"] >= 0.85 * 792
    assert true["true"] >= 0.70 * 51
    assert false["true"] + true["false"] == 0


def test_checkthat_claim_matching():
    found = scores.claim_matching()
    assert found["map_at_5"] >= 0.96
    assert found["linked_without_claim"] <= 0.10
    assert found["linked"] >= 0.75


def test_emergent_support():
    found = scores.support(sets.emergent("test"))
    assert found["accuracy"] >= 0.775
    assert found["precision"] >= 0.935
    assert found["recall"] >= 0.19
    assert found["denials_labelled"] == 0


def test_fnc_support_with_nothing_refitted():
    found = scores.support(scores.fnc_related(500))
    assert found["accuracy"] >= 0.53
    assert found["precision"] >= 0.85
    assert found["denials_labelled"] == 0


def test_the_links_of_snopes():
    assert scores.snopes_links()["precision"] >= 0.90
    # The default gives too few labels here for that to say much.
    looser = scores.snopes_links(0.8)
    assert looser["said_to_support"] >= 15
    assert looser["precision"] >= 0.90


def test_evidence_does_not_inherit_the_false_label():
    found = scores.evidence()
    assert found["matched"] > 0
    assert found["labelled_false"] == 0
