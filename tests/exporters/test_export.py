"""The verb: folders, repeats, the recipe and the record."""

import hashlib
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rumorgraph.errors import InputError, RecipeError
from rumorgraph.exporters.formats.pyg import Pyg
from rumorgraph.sandbox import World
from tests.exporters.folders import contents
from tests.exporters.sets import make


@pytest.fixture
def built(workspace):
    make(workspace, "plain")
    return workspace


def test_an_export_is_not_written_again_until_something_changes(built, cli):
    first = cli.json("-C", built.path, "export", "plain")
    assert (first["changed"], first["graphs"]) == (True, 14)
    assert Path(first["out"]) == built.path / "exports" / "plain"
    assert "Up to date" in cli("-C", built.path, "export", "plain").stdout
    assert built.export("plain", text=True)["changed"]
    make(built, "plain", seed=1)
    assert built.export("plain", text=True)["changed"]


def test_a_damaged_export_is_repaired(built):
    folder = Path(built.export("plain")["out"])
    before = contents(folder)
    (folder / "data.pt").write_bytes(before["data.pt"][::-1])
    assert built.export("plain")["changed"]
    shutil.rmtree(folder / "map")
    assert built.export("plain")["changed"]
    assert contents(folder) == before


def test_the_manifest_and_card_describe_the_folder(built):
    files = contents(built.export("plain")["out"])
    manifest = json.loads(files.pop("manifest.json"))
    assert {name: entry["sha256"] for name, entry in manifest["files"].items()} == {
        name: hashlib.sha256(content).hexdigest() for name, content in files.items()
    }
    assert manifest["class_names"] == ["true", "false"]
    assert manifest["feature_names"]["nodes.post"] == ["followers", "followers_missing", "depth"]
    assert manifest["recipe"]["graphs"]["plain"]["lexicon"] == "words.txt"
    assert (manifest["label_bases"], manifest["unlabelled"]) == ({"source": 13}, 1)
    card = files["README.md"].decode()
    for words in ("Nobody 2026", r"\<script\>", "**team**", "not anonymity", "| 1 | false |"):
        assert words in card


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "sub/data.pt"])
def test_a_folder_of_the_users_is_left_alone(built, cli, tmp_path, name):
    theirs = tmp_path / "theirs" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    assert "no export wrote" in cli.fails(
        "-C", built.path, "export", "plain", "--out", tmp_path / "theirs"
    )
    with pytest.raises(InputError, match="is a file"):
        built.export("plain", out=theirs)
    assert contents(tmp_path / "theirs") == {name: b"{}"}


@pytest.mark.parametrize("name", ["train.py", "map/model.ckpt", "README.md"])
def test_work_saved_in_an_export_is_not_lost(built, name):
    folder = Path(built.export("plain")["out"])
    (folder / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        built.export("plain", text=True)
    assert (folder / name).read_text() == "mine"


@pytest.mark.parametrize("files", [None, [], {"data.pt": 1}])
def test_a_folder_whose_manifest_was_cut_down_is_left_alone(built, files):
    path = Path(built.export("plain")["out"], "manifest.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"files": files}))
    with pytest.raises(InputError, match="left alone"):
        built.export("plain")


def test_a_format_that_is_made_whole_is_refused_where_one_that_streams_is_not(built, monkeypatch):
    monkeypatch.setattr("rumorgraph.exporters.source.Source.whole_bytes", lambda self: 1 << 33)
    with pytest.raises(InputError, match=r"--memory \d+GB, or use one that streams: pyg"):
        built.export("plain", "upfd")
    assert built.export("plain", "pyg")["files"]
    assert not (built.path / "exports" / "plain-upfd").exists()


def test_the_workspaces_own_folders_are_refused(built):
    with pytest.raises(InputError, match="workspace's own"):
        built.export("plain", out=built.path / "graphs" / "new")
    with pytest.raises(InputError, match="no export wrote"):
        built.export("plain", out=built.path)


def test_a_failure_leaves_things_as_they_were(built, tmp_path, monkeypatch):
    folder = Path(built.export("plain")["out"])
    before = contents(folder.parent)

    def fail(self, draft):
        (draft / "data.pt").write_text("half")
        raise OSError("no space left")

    monkeypatch.setattr(Pyg, "write", fail)
    for out in (folder, tmp_path / "new" / "deep"):
        with pytest.raises(OSError, match="no space"):
            built.export("plain", out=out, text=True)
    assert contents(folder.parent) == before
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_killed_export_shows_no_half_folder_and_the_next_clears_up(built, tmp_path, renames):
    new = contents(built.export("plain", out=tmp_path / "calm", text=True)["out"])
    folder = Path(built.export("plain")["out"])
    old = contents(folder)
    program = f"""
import os, pathlib, rumorgraph
left, rename = [{renames}], pathlib.Path.rename
def counted(self, target):
    if left[0]:
        rename(self, target)
        left[0] -= 1
    if not left[0]:
        os._exit(9)
pathlib.Path.rename = counted
rumorgraph.Workspace({str(built.path)!r}).export("plain", text=True)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    assert contents(folder) == [old, {}, new][renames]
    built.export("plain", text=True)
    assert contents(folder) == new
    assert [path.name for path in folder.parent.iterdir()] == ["plain"]


def test_the_recipe_names_exports(built):
    built.recipe_path.write_text('[exports.v1]\ngraphs = "plain"\nout = "release"\ntext = true\n')
    written = built.export("v1")
    assert (written["name"], written["text"]) == ("plain", True)
    assert Path(written["out"]) == built.path / "release"
    assert built.status()["exports"][written["out"]]["format"] == "pyg"
    assert Path(built.export("v1", audience="public")["out"]).name == "v1-public"


@pytest.mark.parametrize(
    ("line", "message"), [('fromat = "pyg"', "mean 'format'"), ('format = "pygg"', "mean 'pyg'")]
)
def test_a_wrong_recipe_is_refused_before_anything_is_written(built, line, message):
    built.recipe_path.write_text(f"[exports.plain]\n{line}\n")
    with pytest.raises(RecipeError, match=message):
        built.export("plain")
    assert not (built.path / "exports").exists()


def test_an_unknown_set_is_named(built, cli):
    assert "Did you mean 'plain'" in cli.fails("-C", built.path, "export", "plane")


def test_the_workspace_remembers_what_each_export_held(built, tmp_path):
    post, user = "x:77000001001", "x:880001"
    assert built.exports_holding([post]) == []
    built.export("plain", out=tmp_path / "a")
    built.export("plain", out=tmp_path / "b", ids="real")
    shutil.rmtree(tmp_path / "a")
    found = built.exports_holding([post, user, "x:1"])
    assert [(Path(each["out"]).name, each["held"]) for each in found] == [
        ("a", [post, user]),
        ("b", [post, user]),
    ]
    assert built.exports_holding(["x:1"]) == []
    assert not any(b"77000" in kept for kept in contents(built.path / "store" / "exports").values())


def test_a_versions_export_stays_the_same_as_the_workspace_grows(workspace, tmp_path):
    world = World(seed=0, stories=20, weeks=2, corrections=0.3)
    world.fill(workspace.store)
    workspace.release("v1")
    workspace.build("propagation", version="v1")
    before = contents(workspace.export("propagation", "parquet", tmp_path / "a")["out"])
    world.advance(weeks=2)
    world.fill(workspace.store)
    workspace.recipe_path.write_text("[labels]\nbalance = false\n")
    assert workspace.build("propagation")["graphs"] > 20
    workspace.build("propagation", version="v1")
    assert contents(workspace.export("propagation", "parquet", tmp_path / "b")["out"]) == before
    assert json.loads(before["manifest.json"])["version"] == "v1"


def test_the_card_has_the_audit_of_these_very_graphs(workspace):
    def card():
        return Path(workspace.export("propagation")["out"], "README.md").read_text()

    World(seed=0, stories=200, leaks=("size",)).fill(workspace.store)
    workspace.build("propagation")
    assert "not been audited" in card()
    workspace.validate("propagation", audit_only=True)
    assert "| size | leak |" in card()
    workspace.build("propagation", split="random")
    assert "not been audited" in card()


def test_a_worker_gets_one_shard_and_no_key(built, monkeypatch):
    def elsewhere(function, calls):
        sent = [pickle.dumps((function, call)) for call in calls]
        key = (built.path / "store" / "pseudonyms.key").read_bytes()
        assert len(sent) == 3 and not any(key in each or b"x:77" in each for each in sent)
        return [function(*call) for function, call in map(pickle.loads, sent)]

    for audience in ("team", "public"):
        here = contents(built.export("plain", "pyg-sharded", audience=audience)["out"])
        with monkeypatch.context() as patch:
            patch.setattr("rumorgraph.exporters.formats.pyg.run_shards", elsewhere)
            there = built.export("plain", "pyg-sharded", built.path / audience, audience=audience)
        assert contents(there["out"]) == here
