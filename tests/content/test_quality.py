"""Floors under the figures in docs/content-graphs.md."""

from collections import Counter
from pathlib import Path

import pytest

from benchmarks.content import scores, sets

pytestmark = pytest.mark.real


def test_codex(tmp_path):
    assert scores.codex(tmp_path)["accuracy"] >= 0.85


def test_planted_changes_lead_the_report_without_labels(tmp_path, cli):
    workspace = sets.planted(tmp_path)
    workspace.build("conceptual")
    assert (
        "web:an added not"
        in cli("-C", tmp_path, "validate", "conceptual", "--model", "gbad").stdout
    )
    result = workspace.validate("conceptual", models=["gbad"])
    top = {each["story_id"][4:]: each for each in result["anomalies"]["ranked"][:10]}
    found = {
        name: (top[name]["kind"], *(path[-1] for path in top[name]["lacks"] + top[name]["has"]))
        for name in ("a changed verb", "an added not", "a missing actor")
    }
    assert list(found.values()) == [
        ("changed", "reject", "approve"),
        ("changed", "open", "not open"),
        ("missing", "justin trudeau"),
    ]
    assert top["an added sentence"]["kind"] == "extension"
    page = Path(result["report"]).read_text()
    assert "The norm" in page and ">not open</text>" in page


def test_horne_with_few_labels(tmp_path):
    assert scores.horne(tmp_path, ("multidepth",))["multidepth"] >= 0.83


def test_liars_own_counts_inflate_the_score(tmp_path):
    _, recomputed, published = scores.liar(tmp_path, ("multidepth",)).values()
    assert 0.23 < recomputed < 0.3 and published > 0.42


def test_yelpchi(tmp_path):
    figures = scores.yelpchi(tmp_path, ("balanced",))
    assert figures["balanced AUC"] >= 0.82
    assert figures["id leak found"]


def test_op_spam_reviews_are_tied_by_hotel_polarity_and_text(tmp_path):
    workspace = sets.imported(tmp_path, "op-spam", "social/op_spam_v1.4")
    workspace.build("review")
    shard = workspace.graphs("review").shard(0)
    about = [id_.split("/") for id_ in shard.nodes["review"]["id"].to_pylist()]

    def agreeing(relation):
        rows = shard.edges["review", relation, "review"].select(["source", "target"]).to_pylist()
        ends = ((about[row["source"]], about[row["target"]]) for row in rows)
        return Counter((a[0] == b[0], a[2] == b[2]) for a, b in ends)

    assert len(shard.nodes["product"]) == 20
    assert agreeing("same_rating") == {(True, True): 1600 * 39}
    similar = agreeing("similar")
    assert similar[True, True] > 0.15 * similar.total()  # chance gives 0.025
