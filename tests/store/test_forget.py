import sqlite3
import zlib
from contextlib import ExitStack, closing, suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rumorgraph.errors import WorkspaceError
from rumorgraph.sandbox import Sandbox, World
from tests.store.crashes import interrupted


def holders(folder, marker):
    """The files that hold the marker, also where they are compressed."""
    found = set()
    for path in (path for path in folder.rglob("*") if path.is_file()):
        contents = [path.read_bytes()]
        if path.suffix == ".parquet":
            contents.append(str(pq.read_table(path).to_pydict()).encode())
        elif path.suffix == ".zst":
            contents.append(pa.input_stream(path, "zstd").read())
        elif path.name == "journal.sqlite":
            with closing(sqlite3.connect(path)) as journal, suppress(sqlite3.OperationalError):
                blobs = journal.execute("SELECT head, body FROM replies").fetchall()
                contents += [zlib.decompress(blob) for pair in blobs for blob in pair]
        if any(marker.encode() in content for content in contents):
            found.add(path.relative_to(folder).as_posix())
    return found


MARKER = "zqxmarkerword"


@pytest.fixture
def marked(filled, observe):
    """A busy user, whose first post's text is now the marker."""
    (post,) = filled.sql("""
        SELECT min(post_id) AS post_id, user_id FROM posts WHERE kind = 'post'
        GROUP BY ALL ORDER BY count(*) DESC, user_id LIMIT 1""")
    observe("posts", [post | {"text": f"about {MARKER}"}])
    return post


def test_a_collected_user_s_words_are_in_no_file_and_do_not_come_back(
    cli, workspace, tmp_path, monkeypatch
):
    world = World(seed=1, stories=12, posts=120)
    posts = world.tables()["posts"].to_pylist()
    post = next(post for post in posts if post["kind"] == "post" and post["repost_count"])

    with Sandbox(world) as box:

        def mark(request):
            reply = box.services[request.service](request)
            if isinstance(reply.body, dict):
                _mark(reply.body, post["post_id"].removeprefix("bluesky:"))
            return reply

        box.on_request = mark
        workspace.recipe_path.write_text(box.recipe())
        for name, value in box.env.items():
            monkeypatch.setenv(name, value)
        workspace.collect()
        workspace.build("propagation", text="tfidf", add=["history"])
        workspace.release("v1")
        workspace.build("propagation", "old", version="v1")
        workspace.validate("propagation", audit_only=True)
        workspace.export("propagation", text=True)
        workspace.export("old", out=tmp_path / "sent", text=True)
        held = {name.split("/")[0] for name in holders(workspace.path, MARKER)}
        assert held >= {"store", "graphs", "exports"}
        assert "store/journal.sqlite" in holders(workspace.path, MARKER)

        (handle,) = workspace.sql(f"SELECT handle FROM users WHERE user_id = '{post['user_id']}'")
        done = cli.json("-C", workspace.path, "forget", f"bluesky:@{handle['handle']}")
        assert holders(workspace.path, MARKER) == set()
        assert holders(workspace.path, post["user_id"].removeprefix("bluesky:")) == set()
        assert done["rebuilt"] == ["old", "propagation"] and not done["unfinished"]
        assert str(tmp_path / "sent") in [each["out"] for each in done["exports"]]
        assert workspace.status()["versions"]["v1"]["redactions"] == 1
        theirs = {p["post_id"] for p in posts if p["user_id"] == post["user_id"]}
        theirs |= {
            p["post_id"] for p in posts if p["kind"] == "repost" and p["parent_id"] in theirs
        }
        left = {row["post_id"] for row in workspace.sql("SELECT post_id FROM posts")}
        assert left == {p["post_id"] for p in posts} - theirs

        with workspace.store.journal() as journal:  # as if nothing had been asked for yet
            journal.executescript("DELETE FROM tasks; DELETE FROM jobs")
        workspace.collect()
    assert holders(workspace.path, MARKER) == set()
    assert {row["post_id"] for row in workspace.sql("SELECT post_id FROM posts")} == left


def _mark(value, uri):
    if isinstance(value, dict) and value.get("uri") == uri:
        for key in ("record", "value"):
            if "text" in value.get(key, {}):
                value[key] = value[key] | {"text": MARKER}
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _mark(inner, uri)


def test_a_forgotten_user_cannot_be_imported_again(filled, marked, observe):
    user = marked["user_id"]
    filled.forget(user)
    observe("posts", [{"post_id": "x:new", "user_id": user, "text": MARKER}])
    observe("posts", [{"post_id": "x:other", "user_id": "x:2", "mentions": [user, "x:3"]}])
    observe("follows", [{"follower_id": "x:2", "followee_id": user}])
    assert holders(filled.path, MARKER) == set()
    assert filled.sql("SELECT mentions FROM posts WHERE post_id LIKE 'x:%'") == [
        {"mentions": ["x:3"]}
    ]
    assert not filled.sql(f"FROM follows WHERE '{user}' IN (follower_id, followee_id)")
    assert not filled.sql(f"FROM users WHERE user_id = '{user}'")


def test_a_post_deleted_at_its_source_is_hidden_and_then_purged_from_versions(
    filled, marked, observe
):
    observe(
        "stories", [{"story_id": marked["post_id"], "post_id": marked["post_id"], "text": MARKER}]
    )
    filled.release("v1")
    observe("posts", [{"post_id": marked["post_id"], "deleted": True}])
    assert not filled.sql(f"FROM posts WHERE text LIKE '%{MARKER}%'")
    assert filled.forget()["posts"] >= 1
    assert holders(filled.path, MARKER) == set()
    assert filled.sql(f"FROM users WHERE user_id = '{marked['user_id']}'")
    assert filled.diff("v1")["redacted_rows"] > 0
    assert filled.forget() == {
        "users": 0, "posts": 0, "exports": [], "rebuilt": [], "removed": [], "unfinished": None,
        "unknown": [], "versions": [],
    }  # fmt: skip


@pytest.mark.parametrize("reader", ["journal", "tables", "graphs"])
def test_an_open_reader_leaves_the_purge_unfinished_and_says_so(filled, marked, reader):
    filled.build("propagation")
    with filled.store.journal() as journal, ExitStack() as stack:
        held = None
        if reader == "journal":
            journal.execute("BEGIN").execute("SELECT count(*) FROM files").fetchall()
        elif reader == "tables":
            stack.enter_context(filled.store.snapshot())
        else:
            held = filled.graphs("propagation")
        assert "reader" in filled.forget(marked["post_id"], patience=0.1)["unfinished"]
        assert filled.status()["unfinished_purges"] == 1
        assert not filled.sql(f"FROM posts WHERE text LIKE '%{MARKER}%'")
        del held
    assert not filled.forget()["unfinished"] and not filled.status()["unfinished_purges"]
    assert holders(filled.path, MARKER) == set()


@pytest.mark.parametrize("name", ["783214", "x:@nobody", "https://outlet.example/a"])
def test_a_name_that_cannot_be_told_forgets_nothing(cli, filled, marked, name):
    assert "nothing was forgotten" in cli.fails(
        "-C", filled.path, "forget", marked["post_id"], name
    )
    assert holders(filled.path, MARKER)


def test_a_deactivated_account_is_purged_but_may_return(filled, marked, observe):
    user = {"user_id": marked["user_id"]}
    asked = {"subject": marked["user_id"], "kind": "profile", "service": "bluesky"}
    observe("fetches", [asked | {"outcome": "deactivated"}])
    observe("users", [user | {"deleted": True}])
    observe("posts", [marked | {"deleted": True}])
    filled.forget()
    assert holders(filled.path, MARKER) == set()
    observe("posts", [marked | {"text": MARKER}])
    assert holders(filled.path, MARKER)


@pytest.mark.parametrize("how", ["kill", "full"])
def test_an_interrupted_purge_leaves_the_old_state_or_the_new(filled, marked, how):
    filled.build("propagation")
    filled.release("v1")
    query = "SELECT (SELECT count(*) FROM posts) AS posts, (SELECT count(*) FROM shares) AS shares"
    old = filled.sql(query)
    copies = interrupted(filled, f"workspace.forget({marked['post_id']!r})", how, every=5)
    filled.forget(marked["post_id"])
    new, seen = filled.sql(query), []
    for stopped in copies:
        seen.append(stopped.sql(query))
        if seen[-1] == new:
            with suppress(WorkspaceError):  # graphs that may hold it are refused
                ids = next(stopped.graphs("propagation").shards()).nodes["post"]["id"]
                assert marked["post_id"] not in ids.to_pylist()
        assert not stopped.forget(marked["post_id"])["unfinished"]
        assert stopped.sql(query) == new and holders(stopped.path, MARKER) == set()
    assert old != new and old in seen and new in seen and all(s in (old, new) for s in seen)


def test_a_request_erases_the_id_from_others_rows_now_and_later(filled, observe):
    reply = {"user_id": "x:2", "kind": "reply", "parent_id": "x:77001", "root_id": "x:9"}
    observe("posts", [{"post_id": "x:77001", "user_id": "x:1"}, reply | {"post_id": "x:10"}])
    observe("fetches", [{"subject": "x:77001", "kind": "replies", "service": "x"}])
    filled.forget("x:1")
    observe("posts", [reply | {"post_id": "x:11"}])
    observe("shares", [{"story_id": "s", "post_id": "x:11", "parent_id": "x:77001"}])
    assert filled.sql("SELECT parent_id, root_id FROM posts WHERE user_id = 'x:2'") == [
        {"parent_id": None, "root_id": "x:9"}
    ] * 2  # fmt: skip
    assert holders(filled.path, "x:77001") == set()


def test_redaction_keeps_the_order_that_merging_relies_on(workspace, observe):
    ids = [f"x:{number % 150_000}" for number in range(300_000)]
    observe("users", pa.table({"user_id": ids, "post_count": range(300_000)}))
    workspace.forget("x:7", "x:149999")
    with workspace.store.snapshot() as snapshot:
        (log,) = snapshot.of("users", "log")
        kept = pq.read_table(snapshot.folder / log.name)["post_count"].to_pylist()
    assert kept == [n for n in range(300_000) if n % 150_000 not in (7, 149_999)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_of_requests_says_what_was_unknown_and_which_releases_held_the_rest(
    cli, filled, marked, tmp_path, encoding
):
    filled.release("v1", shareable=True)
    (tmp_path / "list").write_text(f'"{marked["post_id"]}"\r\n\r\nTwitter:404,\r\n', encoding)
    done = cli.json("-C", filled.path, "forget", "--file", tmp_path / "list")
    assert (done["unknown"], done["versions"]) == (["x:404"], ["v1"])
    assert done["removed"] == ["releases/v1"] and holders(filled.path, marked["post_id"]) == set()
