"""Propagation graphs in plain Python and networkx: what a researcher's own script would do.

It reads the same tables, and gives the same edges and raw node features as `build propagation`.
It fits no scaler, makes no split and writes only a pickle, all of which is in its favour.
"""

import pickle
import sys
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import networkx as nx

from rumorgraph import Workspace

PROFILE = ("verified", "protected", "has_avatar", "follower_count", "following_count", "post_count")


def story_graph(posts: list[dict], users: dict, follows: dict) -> nx.DiGraph:
    posts.sort(key=lambda post: post["created_at"])
    start = posts[0]["created_at"]
    posts = [post for post in posts if post["created_at"] <= start + timedelta(hours=24)]
    graph, tree = nx.DiGraph(), nx.DiGraph()
    by_user, latest, most_followed = defaultdict(list), defaultdict(dict), {}
    for place, post in enumerate(posts):
        name, user = post["post_id"], users.get(post["user_id"], {})
        parent = post["via_id"] if post["via_id"] in graph else post["parent_id"]
        cascade = post["parent_id"] if post["kind"] == "repost" else name
        if post["kind"] == "repost" and post["via_id"] not in graph and latest[cascade]:
            earlier = latest[cascade]
            followed = [earlier[other] for other in follows[post["user_id"]] if other in earlier]
            parent = max(followed)[1] if followed else most_followed[cascade][1]
        latest[cascade][post["user_id"]] = place, name
        if (followers := user.get("follower_count") or 0) > most_followed.get(cascade, (-1,))[0]:
            most_followed[cascade] = followers, name
        graph.add_node(
            name,
            **{key: user.get(key) for key in PROFILE},
            account_age=user.get("created_at") and (post["created_at"] - user["created_at"]).days,
            text_length=len(post["text"] or ""),
            kind=post["kind"],
            delay=(post["created_at"] - start).total_seconds(),
        )
        tree.add_node(name)
        if parent in graph:
            tree.add_edge(parent, name)
            graph.add_edge(parent, name, spread_to=True)
            graph.add_edge(name, parent, spread_from=True)
        by_user[post["user_id"]].append(name)
    for user, written in by_user.items():
        for other in follows[user] & by_user.keys() - {user}:
            for a in written:
                for b in by_user[other]:
                    graph.add_edge(a, b, follows=True)
                    graph.add_edge(b, a, followed_by=True)
    for depth, level in enumerate(nx.topological_generations(tree)):
        for name in level:
            graph.nodes[name].update(depth=depth, children=tree.out_degree(name))
    return graph


def main(folder: str) -> None:
    workspace = Workspace(folder)
    users = {user["user_id"]: user for user in workspace.sql("FROM users")}
    follows, stories = defaultdict(set), defaultdict(list)
    for row in workspace.sql("SELECT follower_id, followee_id FROM follows"):
        follows[row["follower_id"]].add(row["followee_id"])
    posts = {post["post_id"]: post for post in workspace.sql("FROM posts")}
    for row in workspace.sql("SELECT story_id, post_id FROM shares"):
        stories[row["story_id"]].append(posts[row["post_id"]])
    graphs = [story_graph(shared, users, follows) for shared in stories.values()]
    Path(folder, "baseline.pickle").write_bytes(pickle.dumps(graphs))
    print(sum(map(len, graphs)), sum(graph.number_of_edges() for graph in graphs))


if __name__ == "__main__":
    main(sys.argv[1])
