"""The propagation builder against plain code written from each definition."""

from collections import Counter
from datetime import timedelta

import networkx as nx
import pytest

from rumorgraph.builders.common import following, ranges
from rumorgraph.builders.pipeline import sharding
from rumorgraph.errors import InputError, RecipeError
from tests.builders.worlds import START, as_networkx, random_tables, workspace_of


class Oracle:
    def __init__(self, tables, story, hours=24):
        shared = {row["post_id"] for row in tables["shares"] if row["story_id"] == story}
        posts = [post for post in tables["posts"] if post["post_id"] in shared]
        end = posts[0]["created_at"] + timedelta(hours=hours)
        self.posts = [post for post in posts if post["created_at"] <= end]
        self.ids = {post["post_id"] for post in self.posts}
        self.users = {user["user_id"]: user for user in tables["users"]}
        self.follows = {(row["follower_id"], row["followee_id"]) for row in tables["follows"]}
        self.follows -= {(user, user) for user, _ in self.follows}

    def followers(self, post):
        return self.users.get(post["user_id"], {}).get("follower_count") or 0

    def candidates(self, post):
        return [
            other
            for other in self.posts[: self.posts.index(post)]
            if other["post_id"] == post["parent_id"]
            or (other["kind"] == "repost" and other["parent_id"] == post["parent_id"])
        ]

    def parents(self, post, rule):
        named = [p for p in (post.get("via_id"), post.get("parent_id")) if p in self.ids][:1]
        if post["kind"] != "repost" or post["via_id"] or not self.candidates(post):
            return named
        earlier = self.candidates(post)
        followed = [p for p in earlier if (post["user_id"], p["user_id"]) in self.follows]
        chosen = {
            "followed": followed[-1:] or [max(earlier, key=self.followers)],
            "diffusion": followed[-1:],
            "window": [
                p
                for p in earlier
                if post["user_id"] in p["mentions"]
                or (
                    not self.users.get(p["user_id"], {}).get("protected")
                    and post["created_at"] - p["created_at"] <= timedelta(hours=5)
                )
            ][-3:],
        }[rule]
        return [p["post_id"] for p in chosen] or named

    def spread(self, rule="followed"):
        graph = nx.DiGraph()
        graph.add_nodes_from(post["post_id"] for post in self.posts)
        graph.add_edges_from((p, x["post_id"]) for x in self.posts for p in self.parents(x, rule))
        return graph

    def probability(self, post, parent, gamma, alpha):
        earlier = self.candidates(post)
        pull = [
            ((post["created_at"] - p["created_at"]).total_seconds() + 0.1) ** -alpha
            for p in earlier
        ]
        followers = [self.followers(p) for p in earlier]
        followers = followers if any(followers) else [1] * len(earlier)
        index = [p["post_id"] for p in earlier].index(parent)
        return gamma * followers[index] / sum(followers) + (1 - gamma) * pull[index] / sum(pull)


@pytest.fixture(scope="module", params=[0, 1])
def world(request, tmp_path_factory):
    tables = random_tables(request.param, stories=30)
    return tables, workspace_of(tmp_path_factory.mktemp("world"), tables)


def built(workspace, **options):
    workspace.build("propagation", **options)
    return as_networkx(workspace.graphs("propagation"))


@pytest.mark.parametrize("rule", ["followed", "diffusion", "window"])
def test_flagged_graphs_follow_the_definition(world, rule):
    tables, workspace = world
    graphs = built(workspace, parents=rule, window_hours=5, max_parents=3)
    assert len(graphs) == 30
    for story, graph in graphs.items():
        oracle = Oracle(tables, story)
        spread = oracle.spread(rule)
        expected = {}
        for a in oracle.posts:
            for b in oracle.posts:
                i, j, authors = a["post_id"], b["post_id"], (a["user_id"], b["user_id"])
                flags = (
                    authors in oracle.follows,
                    authors[::-1] in oracle.follows,
                    spread.has_edge(i, j),
                    spread.has_edge(j, i),
                )
                if any(flags):
                    expected[i, j] = (*flags, max(a["created_at"], b["created_at"]))
        columns = ("follows", "followed_by", "spread_to", "spread_from", "time")
        assert list(graph) == list(spread)
        assert {e: tuple(map(row.get, columns)) for e, row in graph.edges.items()} == expected


def test_trees_hang_from_a_news_root_and_have_the_right_shape_features(world):
    tables, workspace = world
    for story, tree in built(workspace, shape="tree").items():
        expected = Oracle(tables, story).spread()
        expected.add_edges_from([(story, node) for node, n in expected.in_degree if not n])
        assert nx.is_arborescence(tree) and next(iter(tree)) == story
        assert set(tree.edges) == set(expected.edges)
        depth = nx.shortest_path_length(expected, story)
        assert dict(tree.nodes("depth")) == depth
        assert dict(tree.nodes("children")) == dict(expected.out_degree)
        oracle = Oracle(tables, story)
        for post in oracle.posts:
            followed = sum((post["user_id"], p["user_id"]) in oracle.follows for p in oracle.posts)
            assert (tree.nodes[post["post_id"]]["follows_here"] or 0) == followed
        assert tree.graph["max_breadth"] == max(Counter(depth.values()).values())
        virality = nx.average_shortest_path_length(expected.to_undirected())
        assert tree.graph["virality"] == pytest.approx(virality)


def test_cascades_are_the_spread_s_components_that_are_large_enough(world):
    tables, workspace = world
    graphs = built(workspace, per="cascade", min_posts=3)
    expected = {
        frozenset(component)
        for row in tables["stories"]
        for component in nx.weakly_connected_components(Oracle(tables, row["story_id"]).spread())
        if len(component) >= 3
    }
    assert set(map(frozenset, graphs.values())) == expected and expected


def test_reply_trees_have_every_post_but_the_reposts(world):
    tables, workspace = world
    for story, tree in built(workspace, shape="replies").items():
        oracle = Oracle(tables, story)
        written = oracle.spread().subgraph(
            p["post_id"] for p in oracle.posts if p["kind"] != "repost"
        )
        assert nx.is_arborescence(tree)
        assert set(tree) - {story} == set(written)
        assert {edge for edge in tree.edges if edge[0] != story} == set(written.edges)


def test_a_drawn_parent_is_a_candidate_weighted_by_its_probability(world):
    tables, workspace = world
    checked = 0
    for story, tree in built(workspace, shape="tree", parents="probabilistic", gamma=0.3).items():
        oracle = Oracle(tables, story)
        posts = {post["post_id"]: post for post in oracle.posts}
        assert nx.is_arborescence(tree)
        for (parent, child), edge in tree.edges.items():
            if edge["basis"] == "probabilistic":
                checked += 1
                expected = oracle.probability(posts[child], parent, 0.3, 2)
                assert edge["weight"] == pytest.approx(expected, rel=1e-4)
    assert checked > 20


def story_of(posts, **story):
    """Tables of one story from (id, kind, parent, seconds, more columns) rows."""
    rows = [
        {"post_id": name, "user_id": f"x:{name}", "kind": kind, "parent_id": parent}
        | {"created_at": None if seconds is None else START + timedelta(seconds=seconds)}
        | dict(*more)
        for name, kind, parent, seconds, *more in posts
    ]
    story = {"story_id": "s"} | story
    shares = [{"story_id": story["story_id"], "post_id": row["post_id"]} for row in rows]
    return {"stories": [story], "posts": rows, "shares": shares}


def test_parents_are_drawn_as_often_as_their_probability_says(tmp_path):
    tables = {"stories": [], "posts": [], "shares": []}
    for n in range(2000):
        rows = [
            (f"{n}{name}", "repost" if t else "post", f"{n}a" if t else None, t, {"user_id": name})
            for name, t in zip("abcd", (0, 7, 8, 10), strict=True)
        ]
        for name, more in story_of(rows, story_id=f"s{n}").items():
            tables[name] += more
    tables["users"] = [{"user_id": u, "follower_count": n} for u, n in (("a", 60), ("b", 40))]
    graphs = built(workspace_of(tmp_path, tables), shape="tree", parents="probabilistic")
    drawn = Counter(a[-1] for tree in graphs.values() for a, b in tree.edges if b[-1] == "d")
    oracle = Oracle(tables | {"follows": []}, "s0")
    for name in "abc":
        expected = oracle.probability(oracle.posts[-1], f"0{name}", 0.5, 2)
        assert drawn[name] / 2000 == pytest.approx(expected, abs=0.035)


def test_broken_sources_are_repaired_and_counted(tmp_path):
    tables = story_of(
        [
            ("top", "post", None, 0),
            ("late", "reply", "top", 60),
            ("early", "reply", "late", 30),
            ("self", "reply", "self", 70),
            ("a", "reply", "b", 80),
            ("b", "reply", "a", 90),
            ("orphan", "reply", "gone", 95, {"root_id": "top"}),
            ("untimed", "reply", "top", None),
        ],
        post_id="top",
    )
    workspace = workspace_of(tmp_path, tables)
    tree = built(workspace, shape="replies", hours="all")["s"]
    assert nx.is_arborescence(tree) and len(tree) == 8
    assert tree.nodes["early"]["time"] == tree.nodes["late"]["time"]
    assert tree.nodes["untimed"]["delay"] is None
    assert tree.edges["top", "orphan"]["basis"] == "thread"
    assert workspace.graphs("propagation").summary()["counted"] == {
        "parents dropped: a post named itself": 1,
        "parents dropped: they made a cycle": 1,
        "posts earlier than an ancestor, moved to its time": 1,
        "posts whose parent is not in the graph": 2,
    }


def test_collected_stories_are_cut_and_imported_ones_are_not(tmp_path):
    tables = story_of([("a", "post", None, 0, {"like_count": 7}), ("b", "reply", "a", 25 * 3600)])
    graph = built(workspace_of(tmp_path / "collected", tables))["s"]
    assert dict(graph.nodes("likes")) == {"a": None}
    imported = workspace_of(
        tmp_path / "set", tables | {"members": [{"dataset": "d", "story_id": "s"}]}
    )
    assert dict(built(imported)["s"].nodes("likes")) == {"a": 7, "b": None}
    assert dict(built(imported, posts=1)["s"].nodes("likes")) == {"a": None}


def test_posts_that_cite_a_fact_check_are_left_out_with_their_reposts(tmp_path):
    cited = {"urls": ["http://www.checker.example/ruling?utm_source=app"]}
    other = {"urls": ["https://checker.example/about"]}
    tables = story_of(
        [("a", "post", None, 0), ("b", "reply", "a", 1, cited), ("c", "repost", "b", 2),
         ("d", "reply", "a", 3, other)]
    )  # fmt: skip
    tables["factchecks"] = [{"factcheck_id": "f", "url": "https://checker.example/ruling"}]
    assert list(built(workspace_of(tmp_path, tables))["s"]) == ["a", "d"]


def test_a_follow_made_after_the_cut_off_is_not_an_edge(tmp_path):
    tables = story_of([("a", "post", None, 0), ("b", "post", None, 9), ("c", "post", None, 10)])
    tables["follows"] = [
        {
            "follower_id": f"x:{name}",
            "followee_id": "x:a",
            "created_at": START + timedelta(days=day),
        }
        for name, day in (("b", -1), ("c", 2))
    ]
    assert set(built(workspace_of(tmp_path, tables))["s"].edges) == {("a", "b"), ("b", "a")}


def test_where_follows_would_link_too_many_pairs_they_link_first_posts(tmp_path):
    tables = story_of([(f"p{n}", "post", None, n, {"user_id": f"u{n % 2}"}) for n in range(12_000)])
    tables["follows"] = [{"follower_id": "u0", "followee_id": "u1"}]
    workspace = workspace_of(tmp_path, tables)
    graph = built(workspace)["s"]
    assert set(graph.edges) == {("p0", "p1"), ("p1", "p0")}
    assert graph.nodes["p2"]["follows_here"] == 6000
    assert list(workspace.graphs("propagation").summary()["counted"].values()) == [1]
    with pytest.raises(InputError, match=r"36,000,000 pairs.*--memory 6GB"):
        workspace.build("propagation", follow_pairs=10**8)


@pytest.mark.parametrize("avid", [0, 2])
def test_follows_are_the_same_however_they_are_looked_up(world, tmp_path, monkeypatch, avid):
    tables, workspace = world
    usual = built(workspace, per="cascade")
    monkeypatch.setattr(following, "_AVID", avid)
    monkeypatch.setattr(ranges, "_BLOCK", 3)
    monkeypatch.setattr(sharding, "_LOOKUP_BATCH_ROWS", 5)
    pieces = built(workspace_of(tmp_path, tables), per="cascade")
    assert {name: dict(graph.edges) for name, graph in pieces.items()} == {
        name: dict(graph.edges) for name, graph in usual.items()
    }


def test_only_the_shards_whose_inputs_changed_are_built_again(tmp_path, monkeypatch):
    tables = random_tables(3, stories=20)
    whole = built(workspace_of(tmp_path / "whole", tables), parents="probabilistic")
    monkeypatch.setattr(sharding, "SHARD_POSTS", 50)
    workspace = workspace_of(tmp_path / "sharded", tables)
    sharded = built(workspace, parents="probabilistic")
    assert len(workspace.graphs("propagation").manifest.shards) > 2
    assert [list(g.edges) for g in sharded.values()] == [list(g.edges) for g in whole.values()]
    assert not workspace.build("propagation", parents="probabilistic")["changed"]

    scalers = workspace.graphs("propagation").fitted
    with workspace.store.transaction("test") as change:
        for name, rows in story_of([("a", "post", None, 10**8)], story_id="a new one").items():
            change.observe(name, rows)
    again = workspace.build("propagation", parents="probabilistic")
    assert (again["shards_built"], again["graphs"], again["unlabelled"]) == (1, 21, 1)
    assert workspace.graphs("propagation").fitted == scalers


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"huors": 3}, RecipeError, "Did you mean 'hours'"),
        ({"parents": "window", "shape": "tree"}, RecipeError, "several parents"),
        ({"task": "stance"}, InputError, "Choose from: veracity"),
        ({"min_posts": 999}, InputError, "fewer than 999 posts"),
        ({"name": "../up"}, InputError, "cannot name"),
    ],
)
def test_a_wrong_option_is_named_and_builds_nothing(world, options, error, message):
    _, workspace = world
    with pytest.raises(error, match=message):
        workspace.build("propagation", **{"name": "refused"} | options)
    assert not (workspace.path / "graphs" / "refused").exists()


@pytest.mark.real
def test_twitter15_gives_trees_that_never_run_backwards(workspace, data):
    workspace.import_("twitter15", data("social/rumor_detection_acl2017") / "twitter15")
    built = workspace.build("propagation", shape="tree", features=[])
    assert built["counted"]["posts earlier than an ancestor, moved to its time"] == 556
    assert (built["graphs"], built["edges"]) == (1490, built["nodes"] - 1490)
    for batch in workspace.graphs("propagation").batches():
        times = batch.nodes["post"].rows["time"].to_numpy()
        parent, child = batch.edge_index(("post", "spread", "post"), joined=True)
        assert (times[parent] <= times[child]).all()
