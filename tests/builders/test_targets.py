from tests.builders.worlds import random_tables, workspace_of


def test_real_and_fake_join_true_and_false_where_sets_are_built_together(tmp_path):
    tables = random_tables(0, stories=4)  # labelled true, false, true, false
    other = {"dataset": "other", "task": "veracity"}
    tables["given_labels"][3] |= other | {"label": "fake"}
    tables["given_labels"] += [
        other | {"story_id": "web:000", "label": "real"},
        other | {"story_id": "web:001", "label": "real"},
    ]
    tables["members"] = [{"dataset": "other", "story_id": f"web:00{n}"} for n in (0, 1, 3)]
    workspace = workspace_of(tmp_path, tables)
    assert workspace.build("propagation")["classes"] == ["true", "false"]
    labels = workspace.graphs("propagation").targets["label"].to_pylist()
    assert labels == ["true", None, "true", "false"]
    assert workspace.sql("SELECT story_id FROM label_conflicts") == [{"story_id": "web:001"}]
    assert workspace.build("propagation", dataset="other")["classes"] == ["real", "fake"]
