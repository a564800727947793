from datetime import timedelta
from math import log1p

import pytest

from rumorgraph.graphs.splits import related
from rumorgraph.graphs.targets import with_column
from tests.builders.worlds import START, contents, rich_tables, workspace_of


def check(graphs, part):
    """Compare each node's two columns and mask with a plain count. Returns how many are known."""
    nodes = [row for graph in contents(graphs).values() for row in graph[part]]
    targets = graphs.targets.to_pylist()
    stories = {
        t["target_id"]: t | {"kin": k}
        for t, k in zip(targets, related(graphs.targets), strict=True)
    }
    for node in nodes:
        own, values = stories[node["story_id"]], {}
        for other in (row for row in nodes if row["user_id"] == node["user_id"]):
            story = stories[other["story_id"]]
            times = (other["time"], story["ruled_at"] or other["time"])
            earlier = node["began"] is None or (other["time"] and max(times) < node["began"])
            if story["split"] == "train" and story["kin"] != own["kin"] and earlier:
                values[other["story_id"]] = {"true": 1, "false": -1}.get(story["label"], 0)
        count = len(values)
        expected = [sum(values.values()) / count, log1p(count), 0] if count else [0, 0, 1]
        assert node["x"] == pytest.approx(expected)
    return sum(not node["x"][-1] for node in nodes)


@pytest.mark.parametrize("kind", ["propagation", "friendship"])
def test_it_counts_earlier_training_stories_of_other_groups(tmp_path, kind):
    tables = rich_tables(2, stories=14)
    tables["given_labels"][5]["label"] = "unverified"
    tables["events"] = [{"story_id": f"web:{n:03}", "event": "flood"} for n in (0, 6, 12)]
    workspace = workspace_of(tmp_path, tables)
    workspace.build(kind, per="story", features=["credibility"], split="published")
    graphs = workspace.graphs(kind)
    part = graphs.spec.nodes[0].part
    known = check(graphs, part)

    # A verdict that came out after a story began cannot have been known to it.
    ruled = [START + timedelta(days=20)] * len(graphs.targets)
    assert (
        0 < check(graphs.with_targets(with_column(graphs.targets, "ruled_at", ruled)), part) < known
    )


def test_undated_stories_count_every_other_group(tmp_path):
    tables = rich_tables(2)
    tables["posts"] = [post | {"created_at": None} for post in tables["posts"]]
    tables["stories"] = [story | {"published_at": None} for story in tables["stories"]]
    workspace = workspace_of(tmp_path, tables)
    options = {"per": "story", "features": ["credibility"], "hours": "all", "split": "published"}
    workspace.build("friendship", **options)
    assert check(workspace.graphs("friendship"), "nodes.user") > 0
