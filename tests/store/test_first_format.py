"""format-1.zip is a small simulated workspace in the first stored format. Never write it anew."""

from pathlib import Path
from zipfile import ZipFile

from rumorgraph import Workspace
from rumorgraph.store.versions import checksums, find_version
from rumorgraph.workspace.states import state

FORGOTTEN = "bluesky:did:plc:2whktluy6hll22222222222s"


def test_a_workspace_in_the_first_format_opens_whole(tmp_path):
    with ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    workspace = Workspace(tmp_path)

    status = workspace.status()
    sizes = {"claims": 6, "stories": 6, "posts": 31, "users": 18, "follows": 24, "fetches": 75}
    assert status["tables"].items() >= sizes.items()
    assert status["labels"] == {"collected/veracity": {"false": 4, "true": 2}}
    assert status["collection"]["bluesky"]["outcomes"] == {"ok": 68}
    assert len(workspace.sql("FROM users WHERE name = 'Renamed'")) == 1

    with workspace.store.journal() as journal:
        released = find_version(journal, "v1").checksums
    with state(workspace, "v1") as snapshot, snapshot.connect() as db:
        assert checksums(db, snapshot) == released

    assert workspace.export("propagation")["edges"] == 62
    assert workspace.build("propagation", "again", version="v1")["edges"] == 62
    with workspace.store.transaction("test") as change:
        change.observe("users", [{"user_id": FORGOTTEN}, {"user_id": "x:1"}])
    assert workspace.status()["tables"]["users"] == 19
