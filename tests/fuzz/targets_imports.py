"""Users' tables, X's payloads, tree files and archives."""

import gzip
import io
import json
import tarfile
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from rumorgraph.collectors.archives import twarc, unpacking
from rumorgraph.collectors.archives.dumps import Piece
from rumorgraph.collectors.archives.options import ImportOptions
from rumorgraph.collectors.archives.own.layouts import POSTS
from rumorgraph.collectors.archives.part import Shard, taken
from rumorgraph.collectors.archives.sets import hpn, threads, tree_files
from rumorgraph.tabular import Reading, read_table
from tests.fuzz import Target
from tests.imports import samples, test_tables, test_twarc
from tests.imports.samples import lines, snowflake, tweet

TABLE_WORDS = (
    *(b'"', b'""', b"\r", b"\t", b";", b"\xef\xbb\xbf", b"\xff", b"Total", b"1.2E+18", b"NaN"),
    *(b"31/12/99", b"0000-01-01", b"9999-12-31T23:59-12:00", b" GMT+25", b"urls", b"rating"),
)
JSON_WORDS = (b"\\ud83d", b"1e999", b"-1", b"0000-01-01T00:00:00Z", b"9" * 25, b"null", b"[[[[")


@contextmanager
def saved(data, name):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        yield path, Shard(Path(folder))


def rows_of(shard):
    """As Python's values, which not every value of Arrow's can become."""
    return {table: taken(path).to_pylist() for table, path, _ in shard.added}


def table(data):
    with saved(data, "posts") as (path, _):
        found = read_table(path, POSTS, Reading(sets_aside=True))
    good = found.rows.to_pylist()
    assert all(row["post_id"] is not None for row in good)
    assert not {row["line"] for row in good} & {row.line for row in found.bad}


def tables(*, binary):
    for name, content in test_tables.SPELLINGS.items():
        if binary == (name in ("xlsx", "parquet")):
            yield content.encode() if isinstance(content, str) else content
    if not binary:
        yield b'[{"id": 1, "urls": ["a"], "rating": 1.5, "time": "3 Apr 2020"}, {"id": "b"}]'
        yield gzip.compress(test_tables.saved().encode())


def dump(data):
    with saved(data, "dump") as (path, shard):
        twarc.parse_piece(shard, Piece(path, path, 0, len(data), is_last=True))
        rows_of(shard)


def dumps():
    original = tweet(0, 1, extended_tweet={"full_text": "All", "entities": {"urls": []}})
    yield test_twarc.PAGES.encode()
    yield lines(*map(test_twarc.flattened, test_twarc.LISTED)).encode()
    yield lines(tweet(1, 2, retweeted_status=original), tweet(2, 3, 1), original["user"]).encode()


def assert_forest(shares):
    parents = {share["post_id"]: share["parent_id"] for share in shares}
    for post in parents:
        for _ in parents:
            post = post and parents[post]
        assert post is None


def edges(data):
    with saved(data, "tree.txt") as (path, shard):
        taken(tree_files.read_trees(shard, [(snowflake(0), path)])).to_pylist()
        assert_forest(rows_of(shard)["shares"])


def edge_files():
    source, repost, reply = (1, 0, 0), (2, 0, 1.5), (3, 2, 2)
    with tempfile.TemporaryDirectory() as folder:
        tree = [(None, source), (source, repost), (repost, reply), (reply, repost)]
        (path,) = samples.twitter15(Path(folder), tree).glob("tree/*")
        return [path.read_bytes()]


def network(data):
    with saved(data, "politifact1.json") as (path, shard):
        hpn.read_trees(shard, [path])
        assert_forest(rows_of(shard).get("shares", []))


def networks():
    def node(kind, minutes, *children):
        about = {"type": kind, "tweet_id": snowflake(minutes), "user": 7, "time": 1.4e9}
        return about | {"children": children}

    return [json.dumps(node(1, 0, node(2, 1, node(3, 2), node(4, 3, node(4, 4))))).encode()]


def structure(data):
    with tempfile.TemporaryDirectory() as name:
        (path,) = samples.pheme(Path(name)).rglob("structure.json")
        path.write_bytes(data)
        found = threads.Threads(shard := Shard(Path(name)))
        found.add(path.parent, found.read_tweet)
        found.finish()
        assert_forest(rows_of(shard)["shares"])


def structures():
    first, second, third, fourth = map(snowflake, (0, 1, 3, 4))
    return [json.dumps({first: {second: {third: [], 7: {fourth: {second: []}}}}}).encode()]


def archive(data):
    with saved(data, "in.zip" if data.startswith(b"PK") else "in.tar") as (path, shard):
        unpacking.unpack({shard.scratch / "out": path}, ImportOptions(max_unpacked_gb=0.01))
        assert {found.name for found in shard.scratch.iterdir()} == {path.name, "out"}


def archives():
    with zipfile.ZipFile(zipped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("a/b.csv", "id\n1\n")
        packed.writestr("c", "")
    with tarfile.open(fileobj=(tarred := io.BytesIO()), mode="w") as packed:
        member = tarfile.TarInfo("é/inner.zip")
        member.size = len(zipped.getvalue())
        packed.addfile(member, io.BytesIO(zipped.getvalue()))
    return [zipped.getvalue(), tarred.getvalue()[:3072], gzip.compress(tarred.getvalue())]


TARGETS = {
    "table": Target(table, lambda: tables(binary=False), words=TABLE_WORDS),
    "binary-table": Target(table, lambda: tables(binary=True)),
    "x-dump": Target(dump, dumps, words=JSON_WORDS),
    "tree-edges": Target(edges, edge_files, words=(b"ROOT", b"->", b"nan", b"-2", b"1e9", b"\r")),
    "tree-json": Target(network, networks, words=JSON_WORDS),
    "thread-structure": Target(structure, structures, words=JSON_WORDS),
    "archive": Target(archive, archives, words=(b"../", b"\\", b"\0", b".zip")),
}
