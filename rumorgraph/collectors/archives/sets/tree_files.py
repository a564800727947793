"""The trees of Twitter15 and Twitter16: a line for each edge between two (user, tweet, delay)."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.part import WEAK, Part, Shard, cut, size_of, taken
from rumorgraph.collectors.archives.sets.trees import single_parents
from rumorgraph.collectors.social.x.parsed import id_times
from rumorgraph.errors import InputError
from rumorgraph.schema.ids import REPOST
from rumorgraph.schema.table import COUNT, NUMBER, TEXT, TIME

ID = r"(?:[1-8]\d{18}|[1-9]\d{0,17})"  # fits 64 bits
_NODE = rf"\['({ID}|ROOT)', ?'({ID}|ROOT)', ?'-?\d{{1,8}}(\.\d*)?(e-\d+)?'\]"
_EDGE_COLUMNS = {
    "parent_user": COUNT, "parent_tweet": COUNT, "parent_delay": NUMBER,
    "user": COUNT, "tweet": COUNT, "delay": NUMBER,
}  # fmt: skip
_ROOT = -1
_NEXT_FILE = b"\n-2,0,0,0,0,0\n"
_MOST_MINUTES = 1e8
_WEIGHT = 4  # a byte of edges is as much work as this many of JSON

# A post can be in several trees. Where it is a source in one, that row says the most.
_POSTS = f"""
    SELECT 'x:' || tweet || if(is_repost, '{REPOST}x:' || "user", '') AS post_id,
        'x:' || "user" AS user_id, if(is_repost, 'repost', if(is_source, 'post', 'reply')) AS kind,
        if(is_repost, 'x:' || tweet, NULL) AS parent_id, created_at, text,
        '{WEAK}'::TIMESTAMPTZ AS observed_at
    FROM nodes LEFT JOIN texts ON if(is_source, tweet, NULL) = source
    WHERE nodes.rowid NOT IN (
        SELECT rowid FROM nodes WHERE tweet IN (
            SELECT tweet FROM nodes WHERE NOT is_repost GROUP BY ALL HAVING count(*) > 1)
        QUALIFY row_number() OVER (
            PARTITION BY tweet, if(is_repost, "user", NULL) ORDER BY is_source DESC, rowid) > 1)
"""

Tree = tuple[int, Path]  # the source tweet, and the file


def add_trees(job: Job, trees: list[Tree], texts: dict[str, str | None]) -> None:
    job.db.execute("""
        CREATE TABLE nodes (
            tweet BIGINT, "user" BIGINT, is_repost BOOL, is_source BOOL, created_at TIMESTAMPTZ);
        CREATE TABLE texts (source BIGINT, text TEXT)
    """)
    runs = cut(trees, lambda tree: _WEIGHT * size_of(tree[1]))
    for nodes in job.in_shards(read_trees, runs, "Reading trees"):
        job.insert("nodes", "*", taken(nodes))
    sources = [source for source, _ in trees]
    written = pa.array([texts.get(str(source)) for source in sources], TEXT)
    job.insert("texts", "*", pa.table({"source": sources, "text": written}))
    job.add_query("posts", _POSTS)
    job.add_query("users", """SELECT 'x:' || "user" AS user_id FROM nodes GROUP BY "user" """)


def matches(part: Part, path: Path, pattern: str, form: str) -> Iterator[re.Match[str]]:
    """Each line that is not empty. `form` tells the user what it should look like."""
    fits = re.compile(pattern, re.ASCII).fullmatch
    for number, line in enumerate(re.split(r"\r\n?|\n", part.text(path)), 1):
        if match := fits(line.strip()):
            yield match
        elif line.strip():
            raise InputError(
                f"{path}, line {number}: expected {form}, found {line[:80]!r}. Get a whole copy."
            )


def _read_edges(part: Part, paths: list[Path]) -> dict[str, np.ndarray]:
    """The six numbers of every line, and under "tree" the index of its file."""
    content = b"".join(_NEXT_FILE + part.read(path).removeprefix(b"\xef\xbb\xbf") for path in paths)
    content = content.translate(None, b"[]' \t").replace(b"->", b",")
    try:
        table = csv.read_csv(
            pa.BufferReader(content.replace(b"ROOT", b"%d" % _ROOT)),
            csv.ReadOptions(column_names=list(_EDGE_COLUMNS), use_threads=False),
            convert_options=csv.ConvertOptions(column_types=_EDGE_COLUMNS, null_values=[]),
        )
        edges = {name: table[name].to_numpy() for name in _EDGE_COLUMNS}
        is_edge = edges["parent_user"] >= _ROOT
        edges["tree"] = np.cumsum(~is_edge) - 1
        delays = np.abs([edges["delay"], edges["parent_delay"]])
        if edges["tree"][-1] >= len(paths) or not (delays < _MOST_MINUTES).all():
            raise ValueError("a number is out of range")
        if min(edges["user"].min(), edges["tweet"].min(), edges["parent_tweet"].min() - _ROOT) < 0:
            raise ValueError("a post has no id")
    except ValueError as error:
        for path in paths:  # slower, but it finds the line
            list(matches(part, path, f"{_NODE}->{_NODE}", "[...]->[...]"))
        raise InputError(
            f"Cannot read the trees in {paths[0].parent}: {error}. Get a whole copy."
        ) from error
    return {name: values[is_edge] for name, values in edges.items()}


def _numbered(*columns: np.ndarray) -> np.ndarray:
    """Equal rows get equal numbers, counted from 0 in order of first appearance."""
    rows = np.stack([column.view(np.int64) for column in columns], axis=1)
    keys = pa.Array.from_buffers(pa.binary(8 * len(columns)), len(rows), [None, pa.py_buffer(rows)])
    return keys.dictionary_encode().indices.to_numpy().astype(np.int64)


def read_trees(part: Shard, files: list[Tree]) -> Path:
    """Adds the shares, and hands over the rows of `nodes`."""
    edges = _read_edges(part, [path for _, path in files])
    source_ids = np.array([source for source, _ in files])
    from_root = edges["parent_tweet"] == _ROOT
    ends = {
        name: np.concatenate(
            [edges[name], np.where(from_root, edges[name], edges[f"parent_{name}"])]
        )
        for name in ("user", "tweet", "delay")
    } | {"tree": np.tile(edges["tree"], 2)}

    # A retweet carries the id of what it retweets, so a post is a tweet id and a user.
    post_of = _numbered(ends["tree"], ends["tweet"], ends["user"])
    count = int(post_of.max(initial=-1)) + 1
    tree, tweet, user = (np.zeros(count, np.int64) for _ in range(3))
    tree[post_of], tweet[post_of], user[post_of] = ends["tree"], ends["tweet"], ends["user"]
    delay = np.full(count, np.inf)
    np.minimum.at(delay, post_of, ends["delay"])
    later = ends["delay"] != delay[post_of]
    repeats = _numbered(post_of[later], ends["delay"][later])
    part.count("repeated shares by one user merged into the first", len(np.unique(repeats)))

    child, parent = post_of.reshape(2, -1)
    lines = _numbered(child * count + parent, edges["delay"], edges["parent_delay"], from_root * 1)
    first = np.diff(np.maximum.accumulate(lines), prepend=-1) > 0
    part.count("repeated lines dropped", int((~first).sum()))

    # Whoever has a tweet id first wrote it, and the rest retweeted it. ROOT's word comes first.
    rank = np.where(tweet == source_ids[tree], np.abs(delay), delay)
    rank[child[from_root]] = -np.inf
    author = _lowest(_numbered(tree, tweet), rank)
    is_repost = author != np.arange(count)
    is_source = ~is_repost & (tweet == source_ids[tree])
    source = np.full(len(files), -1)
    source[tree[is_source]] = np.flatnonzero(is_source)
    if (source < 0).any():
        story, path = files[int(source.argmin())]
        raise InputError(f"{path} does not hold its source tweet {story}. Get a whole copy.")
    moved = int((~is_source[child[from_root & first]]).sum())
    part.count("trees re-rooted at their source tweet", moved)

    kept = first & ~from_root & (~is_source[child] | (child == parent))
    part.count("edges into a source tweet dropped", int((first & ~from_root & ~kept).sum()))
    parents = single_parents(part, child[kept], parent[kept], delay)
    orphans = (parents < 0) & ~is_source
    part.count("posts without a parent put under the source", int(orphans.sum()))
    parents[orphans] = source[tree[orphans]]

    tweet_ids = _prefixed(tweet)
    repost_ids = pc.binary_join_element_wise(tweet_ids, _prefixed(user), REPOST)
    post_ids = pc.if_else(is_repost, repost_ids, tweet_ids)
    seconds = np.round(delay * 60, 3)
    shares = {
        "story_id": _prefixed(source_ids).take(tree),
        "post_id": post_ids,
        "parent_id": post_ids.take(pa.array(parents, mask=parents < 0)),
        "delay": seconds,
    }
    part.add("shares", pa.table(shares))
    started = id_times(pa.array(source_ids)).cast(COUNT).take(tree)
    by_delay = pc.add(started, np.round(seconds * 1e6).astype(np.int64)).cast(TIME)
    nodes = {"tweet": tweet, "user": user, "is_repost": is_repost, "is_source": is_source}
    nodes["created_at"] = pc.if_else(is_repost, by_delay, id_times(pa.array(tweet)))
    return part.hand_over(pa.table(nodes))


def _lowest(group: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """For each item, the first item of its group that has the group's lowest rank."""
    least = np.full(len(group), np.inf)
    np.minimum.at(least, group, rank)
    candidates = np.flatnonzero(rank == least[group])
    chosen = np.full(len(group), len(group))
    np.minimum.at(chosen, group[candidates], candidates)
    return chosen[group]


def _prefixed(numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise("x:", pa.array(numbers).cast(pa.string()), "")
