"""Propagation graphs in plain Python and networkx: what a researcher's own script would do.

It reads the same tables, and gives the same nodes, edges and raw features as `build propagation`
on a simulated world. It repairs nothing, fits no scaler, makes no split and writes only a pickle,
all of which is in its favour.
"""

import pickle
import sys
from collections import Counter, defaultdict
from datetime import timedelta
from itertools import product
from pathlib import Path

import networkx as nx

from rumorgraph import Workspace
from rumorgraph.builders.propagation.options import PropagationOptions

PROFILE = (
    "verified", "protected", "geo_enabled", "has_avatar",
    "follower_count", "following_count", "post_count", "like_count", "listed_count",
)  # fmt: skip
LISTS = ("urls", "mentions", "hashtags")
POST = ("post_id", "user_id", "kind", "parent_id", "via_id", "root_id", "created_at", "text")
FOLLOW_PAIRS = PropagationOptions().follow_pairs


def node_features(post: dict, user: dict) -> dict:
    joined = user.get("created_at")
    return {
        **{key: user.get(key) for key in PROFILE},
        **{f"{key}_length": user.get(key) and len(user[key]) for key in ("name", "description")},
        **{f"is_{kind}": post["kind"] == kind for kind in ("repost", "reply", "quote")},
        **{key: post[key] and len(post[key]) for key in ("text", *LISTS)},
        "account_age": joined and (post["created_at"] - joined).total_seconds() / 86400,
    }


def in_order(posts: list[dict]) -> list[dict]:
    """By time, and within one second, parents before their children."""
    named = {post["post_id"]: post["via_id"] or post["parent_id"] for post in posts}
    at = Counter(post["created_at"] for post in posts)

    def key(post: dict) -> tuple:
        name, depth = post["post_id"], 0
        while at[post["created_at"]] > 1 and (name := named.get(name)):
            depth += 1
        return post["created_at"], depth, post["post_id"]

    return sorted(posts, key=key)


def spread_tree(posts: list[dict], users: dict, follows: dict) -> nx.DiGraph:
    tree = nx.DiGraph()
    latest, most_followed = defaultdict(dict), {}
    for place, post in enumerate(posts):
        name, author = post["post_id"], post["user_id"]
        named = (post[key] for key in ("via_id", "parent_id", "root_id"))
        parent = next((other for other in named if other in tree), None)
        cascade = post["parent_id"] if post["kind"] == "repost" else name
        if post["kind"] == "repost" and post["via_id"] not in tree and (earlier := latest[cascade]):
            followed = [earlier[other] for other in earlier.keys() & follows[author]]
            parent = max(followed)[1] if followed else most_followed[cascade][1]
        latest[cascade][author] = place, name
        followers = users.get(author, {}).get("follower_count") or 0
        if followers > most_followed.get(cascade, (-1,))[0]:
            most_followed[cascade] = followers, name
        tree.add_node(name, delay=(post["created_at"] - posts[0]["created_at"]).total_seconds())
        if parent:
            tree.add_edge(parent, name)
    return tree


def add_shape(graph: nx.DiGraph, tree: nx.DiGraph) -> None:
    levels = list(nx.topological_generations(tree))
    delay, below = dict(tree.nodes(data="delay")), dict.fromkeys(tree, 1)
    for depth, level in reversed(list(enumerate(levels))):
        for name in level:
            node = graph.nodes[name]
            node.update(depth=depth, children=tree.out_degree(name), delay=delay[name])
            for parent in tree.predecessors(name):
                node["gap"] = delay[name] - delay[parent]
                below[parent] += below[name]
    trees = list(nx.weakly_connected_components(tree))
    distances = sum(below[name] * (len(one) - below[name]) for one in trees for name in one)
    pairs = sum(len(one) * (len(one) - 1) / 2 for one in trees)
    graph.graph.update(
        trees=len(trees),
        max_depth=len(levels) - 1,
        max_breadth=max(map(len, levels)),
        virality=pairs and distances / pairs,
        duration=max(delay.values()),
    )


def story_graph(posts: list[dict], users: dict, follows: dict) -> nx.DiGraph:
    posts = in_order(posts)
    cutoff = posts[0]["created_at"] + timedelta(hours=24)
    posts = [post for post in posts if post["created_at"] <= cutoff]
    graph, written = nx.DiGraph(), defaultdict(list)
    for post in posts:
        graph.add_node(post["post_id"], **node_features(post, users.get(post["user_id"], {})))
        written[post["user_id"]].append(post["post_id"])
    links = [(user, other) for user in written for other in written.keys() & follows[user]]
    following, followed = Counter(), Counter()
    for user, other in links:
        following[user] += len(written[other])
        followed[other] += len(written[user])
    for user, names in written.items():
        for name in names:
            graph.nodes[name].update(follows_here=following[user], followers_here=followed[user])
    crowded = sum(following[user] * len(names) for user, names in written.items()) > FOLLOW_PAIRS
    first = slice(1 if crowded else None)
    for user, other in links:
        for source, target in product(written[user][first], written[other][first]):
            graph.add_edge(source, target, follows=True)
            graph.add_edge(target, source, followed_by=True)
    tree = spread_tree(posts, users, follows)
    for parent, child in tree.edges:
        graph.add_edge(parent, child, spread_to=True)
        graph.add_edge(child, parent, spread_from=True)
    add_shape(graph, tree)
    return graph


def main(folder: str) -> None:
    def sql(query: str) -> list[dict]:
        with Workspace(folder).store.reading() as db:
            return db.sql(query).to_arrow_table().to_pylist()

    profiles = f"SELECT user_id, name, description, created_at, {', '.join(PROFILE)} FROM users"
    users = {user["user_id"]: user for user in sql(profiles)}
    follows, stories = defaultdict(set), defaultdict(list)
    for row in sql("SELECT follower_id, followee_id FROM follows"):
        follows[row["follower_id"]].add(row["followee_id"])
    posts = {post["post_id"]: post for post in sql(f"SELECT {', '.join(POST + LISTS)} FROM posts")}
    for row in sql("SELECT story_id, post_id FROM shares"):
        stories[row["story_id"]].append(posts[row["post_id"]])
    graphs = [story_graph(shared, users, follows) for shared in stories.values()]
    with Path(folder, "baseline.pickle").open("wb") as file:
        pickle.dump(graphs, file)
    print(sum(map(len, graphs)), sum(graph.number_of_edges() for graph in graphs))


if __name__ == "__main__":
    main(sys.argv[1])
