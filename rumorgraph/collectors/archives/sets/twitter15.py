"""Twitter15 and Twitter16: labels, source texts, trees, and RvNN's events and folds."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rumorgraph.collectors.archives.job import WEAK, Job, Published
from rumorgraph.collectors.archives.sets.trees import single_parents
from rumorgraph.collectors.social.x.parsed import id_times
from rumorgraph.errors import InputError
from rumorgraph.schema.ids import REPOST
from rumorgraph.schema.table import COUNT, NUMBER, TEXT, TIME

_CITATION = (
    'Ma, Gao, Wong, "Detect Rumors in Microblog Posts Using Propagation Structure via Kernel '
    'Learning", ACL 2017. Events and folds: Ma, Gao, Wong, "Rumor Detection on Twitter with '
    'Tree-structured Recursive Neural Networks", ACL 2018'
)
_LABEL = re.compile(r"(non-rumor|false|true|unverified):(\d{1,19})")
_NODE = r"\['(\d{1,19}|ROOT)', ?'(\d{1,19}|ROOT)', ?'-?\d[\d.e+-]*'\]"
_EDGE_COLUMNS = {
    "parent_user": COUNT, "parent_tweet": COUNT, "parent_delay": NUMBER,
    "user": COUNT, "tweet": COUNT, "delay": NUMBER,
}  # fmt: skip
_ROOT = -1


def read_15(job: Job) -> None:
    _read(job, "twitter15")


def read_16(job: Job) -> None:
    _read(job, "twitter16")


def _read(job: Job, name: str) -> None:
    folder, others = _layout(job, name)
    job.begin(Published(name, name.title(), _CITATION, "none stated", 2017))
    label_file = folder / "label.txt"
    labels = [match.groups()[::-1] for match in _matches(job, label_file, _LABEL, "LABEL:ID")]
    trees = {story: folder / "tree" / f"{story}.txt" for story, _ in labels}
    with_tree = {story: path for story, path in trees.items() if path.is_file()}
    if not with_tree:
        raise job.not_found("tree/ID.txt for the ids in label.txt")
    job.count("stories without a tree file, kept", len(trees) - len(with_tree))
    texts = {}
    if (path := folder / "source_tweets.txt").is_file():
        lines = _matches(job, path, re.compile(r"(\d+)\t?(.*)"), "ID<tab>TEXT")
        texts = {line[1]: line[2] or None for line in lines}

    _add_trees(job, with_tree, texts)
    ids = [f"x:{story}" for story in trees]
    sources = pa.table({"post_id": ids, "text": [texts.get(story) for story in trees]})
    stories = sources.append_column("published_at", id_times(pa.array(ids))).to_pylist()
    # The texts are lower-cased and without their links, so any other source's are better.
    job.add_stories([row | {"story_id": row["post_id"], "kind": "post"} for row in stories], WEAK)
    job.add("posts", sources.filter([story not in with_tree for story in trees]), WEAK)
    job.add(
        "shares", [{"story_id": f"x:{s}", "post_id": f"x:{s}"} for s in trees.keys() - with_tree]
    )
    job.add_labels("veracity", ((f"x:{story}", label) for story, label in labels))
    _add_events_and_folds(job, name, others, set(trees))


def _layout(job: Job, name: str) -> tuple[Path, list[Path]]:
    """The set's folder, and the files that may hold events and folds."""
    found, others = [], [path for path in job.paths if path.is_file()]
    for folder, folders, files in job.walk():
        if "label.txt" in files and "tree" in folders:
            found.append(folder)
            folders.remove("tree")
        wanted = rf"{name}_label_all\.txt|rnn(train|test)set_{name}\d_tree\.txt"
        others += [folder / file for file in files if re.fullmatch(wanted, file, re.IGNORECASE)]
    named = [folder for folder in found if folder.absolute().name.lower() == name]
    unnamed = [f for f in found if not re.fullmatch(r"twitter1[56]", f.absolute().name.lower())]
    if len(chosen := named or unnamed) != 1:
        raise job.not_found(f"one folder of {name.title()}, with label.txt and tree/ in it")
    return chosen[0], list(dict.fromkeys(others))


def _matches(job: Job, path: Path, pattern: re.Pattern[str], form: str) -> Iterator[re.Match[str]]:
    for number, line in enumerate(job.text(path).split("\n"), 1):
        if match := pattern.fullmatch(line.strip()):
            yield match
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected {form}, found {line[:80]!r}.")


def _add_events_and_folds(job: Job, name: str, paths: list[Path], stories: set[str]) -> None:
    with_event: set[str] = set()
    for path in paths:
        if fold := re.fullmatch(rf"rnn(train|test)set_{name}(\d)_tree\.txt", path.name.lower()):
            ids = [line[0] for line in _matches(job, path, re.compile(r"\d+"), "ID")]
            job.add_split(((f"x:{s}", fold[1]) for s in ids if s in stories), f"fold{fold[2]}")
            continue
        form = "LABEL<tab>EVENT<tab>ID, as in an event file"
        lines = _matches(job, path, re.compile(r"[^\t]+\t([^\t]+)\t(\d+)(\t.*)?"), form)
        events = {line[2]: line[1] for line in lines if line[2] in stories}
        if len(events) < len(stories) / 2:
            raise InputError(
                f"{path} has events for only {len(events):,} of the {len(stories):,} stories. "
                f"Name {name.title()}_label_All.txt."
            )
        job.add_events((f"x:{story}", event) for story, event in events.items())
        with_event.update(events)
    if with_event:
        job.count("stories without an event", len(stories - with_event))
    else:
        job.notes.append(
            "Without events, a split can put one event on both sides. Import again with "
            f"RvNN's {name.title()}_label_All.txt as a second path."
        )


def _read_edges(job: Job, paths: list[Path]) -> dict[str, np.ndarray]:
    """The six numbers of every line, and under "tree" the index of its file."""
    plain = []
    for path in paths:
        content = job.read(path).removeprefix(b"\xef\xbb\xbf").replace(b"->", b",")
        plain.append(content.replace(b"ROOT", b"%d" % _ROOT).translate(None, b"[]' ").split())
    try:
        edges = csv.read_csv(
            BytesIO(b"\n".join(b"\n".join(lines) for lines in plain)),
            csv.ReadOptions(column_names=list(_EDGE_COLUMNS)),
            convert_options=csv.ConvertOptions(column_types=_EDGE_COLUMNS, null_values=[]),
        )
    except pa.ArrowInvalid as error:
        for path in paths:  # slower, but it finds the line
            list(_matches(job, path, re.compile(f"{_NODE}->{_NODE}"), "[...]->[...]"))
        raise InputError(f"Cannot read the trees in {paths[0].parent}: {error}.") from error
    tree = np.repeat(np.arange(len(paths)), [len(lines) for lines in plain])
    return {name: edges[name].to_numpy() for name in _EDGE_COLUMNS} | {"tree": tree}


def _numbered(*columns: np.ndarray) -> np.ndarray:
    """Equal rows get equal numbers, counted from 0 in order of first appearance."""
    rows = np.stack([column.view(np.int64) for column in columns], axis=1)
    keys = pa.Array.from_buffers(pa.binary(8 * len(columns)), len(rows), [None, pa.py_buffer(rows)])
    return keys.dictionary_encode().indices.to_numpy().astype(np.int64)


def _add_trees(job: Job, files: dict[str, Path], texts: dict[str, str | None]) -> None:
    edges = _read_edges(job, list(files.values()))
    source_ids = np.array(list(files), np.int64)
    from_root = edges["parent_tweet"] == _ROOT
    ends = {
        name: np.concatenate(
            [edges[name], np.where(from_root, edges[name], edges[f"parent_{name}"])]
        )
        for name in ("user", "tweet", "delay")
    } | {"tree": np.tile(edges["tree"], 2)}

    # A retweet carries the id of what it retweets, so a post is a tweet id and a user.
    post_of = _numbered(ends["tree"], ends["tweet"], ends["user"])
    count = int(post_of.max()) + 1
    tree, tweet, user = (np.zeros(count, np.int64) for _ in range(3))
    tree[post_of], tweet[post_of], user[post_of] = ends["tree"], ends["tweet"], ends["user"]
    delay = np.full(count, np.inf)
    np.minimum.at(delay, post_of, ends["delay"])
    later = ends["delay"] != delay[post_of]
    repeats = _numbered(post_of[later], ends["delay"][later])
    job.count("repeated shares by one user merged into the first", len(np.unique(repeats)))

    child, parent = post_of.reshape(2, -1)
    lines = _numbered(child * count + parent, edges["delay"], edges["parent_delay"], from_root * 1)
    first = np.diff(np.maximum.accumulate(lines), prepend=-1) > 0
    job.count("repeated lines dropped", int((~first).sum()))

    # Whoever has a tweet id first wrote it, and the rest retweeted it. ROOT's word comes first.
    rank = np.where(tweet == source_ids[tree], np.abs(delay), delay)
    rank[child[from_root]] = -np.inf
    author = _lowest(_numbered(tree, tweet), rank)
    is_repost = author != np.arange(count)
    is_source = ~is_repost & (tweet == source_ids[tree])
    source = np.full(len(files), -1)
    source[tree[is_source]] = np.flatnonzero(is_source)
    if (source < 0).any():
        story, path = list(files.items())[int(source.argmin())]
        raise InputError(f"{path} does not hold its source tweet {story}. Get a whole copy.")
    moved = int((~is_source[child[from_root & first]]).sum())
    job.count("trees re-rooted at their source tweet", moved)

    kept = first & ~from_root & (~is_source[child] | (child == parent))
    job.count("edges into a source tweet dropped", int((first & ~from_root & ~kept).sum()))
    parents = single_parents(job, child[kept], parent[kept], delay)
    orphans = (parents < 0) & ~is_source
    job.count("posts without a parent put under the source", int(orphans.sum()))
    parents[orphans] = source[tree[orphans]]

    tweet_ids, user_ids = _prefixed(tweet), _prefixed(user)
    post_ids = pc.if_else(
        is_repost, pc.binary_join_element_wise(tweet_ids, user_ids, REPOST), tweet_ids
    )
    seconds = np.round(delay * 60, 3)
    started = id_times(pa.array(source_ids)).cast(COUNT).take(tree)
    by_delay = pc.add(started, np.round(seconds * 1e6).astype(np.int64)).cast(TIME)
    kinds = pa.array(["reply", "repost", "post"]).take(is_repost + 2 * is_source)
    posts = {
        "post_id": post_ids,
        "user_id": user_ids,
        "kind": kinds,
        "parent_id": pc.if_else(is_repost, tweet_ids, None),
        "created_at": pc.if_else(is_repost, by_delay, id_times(pa.array(tweet))),
        "text": pa.array(map(texts.get, files), TEXT).take(pa.array(tree, mask=~is_source)),
    }
    shares = {
        "story_id": _prefixed(source_ids).take(tree),
        "post_id": post_ids,
        "parent_id": post_ids.take(pa.array(parents, mask=parents < 0)),
        "delay": seconds,
    }
    # A post can be in several trees. Where it is a source in one, that row says the most.
    is_best = _lowest(_numbered(tweet, user * is_repost), ~is_source * 1.0) == np.arange(count)
    job.add("posts", pa.table(posts).filter(is_best), WEAK)
    job.add("shares", pa.table(shares))
    job.add("users", pa.table({"user_id": _prefixed(pc.unique(pa.array(user)))}))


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
