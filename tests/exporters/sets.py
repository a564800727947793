"""Small GraphSets of every shape, with all that is awkward in them."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from rumorgraph.graphs import EdgeType, Feature, NodeType, Shard, Spec
from rumorgraph.graphs.fitting import fit
from rumorgraph.graphs.manifest import Manifest, ShardEntry, Source
from rumorgraph.graphs.saving import publish
from rumorgraph.graphs.targets import SPLITS, TARGET, class_names
from rumorgraph.schema.table import TIME

START = datetime(2026, 1, 1, tzinfo=UTC)
AWKWARD = 'a "b"\t<c> & \\ d\x00\x0b\r\n é 😀'
SECRETS = ("SECRET", "77000", "88000")  # in every text, every post's id and every user's id

FEATURES = (
    Feature(name="followers", group="profile", doc="Followers | <b>.", encoding="count"),
    Feature(name="depth", group="network", doc="Depth.", encoding="raw", optional=False),
)
STRENGTH = (Feature(name="strength", group="tie", doc="Strength.", encoding="raw", optional=False),)
POST = NodeType(name="post", identifies="post", features=FEATURES)
USER = NodeType(name="user", identifies="user", features=FEATURES[:1])
REVIEW = NodeType(name="review", identifies="post", features=FEATURES)
STORY = NodeType(name="story", identifies="story", features=FEATURES[1:])


def edge(source, name, target, **more):
    return EdgeType(source=source, name=name, target=target, **more)


SPECS = {
    "trees": Spec(nodes=(POST,), edges=(edge("post", "spread", "post"),), rooted=True, tree=True),
    "plain": Spec(
        nodes=(POST,), edges=(edge("post", "linked", "post", features=STRENGTH),), features=STRENGTH
    ),
    "concepts": Spec(nodes=(NodeType(name="concept"),), edges=(edge("concept", "of", "concept"),)),
    "mixed": Spec(
        nodes=(POST, USER, NodeType(name="tag")),
        edges=(
            edge("user", "wrote", "post", features=STRENGTH),
            edge("post", "answers", "post"),
            edge("post", "never", "tag"),
        ),
    ),
    "nodes": Spec(nodes=(STORY,), edges=(edge("story", "near", "story"),), target="story"),
    "reviews": Spec(
        nodes=(REVIEW,),
        edges=tuple(
            edge("review", name, "review", symmetric=True)
            for name in ("same_user", "same_month", "same_rating")
        ),
        target="review",
    ),
    "social": Spec(
        nodes=(STORY, USER, NodeType(name="publisher")),
        edges=(
            edge("user", "supports", "story"),
            edge("user", "supports_negatively", "story"),
            edge("user", "denies", "story", features=STRENGTH),
            edge("user", "follows", "user"),
            edge("publisher", "published", "story"),
        ),
        target="story",
    ),
}


def make(workspace, name, *, platforms=("x",), seed=0, gaps=True, classes=("true", "false")):
    """Publish the set of that name. `gaps` allows graphs with one node, no edges or no label."""
    spec, random = SPECS[name], np.random.default_rng(seed)
    counts = [1] if spec.target else [7, 0, 1, 6]
    starts = np.cumsum([0, *counts])
    shards = [
        _shard(spec, range(start, start + count), platforms, random, gaps).checked(spec)
        for start, count in zip(starts, counts, strict=False)
    ]
    folder, tag = workspace.path / "graphs" / name, random.integers(1 << 60)
    entries = []
    for index, shard in enumerate(shards):
        shard.write(folder / "parts" / f"shard-{tag}-{index}", spec)
        sizes = {key: sum(map(len, getattr(shard, key).values())) for key in ("nodes", "edges")}
        entries.append(
            ShardEntry(name=f"shard-{tag}-{index}", graphs=len(shard.graphs), counted={}, **sizes)
        )
    columns = (s.nodes[spec.target]["id"] if spec.target else s.graphs["story_id"] for s in shards)
    ids = [value for column in columns for value in column.to_pylist()]
    targets = pa.Table.from_pylist(
        [
            {"target_id": value, "platform": value.partition(":")[0], "size": 1, "basis": "source"}
            | ({} if gaps and i == 4 else {"label": classes[i % len(classes)]})
            | ({} if i in (4, 5) else {"split": SPLITS[i % 3]})
            for i, value in enumerate(ids)
        ],
        TARGET,
    )
    manifest = Manifest(
        name=name,
        kind=name,
        options={"lexicon": "/home/someone/words.txt"},
        split_options={},
        spec=spec,
        shards=entries,
        task="veracity",
        classes=class_names(classes),
        split="grouped",
        notes=[],
        left_out={},
        sources=[Source(dataset="made", title="<script>Made up", citation="Nobody 2026")],
        commit=0,
        inputs="",
        labelling=f"labelling-{tag}",
    )
    publish(folder, manifest, targets, fit(spec, lambda: shards, targets))
    return workspace.graphs(name)


def _shard(spec, numbers, platforms, random, gaps):
    graphs = {"graph_id": [], "story_id": [], "time": [], "strength": []}
    nodes = {kind.name: [] for kind in spec.nodes}
    edges = {kind.relation: [] for kind in spec.edges}
    for graph, number in enumerate(numbers):
        platform, sizes = platforms[number % len(platforms)], {}
        for order, kind in enumerate(spec.nodes):
            size = 14 if spec.target else 1 if gaps and number == 2 else random.integers(3, 7)
            sizes[kind.name] = 0 if gaps and kind.name == "tag" and number % 2 else size
            stem = "88000" if kind.identifies == "user" else "77000"
            nodes[kind.name] += [
                {
                    "graph": graph,
                    "id": f"{platform}:{stem}{number:03}{order}{i:02}",
                    "user_id": f"{platform}:88000{i}",
                    "time": None if i == 1 else START + timedelta(number, i, 7),
                    "text": f"@SECRET {AWKWARD}",
                    "name": "ask @SECRET" if i == 2 else f"word{i % 4} {AWKWARD}",
                    "followers": None if i == 2 else int(random.integers(1000)),
                    "depth": float(random.random()),
                }
                for i in range(sizes[kind.name])
            ]
        story = f"{platform}:77000{number:03}000"  # its first post's id
        for column, value in zip(graphs.values(), (story, story, START, 0.5), strict=True):
            column.append(value)
        for kind in spec.edges:
            pairs = _pairs(spec, kind, sizes, random)
            if gaps and (kind.name == "never" or (number == 3 and not spec.tree)):
                pairs = []
            edges[kind.relation] += [
                {"graph": graph, "source": i, "target": j, "weight": 1 + (i + j) % 2 / 4}
                | {"basis": ("observed", "rule")[j % 2], "strength": float(random.random())}
                | {"time": None if j == 1 else START + timedelta(number, 60 - j), "name": "is in"}
                for i, j in pairs
            ]
    text, whole, real = pa.string(), pa.int32(), pa.float32()
    node = {"graph": whole, "id": text, "user_id": text, "time": TIME, "text": text, "name": text}
    link = {"graph": whole, "source": whole, "target": whole, "weight": real, "basis": text}
    node |= {"followers": pa.int64(), "depth": real}
    link |= {"strength": real, "time": TIME, "name": text}
    return Shard(
        pa.table(graphs, pa.schema(zip(graphs, (text, text, TIME, real), strict=True))),
        {name: pa.Table.from_pylist(rows, pa.schema(node)) for name, rows in nodes.items()},
        {name: pa.Table.from_pylist(rows, pa.schema(link)) for name, rows in edges.items()},
    )


def _pairs(spec, kind, sizes, random):
    sources, targets = sizes[kind.source], sizes[kind.target]
    if spec.tree:
        return [(int(random.integers(child)), child) for child in range(1, targets)]
    if min(sources, targets) < 2:
        return []
    # The last node stays isolated, except in some graphs of five.
    drawn = random.integers(0, [sources - 1, targets - 1], (2 * sources, 2)).tolist()
    pairs = {(0, 1), *((i, j) for i, j in drawn if i != j)}
    pairs |= {(0, 4)} if targets == 5 else set()
    return sorted(pairs | {(j, i) for i, j in pairs} if kind.symmetric else pairs)
