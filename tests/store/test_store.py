import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from rumorgraph import Workspace
from rumorgraph.errors import LockedError, WorkspaceError
from rumorgraph.store import merge

START = datetime(2026, 1, 1, tzinfo=UTC)


def observe(workspace, table, rows, day=0):
    with workspace.store.transaction("test") as change:
        change.observe(table, rows, START + timedelta(days=day))


def files(workspace):
    return set(workspace.store.tables.iterdir())


def test_a_bare_id_does_not_blank_a_post_and_an_old_archive_does_not_override_it(workspace):
    observe(workspace, "posts", [{"post_id": "x:1", "text": "fresh", "like_count": 9}], day=5)
    observe(workspace, "posts", [{"post_id": "x:1"}], day=9)
    observe(workspace, "posts", [{"post_id": "x:1", "text": "old", "language": "en"}], day=1)
    assert workspace.sql("SELECT text, like_count, language FROM posts") == [
        {"text": "fresh", "like_count": 9, "language": "en"}
    ]


def test_a_tombstone_hides_a_row_until_the_source_shows_it_again(workspace):
    follow = {"follower_id": "x:1", "followee_id": "x:2"}
    observe(workspace, "follows", [follow], day=0)
    observe(workspace, "follows", [follow | {"deleted": True}], day=1)
    observe(workspace, "follows", [follow], day=2)
    assert workspace.sql("FROM follows") == []
    observe(workspace, "follows", [follow | {"deleted": False}], day=3)
    assert len(workspace.sql("FROM follows")) == 1


@pytest.mark.parametrize("seed", range(3))
def test_merged_rows_equal_a_replay_of_the_observations_in_time_order(workspace, seed, monkeypatch):
    monkeypatch.setattr(merge, "SLICE_REPEATS", 3 + 30 * seed)
    rng = random.Random(seed)
    seen = []
    for size in (300, 4, 6, 1, 60, 3, 5):
        rows = [
            {
                "user_id": f"x:{rng.randrange(400)}",
                "name": rng.choice([None, "a", "b", "c"]),
                "post_count": rng.choice([None, 0, 1, 2]),
                "deleted": rng.choice([None, None, False, True]),
                "observed_at": START + timedelta(days=rng.randrange(4)),
            }
            for _ in range(size)
        ]
        observe(workspace, "users", rows)
        seen += rows
        expected = {}
        for row in sorted(seen, key=lambda row: row["observed_at"]):
            known = {key: value for key, value in row.items() if value is not None}
            expected.setdefault(row["user_id"], {}).update(known)
        assert workspace.sql("SELECT user_id, name, post_count FROM users ORDER BY 1") == [
            {key: row.get(key) for key in ("user_id", "name", "post_count")}
            for _, row in sorted(expected.items())
            if not row.get("deleted")
        ]


def test_a_small_change_does_not_rewrite_a_large_table(workspace):
    observe(workspace, "users", [{"user_id": f"x:{n}"} for n in range(1000)])
    observe(workspace, "users", [{"user_id": "x:1", "name": "new"}], day=1)
    with workspace.store.snapshot() as snapshot:
        assert [file.rows for file in snapshot.of("users", "base")] == [1000]
        assert [file.rows for file in snapshot.of("users", "delta")] == [1]


def test_a_derived_table_is_replaced_whole_and_only_when_it_differs(workspace):
    def label(*stories):
        rows = [{"story_id": s, "dataset": "d", "task": "t", "label": "false"} for s in stories]
        with workspace.store.transaction("test") as change:
            change.replace("computed_labels", rows)
        return [row["story_id"] for row in workspace.sql("FROM labels ORDER BY 1")]

    assert label("a", "b") == ["a", "b"]
    before = files(workspace)
    assert label("b", "a") == ["a", "b"]
    assert files(workspace) == before
    assert label("b") == ["b"]
    assert label() == []


def test_two_labels_for_one_story_are_a_conflict_and_neither_is_used(workspace):
    row = {"story_id": "s", "dataset": "d", "task": "t"}
    observe(workspace, "given_labels", [row | {"label": "true"}])
    observe(workspace, "given_labels", [row | {"label": "false"}], day=1)
    assert workspace.sql("FROM labels") == []
    assert workspace.sql("SELECT labels FROM label_conflicts") == [
        {"labels": ["d: false", "d: true"]}
    ]


def test_a_failed_transaction_leaves_nothing(workspace):
    with pytest.raises(ZeroDivisionError), workspace.store.transaction("test") as change:
        change.observe("users", [{"user_id": "x:1"}])
        raise ZeroDivisionError
    assert workspace.sql("FROM users") == []
    assert files(workspace) == set()


def test_a_reader_keeps_its_files_until_it_is_done(workspace):
    observe(workspace, "users", [{"user_id": "x:1", "name": "a"}] * 2)
    with workspace.store.reading() as db:
        held = files(workspace)
        observe(workspace, "users", [{"user_id": "x:1", "name": "b"}], day=1)
        assert db.sql("SELECT name FROM users").fetchall() == [("a",)]
    observe(workspace, "users", [{"user_id": "x:2"}])
    assert held - files(workspace)


def test_a_second_writer_is_told_who_holds_the_lock(workspace):
    with workspace.store.writing("collect"):
        other = Workspace(workspace.path)
        with pytest.raises(LockedError, match=r"`collect` \(process \d+"):
            observe(other, "users", [{"user_id": "x:1"}])
        assert other.status()["tables"]["users"] == 0


def test_recovery_sweeps_what_a_killed_writer_left(workspace):
    script = """
import os, sys
from rumorgraph import Workspace
with Workspace(sys.argv[1]).store.transaction("test") as change:
    change.observe("users", [{"user_id": "x:1"}])
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script, workspace.path]).returncode == 9
    orphans = files(workspace)
    observe(workspace, "users", [{"user_id": "x:2"}])
    assert orphans and not orphans & files(workspace)
    assert workspace.sql("SELECT user_id FROM users") == [{"user_id": "x:2"}]


def test_a_newer_format_is_refused(workspace):
    with workspace.store.journal() as journal:
        journal.execute("PRAGMA user_version = 999")
    with pytest.raises(WorkspaceError, match="Upgrade rumorgraph"):
        workspace.status()


def test_a_folder_name_is_never_read_as_sql_or_a_pattern(tmp_path):
    folder = tmp_path / "it's [a] *b=c"
    folder.mkdir()
    (folder / "rumorgraph.toml").touch()
    workspace = Workspace(folder)
    for day in range(2):
        observe(workspace, "users", [{"user_id": "x:1", "post_count": day}], day)
    assert workspace.sql("SELECT post_count FROM users") == [{"post_count": 1}]
