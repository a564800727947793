"""Small random workspaces, as plain rows, and ways to read a GraphSet back as plain objects."""

import random
from datetime import UTC, datetime, timedelta

import networkx as nx

from rumorgraph import Workspace
from rumorgraph.graphs.convert import blocks

START = datetime(2026, 1, 1, tzinfo=UTC)
WORDS = ["river", "mayor", "vaccine", "storm", "bank", "school", "fake", "true", "not", "why"]


def random_tables(seed, stories=8, users=12, hours=40):
    """Every post has a time of its own, and some name a parent that is not there."""
    rng = random.Random(seed)
    people = [f"x:u{n}" for n in range(users)]
    tables = {name: [] for name in ("stories", "posts", "shares", "given_labels")}
    tables["users"] = [
        {
            "user_id": user,
            "follower_count": rng.choice([None, 0, 5, 5, rng.randrange(1000)]),
            "protected": rng.random() < 0.2,
            "created_at": START - timedelta(days=rng.randrange(1, 900)),
            "description": text(rng),
        }
        for user in people[1:]
    ]
    tables["follows"] = [
        {"follower_id": a, "followee_id": b} for a in people for b in people if rng.random() < 0.15
    ]
    for number in range(stories):
        story = f"web:{number:03}"
        tables["stories"].append(
            {"story_id": story, "title": text(rng), "publisher": f"outlet-{number % 3}.example"}
        )
        label = {"dataset": "d", "task": "veracity", "label": ("true", "false")[number % 2]}
        tables["given_labels"].append({"story_id": story, "basis": "source"} | label)
        posts = []
        for second in sorted(rng.sample(range(hours * 3600), rng.choice([1, 2, 8, 25]))):
            post = {
                "post_id": f"x:{number}-{rng.randrange(10**9)}",
                "user_id": rng.choice(people),
                "kind": rng.choice(["post", "reply", "quote", *["repost"] * 5])
                if posts
                else "post",
                "created_at": START + timedelta(days=number * 3, seconds=second),
                "like_count": rng.randrange(50),
                "mentions": rng.sample(people, rng.randrange(3)),
                "hashtags": rng.sample(WORDS, rng.randrange(2)),
            }
            if post["kind"] != "post":
                written = [p["post_id"] for p in posts if p["kind"] != "repost"]
                post["parent_id"] = rng.choice(written[:2]) if rng.random() < 0.9 else "x:gone"
            if post["kind"] == "repost":
                others = [p for p in posts if p.get("parent_id") == post["parent_id"]]
                others = [p["post_id"] for p in others if p["kind"] == "repost"]
                post["via_id"] = rng.choice(others) if others and rng.random() < 0.2 else None
            else:
                post["text"] = text(rng)
            posts.append(post)
        tables["posts"] += posts
        tables["shares"] += [{"story_id": story, "post_id": post["post_id"]} for post in posts]
    return tables


def text(rng):
    return " ".join(rng.choices(WORDS, k=rng.randrange(3, 9))) + rng.choice([".", "?", "!"])


def workspace_of(folder, tables):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rumorgraph.toml").touch()
    workspace = Workspace(folder)
    with workspace.store.transaction("test") as change:
        for name, rows in tables.items():
            change.observe(name, rows)
    return workspace


def as_networkx(graphs):
    """{graph id: DiGraph} of a homogeneous GraphSet, with every column as an attribute."""
    found = {}
    for shard in graphs.shards():
        (nodes,), (edges,) = shard.nodes.values(), shard.edges.values()
        made = [nx.DiGraph(**row) for row in shard.graphs.to_pylist()]
        ids = [[] for _ in made]
        for row in nodes.to_pylist():
            made[row["graph"]].add_node(row["id"], **row)
            ids[row["graph"]].append(row["id"])
        for row in edges.to_pylist():
            source, target = (ids[row["graph"]][row[end]] for end in ("source", "target"))
            assert not made[row["graph"]].has_edge(source, target)
            made[row["graph"]].add_edge(source, target, **row)
        found |= {graph.graph["graph_id"]: graph for graph in made}
    return found


def rich_tables(seed, stories=10):
    """`random_tables` with all else that some kind reads, and a fixed published split."""
    tables, rng = random_tables(seed, stories), random.Random(seed)
    ids = [story["story_id"] for story in tables["stories"]]
    for row in tables["follows"]:
        row["created_at"] = rng.choice([None, START + timedelta(hours=rng.randrange(stories * 90))])
    for number, story in enumerate(tables["stories"]):
        story["kind"] = "article"
        story["text"] = f"Ann Lee {number} opened the bank in Paris. {text(rng)} {text(rng)}"
        story["published_at"] = START + timedelta(days=number * 3, hours=-1)
        story["author"] = rng.choice([None, "Ann Lee", "ann lee, Bo", "Cy"])
        story["topics"] = rng.sample(WORDS[:4], rng.randrange(3))
        story["links"] = [f"https://www.outlet-{rng.randrange(4)}.example/{n}" for n in range(2)]
    tables["claims"] = [{"claim_id": f"c{n}", "text": text(rng)} for n in range(3)]
    tables["given_links"] = [
        {"claim_id": claim, "story_id": ids[n], "relation": relation}
        for claim, n, relation in [
            ("c0", 1, "supports"), ("c0", 3, "denies"), ("c1", 4, "supports"),
            ("c2", 2, "unrelated"),
        ]
    ]  # fmt: skip
    stances = ["support", "deny", "query", "comment"]
    written = {post["post_id"] for post in tables["posts"] if "text" in post}
    tables["given_stances"] = [
        share
        | {"stance": rng.choice(stances), "to_parent": rng.choice([None, None, *stances])}
        | {"basis": "source"}
        for share in tables["shares"]
        if share["post_id"] in written and rng.random() < 0.6
    ]
    tables["posts"] += [
        {
            "post_id": f"x:past-{n}",
            "user_id": rng.choice(tables["users"])["user_id"],
            "kind": "post",
            "created_at": START - timedelta(hours=n + 2),
            "text": text(rng),
        }
        for n in range(10)
    ]
    sides = ["train"] * (stories - 4) + ["val", "val", "test", "test"]
    sides[2], sides[-1] = sides[-1], sides[2]  # so that a test story comes before training ones
    tables["published_splits"] = [
        {"dataset": "d", "scheme": "default", "target_id": story, "split": side}
        for story, side in zip(ids, sides, strict=True)
    ]
    return tables


def contents(graphs, encoded=True):
    """{graph id: {table: rows}}. Edges name their ends by id, and `x` holds the features."""
    found = {}
    for batch in graphs.batches():
        made = [{part: [] for part in graphs.spec.parts} for _ in range(len(batch))]
        for part, block in blocks(batch, graphs.spec).items():
            for index, row in enumerate(block.rows.to_pylist()):
                graph = made[row.pop("graph", index)]
                if part.startswith("edges."):
                    _, source, _, target = part.split(".")
                    row["source"] = graph[f"nodes.{source}"][row["source"]]["id"]
                    row["target"] = graph[f"nodes.{target}"][row["target"]]["id"]
                graph[part].append(row | ({"x": block.x[index].tolist()} if encoded else {}))
        found |= {graph["graphs"][0]["graph_id"]: graph for graph in made}
    return found
