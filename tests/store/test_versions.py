import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from rumorgraph import Workspace
from rumorgraph.errors import InputError
from rumorgraph.store import merge, migrations, sharing
from rumorgraph.store.versions import checksums
from rumorgraph.workspace.states import state
from tests.store.crashes import interrupted


def exported(workspace, version):
    workspace.build("propagation", "old", version=version, refit=True)
    folder = workspace.export("old", "pyg")["out"]
    files = json.loads(Path(folder, "manifest.json").read_text())["files"]
    return {name: files[name] for name in files if name != "README.md"}


def grow(workspace, world, weeks=4):
    world.advance(weeks=weeks)
    world.fill(workspace.store)
    workspace.label()


def sides(workspace, name="propagation"):
    targets = workspace.graphs(name).targets
    return dict(zip(*targets.select(["target_id", "split"]).to_pydict().values(), strict=True))


def test_a_version_copies_nothing_and_outlasts_growth_corrections_and_compaction(
    filled, world, observe
):
    filled.build("propagation")
    files = set(filled.store.tables.iterdir())
    released = filled.release("v1")
    assert set(filled.store.tables.iterdir()) == files
    before = exported(filled, "v1")

    world.correct(0)
    grow(filled, world)
    for day in range(merge.MAX_SMALL_FILES + 2):
        users = filled.sql("SELECT user_id FROM users ORDER BY 1 LIMIT 30")
        observe("users", [user | {"follower_count": day} for user in users])
    filled.build("propagation")
    with filled.store.snapshot() as snapshot:
        assert len(snapshot.of("users", "log")) <= merge.MAX_SMALL_FILES
    assert filled.sql("SELECT follower_count AS n FROM users ORDER BY user_id LIMIT 1") == [
        {"n": day}
    ]

    assert exported(filled, "v1") == before
    with state(filled, "v1") as snapshot, snapshot.connect() as db:
        assert checksums(db, snapshot) == released["checksums"]
    assert filled.release("v2")["checksums"]["posts"] != released["checksums"]["posts"]
    with pytest.raises(InputError, match="never changes"):
        filled.release("v1")


def test_a_version_is_built_by_its_own_recipe(filled):
    recipe = filled.recipe_path.read_text()
    filled.recipe_path.write_text(recipe + "[graphs.propagation]\nposts = 1\n")
    filled.release("v1")
    filled.recipe_path.write_text(recipe)
    assert filled.build("propagation", version="v1")["nodes"] == 60
    assert filled.build("propagation")["nodes"] > 600


def test_diff_tells_what_came_and_why_a_label_changed(cli, filled, world):
    cli("-C", filled.path, "release", "v1")
    before = filled.status()["tables"]
    world.correct(0)
    grow(filled, world)
    found = cli.json("-C", filled.path, "diff", "v1")
    for name in ("claims", "stories", "posts", "users"):
        assert found["tables"][name]["added"] == filled.status()["tables"][name] - before[name]
    assert found["tables"]["stories"]["added"] > 0 == found["tables"]["stories"]["lost"]
    (change,) = found["label_changes"]
    assert {change["from"], change["to"]} == {"true", "false"} and " changed " in change["why"]
    assert sum(row["after"] for row in found["classes"]) == filled.status()["tables"]["labels"]
    assert all(abs(row["shift"]) < 1 for row in found["drift"]) and found["drift"]
    assert change["why"] in cli("-C", filled.path, "diff", "v1", "now").stdout
    assert "Did you mean 'v1'" in cli.fails("-C", filled.path, "diff", "v11")


def test_as_of_shows_neither_later_stories_nor_later_verdicts(filled, world):
    filled.build("propagation")
    then, labels = world.now, filled.graphs("propagation").targets["label"]
    world.correct(0)
    grow(filled, world)
    filled.build("propagation", "then", as_of=then)
    assert filled.graphs("then").targets["label"] == labels
    with pytest.raises(InputError, match="not a date"):
        filled.build("propagation", as_of="01/02/2026")


@pytest.mark.parametrize("freeze", [False, True])
def test_training_stories_are_never_held_out_and_a_frozen_test_set_stays(filled, world, freeze):
    filled.build("propagation")
    first = sides(filled)
    filled.release("v1", freeze_test=freeze)
    trained = set()
    for _ in range(2):
        trained |= {story for story, side in sides(filled).items() if side == "train"}
        grow(filled, world, weeks=2)
        filled.build("propagation")
        assert {sides(filled)[story] for story in trained} == {"train"}
    tested = {story for story, side in first.items() if side == "test"}
    assert ({sides(filled)[story] for story in tested} == {"test"}) == freeze
    rows = filled.graphs("propagation").targets.to_pylist()
    assert {row["target_id"] for row in rows if row["cohorts"]} == (tested if freeze else set())

    # A release of the grown workspace brings its frozen test set along.
    other = Workspace(filled.path.parent / "other")
    shutil.copytree(filled.path, other.path)
    with other.store.journal() as journal:
        journal.execute("DELETE FROM versions")
    shared = Path(filled.release("v2", shareable=True)["shareable"]["out"])
    with other.store.transaction("restore") as change:
        sharing.observe(change, {"splits": shared / "splits.parquet"})
    other.build("propagation", "again")
    columns = ["target_id", "split", "cohorts"]
    assert other.graphs("again").targets.select(columns).to_pylist() == [
        {column: row[column] for column in columns} for row in rows
    ]


def test_a_shareable_release_has_ids_and_labels_but_no_text_or_endpoint(cli, filled, tmp_path):
    with filled.recipe_path.open("a") as recipe:
        recipe.write('[platforms.bluesky]\nservice = "http://127.0.0.1:9"\n')
    filled.build("propagation")
    out = tmp_path / "shared"
    said = cli("-C", filled.path, "release", "v1", "--shareable", "--out", out).stdout
    assert (
        "undo the pseudonyms" in said and "undo the pseudonyms" in (out / "README.md").read_text()
    )
    tables = {path.stem: pq.read_table(path) for path in out.glob("*.parquet")}
    assert len(tables["posts"]) == filled.status()["tables"]["posts"]
    assert len(tables["given_labels"]) == len(tables["splits"]) == 60
    columns = {name for table in tables.values() for name in table.column_names}
    assert not columns & {"text", "title", "handle", "description", "rating"}
    assert "127.0.0.1" not in (out / "manifest.json").read_text()
    (out / "notes.txt").write_text("mine")
    assert "notes.txt" in cli.fails("-C", filled.path, "release", "v1", "--shareable", "--out", out)


def test_a_migration_runs_once_and_one_that_fails_changes_nothing(filled):
    def add_table(journal, store):
        journal.execute("CREATE TABLE later (x)")

    def fail(journal, store):
        raise OSError("No space left on device")

    posts = filled.sql("FROM posts ORDER BY post_id")
    released = list(migrations.STEPS)
    try:
        migrations.STEPS += [add_table, fail]
        with pytest.raises(OSError, match="No space"):
            filled.status()
        migrations.STEPS.pop()
        assert filled.sql("FROM posts ORDER BY post_id") == posts
        with filled.store.journal() as journal:
            assert journal.execute("SELECT * FROM later").fetchall() == []
    finally:
        migrations.STEPS[:] = released


@pytest.mark.parametrize("how", ["kill", "full"])
def test_an_interrupted_compaction_or_release_leaves_the_old_state_or_the_new(
    workspace, observe, how
):
    for number in range(merge.MAX_SMALL_FILES):
        observe("stories", [{"story_id": f"s{number}"}])
    action = """
with workspace.store.transaction("test") as change:
    change.observe("stories", [{"story_id": "last"}])
workspace.release("v1", shareable=True)
"""
    seen = set()
    for stopped in interrupted(workspace, action, how):
        status = stopped.status()
        seen.add((status["tables"]["stories"] - merge.MAX_SMALL_FILES, len(status["versions"])))
        released = stopped.release("v1", shareable=True)
        assert released["checksums"]["stories"]["rows"] == status["tables"]["stories"]
        assert [path.name for path in (stopped.path / "releases").iterdir()] == ["v1"]
    assert seen == {(0, 0), (1, 1)}
