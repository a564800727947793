"""friendship, stance and hetero against plain networkx code written from each definition."""

from collections import Counter
from datetime import timedelta
from itertools import permutations

import networkx as nx
import pytest

from rumorgraph.builders.relational.relations import TIES
from rumorgraph.errors import InputError, RecipeError
from rumorgraph.workspace.stances import update_stances
from tests.builders.worlds import START, contents, rich_tables, workspace_of

VERBS = {"support": "supports", "deny": "denies", "query": "queries", "comment": "comments"}
VERBS[None] = "reports"


class Oracle:
    """A MultiDiGraph whose keys are relations, with each edge's summed weight and first time."""

    def __init__(self, tables, stances, stories, co_sharers=2):
        self.graph, self.stances, self.ends = nx.MultiDiGraph(), stances, {}
        self.graph.add_nodes_from(stories, type="story")
        spreads = {story: self.spread(tables, story) for story in stories}
        for posts in spreads.values():
            self.graph.add_nodes_from(posts, type="post")
            self.graph.add_nodes_from((p["user_id"] for p in posts.values()), type="user")
            self.co_sharing(posts, co_sharers)
        for story, posts in spreads.items():
            for post in posts.values():
                self.post(story, post, posts)
        for row in tables["follows"]:
            pair, made = (row["follower_id"], row["followee_id"]), row["created_at"]
            if self.ends.keys() >= set(pair) and (made or START) <= max(map(self.ends.get, pair)):
                self.add("user-follows-user", *pair, made)
        self.subjects(tables, [s for s in tables["stories"] if s["story_id"] in stories])

    def spread(self, tables, story):
        shared = {row["post_id"] for row in tables["shares"] if row["story_id"] == story}
        posts = [post for post in tables["posts"] if post["post_id"] in shared]
        end = posts[0]["created_at"] + timedelta(hours=24)
        posts = {post["post_id"]: post for post in posts if post["created_at"] <= end}
        for post in posts.values():
            self.ends.setdefault(post["user_id"], end)
        return posts

    def add(self, relation, source, target, time, weight=1):
        if source == target:
            return
        for node, kind in zip((source, target), relation.split("-")[::2], strict=True):
            self.graph.add_node(node, type=kind)
        old = self.graph.get_edge_data(source, target, relation, {"weight": 0, "time": None})
        time = min(filter(None, (time, old["time"])), default=None)
        self.graph.add_edge(source, target, relation, weight=old["weight"] + weight, time=time)

    def co_sharing(self, posts, reach):
        first = {}
        for post in posts.values():
            first.setdefault(post["user_id"], post["created_at"])
        for (i, one), (j, other) in permutations(enumerate(first), 2):
            if abs(i - j) <= reach:
                self.add("user-co_shared-user", one, other, max(first[one], first[other]))

    def stance(self, post, posts):
        if post["kind"] == "repost":
            post = posts.get(post["parent_id"], post)
        return self.stances.get(post["post_id"], {})

    def post(self, story, post, posts):
        name, user, time, kind = (post[k] for k in ("post_id", "user_id", "created_at", "kind"))
        said = self.stance(post, posts)
        stance = said.get("stance")
        for source, node in (("post", name), ("user", user)):
            weight = (stance and said["score"]) or 1
            self.add(f"{source}-{VERBS[stance]}-story", node, story, time, weight)
        self.add("user-shared-story", user, story, time)
        self.add("post-discusses-story", name, story, time)
        self.add("user-posted-post", user, name, time)
        for other in self.ends.keys() & set(post["mentions"]):
            self.add("user-mentioned-user", user, other, time)
            self.add("post-mentions-user", name, other, time)
        for tag in post["hashtags"]:
            self.add("post-tagged-hashtag", name, f"hashtag:{tag}", time)
            self.add("user-tagged-hashtag", user, f"hashtag:{tag}", time)
        if not (parent := posts.get(post.get("via_id")) or posts.get(post.get("parent_id"))):
            return
        verb = {"reply": "replies", "quote": "quotes", "repost": "reposts"}[kind]
        self.add(f"post-{verb}-post", name, parent["post_id"], time)
        verb = "reposted" if kind == "repost" else "replied"
        self.add(f"user-{verb}-user", user, parent["user_id"], time)
        both = {stance, self.stances.get(parent["post_id"], {}).get("stance")}
        implied = ("support", "deny")[len(both) - 1] if both <= {"support", "deny"} else None
        accord = "support" if kind == "repost" else said.get("to_parent") or implied
        verb = {"support": "agrees", "deny": "conflicts"}.get(accord, "responds")
        self.add(f"post-{verb}-post", name, parent["post_id"], time)

    def subjects(self, tables, stories):
        publishers = {story["publisher"] for story in stories}
        for story in stories:
            name, time = story["story_id"], story["published_at"]
            publisher = f"publisher:{story['publisher']}"
            self.add("publisher-published-story", publisher, name, time)
            for site in publishers & {link.split("/")[2][4:] for link in story["links"]}:
                self.add("publisher-cites-publisher", publisher, f"publisher:{site}", time)
            for author in story["author"].split(", ") if story["author"] else ():
                self.add("speaker-created-story", f"speaker:{author.lower()}", name, time)
            for topic in story["topics"]:
                self.add("story-about-topic", name, f"topic:{topic}", time)
            links = [row for row in tables["given_links"] if row["relation"] != "unrelated"]
            claims = [row["claim_id"] for row in links if row["story_id"] == name]
            for claim in claims or [f"claim:{name}"]:
                self.add("story-discusses-claim", name, claim, time)

    def check(self, graph):
        for part, rows in graph.items():
            group, *names = part.split(".")
            if group == "nodes":
                nodes = [node for node, kind in self.graph.nodes(data="type") if [kind] == names]
                assert sorted(row["id"] for row in rows) == sorted(nodes), part
            elif group == "edges":
                expected = {
                    (source, target): (data["time"], pytest.approx(data["weight"], rel=1e-5))
                    for source, target, key, data in self.graph.edges(keys=True, data=True)
                    if key == "-".join(names)
                }
                found = {(r["source"], r["target"]): (r["time"], r["weight"]) for r in rows}
                assert found == expected and len(rows) == len(found), part
                assert all(row["basis"] for row in rows)


@pytest.fixture(scope="module", params=[0, 1])
def world(request, tmp_path_factory):
    tables = rich_tables(request.param)
    workspace = workspace_of(tmp_path_factory.mktemp("world"), tables)
    workspace.recipe_path.write_text("[labels]\nstance = 'cues'\n")
    update_stances(workspace)
    return workspace, tables, {row["post_id"]: row for row in workspace.sql("FROM stances")}


def built(workspace, kind, **options):
    workspace.build(kind, **options)
    return contents(workspace.graphs(kind), encoded=False)


def test_every_relation_of_the_workspace_s_graph_follows_its_definition(world):
    workspace, tables, stances = world
    (graph,) = built(workspace, "hetero", relations=list(TIES), co_sharers=2).values()
    Oracle(tables, stances, [story["story_id"] for story in tables["stories"]]).check(graph)
    assert sum(not rows for rows in graph.values()) <= 3


@pytest.mark.parametrize("kind", ["friendship", "stance"])
def test_graphs_per_story_follow_the_definitions(world, kind):
    workspace, tables, stances = world
    graphs = built(workspace, kind, per="story", co_sharers=2)
    assert len(graphs) == len(tables["stories"])  # lone posts too
    for story, graph in graphs.items():
        Oracle(tables, stances, [story]).check(graph)


def test_a_graph_that_cannot_fit_is_refused_until_its_stories_are_cut(world, monkeypatch):
    monkeypatch.setattr("rumorgraph.builders.relational.builder._POST_BYTES", 150e6)
    with pytest.raises(InputError, match=r"--memory \d+GB, or cut the stories with `hours`"):
        world[0].build("friendship", "large")
    assert world[0].build("friendship", "large", posts=1)["graphs"] == 1


def test_unbounded_co_sharing_is_the_projection_of_users_and_stories(world):
    (graph,) = built(world[0], "friendship", relations=["co_shared"], co_sharers=1000).values()
    shared = nx.Graph((row["source"], row["target"]) for row in graph["edges.user.shared.story"])
    users = [row["id"] for row in graph["nodes.user"]]
    expected = nx.bipartite.weighted_projected_graph(shared, users).to_directed()
    found = {(r["source"], r["target"], r["weight"]) for r in graph["edges.user.co_shared.user"]}
    assert found == set(expected.edges(data="weight"))
    for user in graph["nodes.user"]:
        assert user["out_co_shared_user"] == expected.out_degree(user["id"], "weight")
        assert user["stories_here"] == shared.degree(user["id"])


def one_story(posts, **tables):
    posts = [{"created_at": START + timedelta(seconds=n)} | post for n, post in enumerate(posts)]
    shares = [{"story_id": "s", "post_id": post["post_id"]} for post in posts]
    return {"stories": [{"story_id": "s"}], "posts": posts, "shares": shares} | tables


def test_communities_are_the_planted_ones(tmp_path):
    planted = nx.random_partition_graph([25, 15, 10], 0.6, 0.02, seed=1)
    follows = [{"follower_id": f"u{a}", "followee_id": f"u{b}"} for a, b in planted.edges]
    posts = [{"post_id": f"p{n}", "user_id": f"u{n}"} for n in range(51)]
    workspace = workspace_of(tmp_path, one_story(posts, follows=follows))
    (graph,) = built(workspace, "friendship", relations=["follows"]).values()
    users, groups = graph["nodes.user"], planted.graph["partition"]
    assert [user["community"] for user in users] == [0] * 25 + [1] * 15 + [2] * 10 + [3]
    assert [user["community_size"] for user in users[-2:]] == [10, 1]
    outside = len(set(planted[0]) - groups[0]) / planted.degree(0)
    assert (users[0]["outside_share"], users[-1]["outside_share"]) == (pytest.approx(outside), None)
    assert graph["graphs"][0]["communities"] == 4
    assert graph["graphs"][0]["modularity"] == pytest.approx(
        nx.community.modularity(planted, groups)
    )


def test_a_post_in_two_stories_is_one_node_and_replies_once(tmp_path):
    posts = [{"post_id": "a", "user_id": "u"}, {"post_id": "b", "user_id": "v"}]
    posts[1] |= {"kind": "reply", "parent_id": "a", "hashtags": ["#News", "news"]}
    tables = one_story(posts, stories=[{"story_id": "s"}, {"story_id": "t"}])
    tables["shares"] += [{"story_id": "t", "post_id": post} for post in "ab"]
    options = {"preset": "mumin", "relations": "user-replied-user, user-posted-post"}
    (graph,) = built(workspace_of(tmp_path, tables), "hetero", **options).values()
    assert len(graph["nodes.post"]) == 2 and len(graph["edges.post.discusses.story"]) == 4
    for part in ("user.replied.user", "post.replies.post", "user.tagged.hashtag"):
        assert [row["weight"] for row in graph[f"edges.{part}"]] == [1]


def test_a_dataset_s_own_edges_are_used_and_cut(tmp_path):
    edges = [
        ("deny", "u", "s", 3, 60),
        ("support_negative", "v", "s", 1, 7200),
        ("report", "w", "s", 1, None),
        ("knows", "u", "v", None, None),
        ("publishes", "outlet", "s", None, None),
    ]
    columns = ("relation", "source_id", "target_id", "weight", "delay")
    tables = {
        "stories": [{"story_id": "s", "published_at": START}],
        "given_edges": [{"dataset": "d"} | dict(zip(columns, e, strict=True)) for e in edges],
    }
    workspace = workspace_of(tmp_path, tables)

    def weights(kind, **options):
        (graph,) = built(workspace, kind, **options).values()
        found = Counter()
        for part in (part for part in graph if part.startswith("edges.")):
            found[part.split(".")[2]] += sum(row["weight"] for row in graph[part])
        return +found

    whole = {"denies": 3, "supports": 1, "supports_negatively": 1, "reports": 1, "follows": 2}
    assert weights("hetero", preset="fang", hours="all") == whole | {"published": 1}
    assert weights("hetero", preset="fang", hours=1) == {"denies": 1, "published": 1}
    assert weights("hetero", preset="safer", hours="all", posts=2) == {"shared": 2, "follows": 2}
    assert weights("friendship", per="story", hours=3) == {"follows": 2, "co_shared": 2}


def test_wrong_relations_and_empty_graphs_are_named(tmp_path):
    workspace = workspace_of(tmp_path, {"stories": [{"story_id": "s", "topics": ["a"]}]})
    with pytest.raises(RecipeError, match="Did you mean 'user-follows-user'"):
        workspace.build("hetero", relations=["user-follow-user"])
    with pytest.raises(InputError, match="has no user for them"):
        workspace.build("friendship")
    counted = workspace.build("hetero", preset="creator-subject")["counted"]
    assert counted == {"relations without an edge: speaker-created-story": 1}


@pytest.mark.real
@pytest.mark.parametrize(
    ("format", "folder", "preset", "nodes", "edges"),
    [
        (
            "fang",
            "social/fang",
            "fang",
            {"story": 1054, "user": 54461, "publisher": 442},
            {"denies": 4876, "reports": 34243, "supports_negatively": 10281, "cites": 3707},
        ),
        ("liar", "facts/liar", "creator-subject", {"story": 12836}, {"created": 12836}),
        (
            "fakenewsnet",
            "social/fakenewsnet_v1",
            "safer",
            {"story": 422, "user": 35321},
            {"shared": 55570},
        ),
    ],
)
def test_presets_on_published_sets(workspace, data, format, folder, preset, nodes, edges):
    workspace.import_(format, data(folder))
    workspace.build("hetero", preset=preset)
    (batch,) = workspace.graphs("hetero").batches()
    assert {name: len(batch.nodes[name].x) for name in nodes} == nodes
    assert {r[1]: len(block.rows) for r, block in batch.edges.items() if r[1] in edges} == edges
    assert (batch.y >= 0).all()
