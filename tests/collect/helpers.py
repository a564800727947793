"""Workspaces that point at a sandbox, and comparisons of what they hold."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import tomli_w

from rumorgraph import Workspace
from rumorgraph.cli import main
from rumorgraph.sandbox.recipes import merged
from rumorgraph.schema import TABLES

QUICK = {
    "collect": {"backoff": 0.01, "timeout": 20},
    "claims": {"stories": {"fetch": False, "wayback": False}},
}
POST = "post_id, user_id, kind, parent_id, via_id, root_id, created_at, text"
_PRELOADED = [
    *("rumorgraph.workspace", "rumorgraph.collectors.session", "rumorgraph.collectors.stories"),
    *("rumorgraph.labelers.labelling", "tweepy", "pandas"),  # pyarrow loads it if it is there
]


def pointed_at(box, folder, extra=None):
    folder.mkdir(exist_ok=True)
    (folder / "rumorgraph.toml").write_text(tomli_w.dumps(merged(box.settings(QUICK), extra or {})))
    return Workspace(folder)


def rows(workspace, query):
    return {tuple(row.values()) for row in workspace.sql(query)}


def expected(table, columns):
    return set(zip(*(table[name].to_pylist() for name in columns.split(", ")), strict=True))


def contents(workspace):
    """Every table, without commit numbers and times of observation."""
    return {
        name: sorted(map(repr, workspace.sql(f"SELECT {columns} FROM {name}")))
        for name, table in TABLES.items()
        for columns in [", ".join(f'"{column}"' for column in table.columns)]
    }


def assert_recovered(workspace, tables):
    """The workspace holds exactly these posts and shares, and the follows among co-sharers."""
    assert rows(workspace, f"SELECT {POST} FROM posts") == expected(tables["posts"], POST)
    shares = expected(tables["shares"], "story_id, post_id")
    assert rows(workspace, "SELECT story_id, post_id FROM shares") == shares
    authors = dict(expected(tables["posts"], "post_id, user_id"))
    stories = {}
    for story, post in shares:
        stories.setdefault(authors[post], set()).add(story)
    assert {user for (user,) in rows(workspace, "SELECT user_id FROM users")} == set(stories)
    follows = expected(tables["follows"], "follower_id, followee_id")
    among = {(a, b) for a, b in follows if stories.get(a, set()) & stories.get(b, set())}
    assert among <= rows(workspace, "SELECT follower_id, followee_id FROM follows") <= follows


def everything_in(workspace):
    """The bytes of every file, with the journal's replies and the tables' files unpacked."""
    files = [path for path in workspace.path.rglob("*") if path.is_file()]
    found = [path.read_bytes() for path in files]
    for path in files:
        if path.suffix == ".parquet":
            found.append(repr(pq.read_table(path).to_pylist()).encode())
        elif path.suffix == ".zst":
            found.append(pa.input_stream(path, "zstd").read())
    with workspace.store.journal() as journal:
        for row in journal.execute("SELECT head, body FROM replies"):
            found += map(zlib.decompress, row)
    return b"\n".join(found)


def start(workspace, *arguments, **options):
    command = [sys.executable, "-m", "rumorgraph", "-C", str(workspace.path), *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def stop_after(box, workspace, requests, delay=0.0, verb="collect"):
    """Run a command and kill it `delay` seconds after its nth request. Gives how it ended."""
    reached, count = threading.Event(), iter(range(1, 10**9))
    box.on_request = lambda _: reached.set() if next(count) == requests else None
    # Forked from a process that has only imported, since importing is most of a short life.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    with tempfile.NamedTemporaryFile("r") as errors:
        arguments = ["-C", str(workspace.path), verb]
        process = context.Process(target=_command, args=(arguments, dict(os.environ), errors.name))
        process.start()
        while not reached.wait(0.02) and process.is_alive():
            pass
        time.sleep(delay)
        process.kill()
        process.join()
        box.on_request = None
        return SimpleNamespace(returncode=process.exitcode, errors=errors.read())


def _command(arguments, environment, errors):
    os.environ.clear()
    os.environ.update(environment)
    with Path(errors).open("w", 1) as sys.stderr, Path(os.devnull).open("w") as sys.stdout:
        main(arguments)


def assert_same(refreshed, fresh):
    """The same current claims, labels, posts and edges."""
    among = """SELECT DISTINCT follower_id, followee_id FROM follows
               JOIN (FROM shares JOIN posts USING (post_id)) AS a ON a.user_id = follower_id
               JOIN (FROM shares JOIN posts USING (post_id)) AS b
                   ON b.user_id = followee_id AND a.story_id = b.story_id"""
    for query in (
        "SELECT claim_id, text, rating FROM claims JOIN factchecks USING (claim_id)",
        "SELECT story_id, label FROM labels",
        f"SELECT {POST} FROM posts",
        "SELECT story_id, post_id FROM shares",
        among,
    ):
        assert rows(refreshed, query) == rows(fresh, query) != set(), query


def asked(entry):
    return entry.service, entry.host, entry.path, repr(sorted(entry.query.items()))
