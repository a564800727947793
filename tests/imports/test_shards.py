"""Dumps and sets give the same tables whole, in forked processes, and on a cluster."""

import gzip
import shutil

import pytest

from rumorgraph import Workspace, resources
from rumorgraph.collectors.archives import dumps, part
from rumorgraph.errors import InputError
from tests.imports.samples import dump, lines, pairs, pheme, snowflake, write, x
from tests.imports.test_twarc import post

TABLES = ("posts", "users", "shares", "stories", "members", "given_labels", "events", "follows")


def imported(folder, inputs, **settings):
    workspace = Workspace(folder, **settings)
    return [workspace.import_(*given) for given in inputs], dump(workspace, *TABLES)


def trees(folder):
    """The first tree has a reply that is the source of the second, and both have its repost."""
    first, second = snowflake(0), snowflake(5)
    shared = f"['2', '{second}', '5.0']->['3', '{second}', '6.0']\n"
    top = "['ROOT', 'ROOT', '0.0']->"
    return write(folder, {
        "label.txt": f"true:{first}\nfalse:{second}\n",
        "source_tweets.txt": f"{second}\tits text\n",
        f"tree/{first}.txt": f"{top}['1', '{first}', '0.0']\n"
        f"['1', '{first}', '0.0']->['2', '{second}', '5.0']\n{shared}",
        f"tree/{second}.txt": f"{top}['2', '{second}', '0.0']\n{shared.replace('5.0', '0.0')}",
    })  # fmt: skip


def test_shards_give_what_the_whole_gives(tmp_path, monkeypatch):
    inputs = [("twitter15", trees(tmp_path / "trees")), ("pheme", pheme(tmp_path / "pheme"))]
    whole = imported(tmp_path / "whole", inputs)
    monkeypatch.setattr(part, "SHARD_BYTES", 1)
    assert imported(tmp_path / "shards", inputs) == whole
    posts = pairs(Workspace(tmp_path / "shards"), "SELECT post_id, [kind, text] FROM posts")
    assert posts[x(5)] == ["post", "its text"] and posts[f"{x(5)}/repost/x:3"][0] == "repost"
    assert not list(tmp_path.glob("*/store/scratch/*"))


@pytest.mark.real
def test_two_workers_give_the_tables_of_one_process(tmp_path, data, monkeypatch):
    from benchmarks.cluster import cluster

    monkeypatch.setattr(part, "SHARD_BYTES", 4 << 20)
    monkeypatch.setattr(dumps, "PIECE", 2000)
    pages = lines(*({"data": [post(n, n % 7, replied_to=n // 2)]} for n in range(1, 60)))
    write(tmp_path, {"dump": pages, "dump.gz": gzip.compress(f"{pages}{{cut\n{pages}".encode())})
    archive = shutil.make_archive(tmp_path / "pheme", "zip", pheme(tmp_path / "threads"))
    inputs = [
        ("twarc", tmp_path / "dump"),
        ("pheme", archive),
        ("twitter15", trees(tmp_path / "trees")),
        ("rumoureval", data("social/rumoureval2017")),
    ]
    here = imported(tmp_path / "here", inputs)
    try:
        with cluster(2) as (address, _):
            assert imported(tmp_path / "there", inputs, scheduler=address) == here
            with pytest.raises(InputError, match=r"dump\.gz, line 60: "):
                imported(tmp_path / "bad", [("twarc", tmp_path / "dump.gz")], scheduler=address)
            assert shards_run(address) > len(inputs)
    finally:
        resources.configure()


def shards_run(address):
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
