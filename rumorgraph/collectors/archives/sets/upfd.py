"""UPFD's arrays. Ids are zero-padded row numbers, so that an export can restore their order."""

from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.job import Job, Published, with_constants
from rumorgraph.collectors.archives.part import blaming
from rumorgraph.collectors.archives.sets.matrices import dense_rows
from rumorgraph.collectors.archives.sets.trees import single_parents
from rumorgraph.errors import InputError
from rumorgraph.progress import track
from rumorgraph.schema.table import COUNT, TEXT, TIME

_CITATION = 'Dou, Shu, Xia, Yu, Sun, "User Preference-aware Fake News Detection", SIGIR 2021'
_PROFILE = [
    "verified", "geo_enabled", "followers", "friends", "statuses", "favourites", "listed",
    "created_month", "name_words", "description_words",
]  # fmt: skip


def read(job: Job) -> None:
    folders = [path.parent.absolute() for path in job.find("node_graph_id.npy")]
    if not folders:
        raise job.not_found("A.txt, node_graph_id.npy and graph_labels.npy, as in politifact/raw/")
    for folder in folders:
        name = (folder.parent if folder.name == "raw" else folder).name.lower()
        job.begin(Published(f"upfd-{name}", f"UPFD ({name})", _CITATION, "none stated", 2021))
        _read_set(job, folder, job.options.dataset or name, name[:3])


def _read_set(job: Job, folder: Path, name: str, short_name: str) -> None:
    graph, labels = (
        _array(job, folder / f"{file}.npy") for file in ("node_graph_id", "graph_labels")
    )
    roots = np.flatnonzero(np.diff(graph, prepend=-1))
    if (
        not np.array_equal(graph[roots], np.arange(len(labels)))
        or not np.isin(labels, (0, 1)).all()
    ):
        raise InputError(
            f"{folder}: node_graph_id.npy must number the graphs from 0 in order, "
            "and graph_labels.npy must give each a 0 or a 1."
        )
    is_root = np.zeros(len(graph), bool)
    is_root[roots] = True
    stories = pa.array([f"upfd:{name}/news/{number:06}" for number in range(len(roots))])
    numbered = pa.array([f"upfd:{name}/post/{number:09}" for number in range(len(graph))])
    story_of = stories.take(graph)
    nodes = pc.if_else(is_root, story_of, numbered)

    job.add_stories([{"story_id": story, "kind": "article"} for story in stories.to_pylist()])
    classes = pa.array(["real", "fake"]).take(labels)
    job.add_labels("veracity", zip(stories.to_pylist(), classes.to_pylist(), strict=True))
    for side in ("train", "val", "test"):
        if (path := folder / f"{side}_idx.npy").is_file():
            with blaming(path):
                job.add_split(
                    (story, side) for story in stories.take(_array(job, path)).to_pylist()
                )

    names = _id_map(job, f"{short_name}_id_twitter_mapping", len(graph))
    seconds = _id_map(job, f"{short_name}_id_time_mapping", len(graph))
    if names.null_count < len(names):
        members = {"story_id": stories, "given_id": names.take(roots)}
        job.add("members", pa.table(members | {"dataset": pa.repeat(job.dataset, len(roots))}))
    with blaming(f"the time map of {name}"):
        times = pc.multiply_checked(seconds.cast(COUNT), 1_000_000)
        pc.min_max(times.cast(TIME)).as_py()  # raises for a year that Python cannot hold
    parent = _parents(job, folder / "A.txt", graph, is_root, times.to_numpy(zero_copy_only=False))
    is_top = (parent < 0) | is_root[parent]
    original = np.where(is_top, np.arange(len(graph)), parent)
    while not is_top[original].all():
        original = original[original]
    posts = {
        "post_id": nodes,
        "user_id": pc.binary_join_element_wise("x:", names, ""),
        "kind": pc.if_else(is_top, "post", "repost"),
        "parent_id": nodes.take(pa.array(original, mask=is_top)),
        "created_at": times.cast(TIME),
    }
    shares = {"story_id": story_of, "post_id": nodes}
    shares["parent_id"] = nodes.take(pa.array(parent, mask=is_top))
    job.add("posts", pa.table(posts).filter(~is_root))
    job.add("shares", pa.table(shares).filter(~is_root))
    job.add("users", pa.table({"user_id": posts["user_id"].filter(~is_root).drop_null().unique()}))
    for path in sorted(folder.glob("new_*_feature.npz")):
        _add_features(job, path, story_of, nodes)


def _array(job: Job, path: Path) -> np.ndarray:
    with blaming(path):
        values = np.asarray(np.load(BytesIO(job.read(path)), allow_pickle=False))
        if values.ndim != 1:
            raise ValueError("it is not a list of numbers")
        return values.astype(np.int64)


def _id_map(job: Job, stem: str, size: int) -> pa.Array:
    """A value for each node, or nulls where the map is not at hand."""
    for path in job.find(f"{stem}.json"):
        values = job.json(path, dict[int, int | str])
        if values.keys() != set(range(size)):
            raise InputError(
                f"{path} has {len(values):,} nodes, and the graphs have {size:,}. "
                "Use the map of this set."
            )
        return pa.array([str(values[node]) or None for node in range(size)], TEXT)
    for path in job.find(f"{stem}.pkl"):
        job.notes.append(
            f"{path.name} was not read: a pickle can run code. Give it as {stem}.json."
        )
    return pa.nulls(size, TEXT)


def _parents(
    job: Job, path: Path, graph: np.ndarray, is_root: np.ndarray, times: np.ndarray
) -> np.ndarray:
    with blaming(path):
        edges = np.array(job.text(path).replace(",", " ").split(), np.int64).reshape(-1, 2)
        parent, child = edges.T
        if ((edges < 0) | (edges >= len(graph))).any() or (graph[parent] != graph[child]).any():
            raise ValueError("an edge does not join two nodes of one graph")
    job.count("edges into a news root dropped", int(is_root[child].sum()))
    return single_parents(job, child[~is_root[child]], parent[~is_root[child]], times)


def _add_features(job: Job, path: Path, stories: pa.Array, nodes: pa.Array) -> None:
    name = path.name.removeprefix("new_").removesuffix("_feature.npz")
    job.remember_file(path)
    start = width = 0
    for dense in track(dense_rows(path, len(nodes)), f"Reading {path.name}"):
        count, width = dense.shape
        rows = {
            "story_id": stories[start : start + count],
            "node_id": nodes[start : start + count],
            "vector": pa.FixedSizeListArray.from_arrays(dense.ravel(), width),
        }
        job.add("given_features", with_constants(pa.table(rows), dataset=job.dataset, name=name))
        start += count
    is_profile = name == "profile" and width == len(_PROFILE)
    columns = _PROFILE if is_profile else [str(number) for number in range(width)]
    job.add("feature_sets", [{"dataset": job.dataset, "name": name, "columns": columns}])
