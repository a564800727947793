"""Simulated workspaces of any size, with heavy tails."""

import sys
from pathlib import Path

from benchmarks.measure import process
from rumorgraph import Workspace
from rumorgraph.sandbox import World

RECIPE = "[labels]\nalign = false\nbalance = false\n"
# Meaningless labels, for the formats that need one on every post.
_SPAM = """
    SELECT post_id, 'simulated' AS dataset, 'spam' AS task, 'source' AS basis,
        if(hash(post_id) % 7 = 0, 'filtered', 'recommended') AS label
    FROM posts
"""


def world_of(posts: int, seed: int) -> World:
    """A tenth of the posts are in one story, and one account follows a twentieth of the users."""
    users = max(posts // 5, 400)
    return World(
        seed=seed,
        stories=max(posts // 200, 200),
        posts=posts,
        users=users,
        follows=2 * posts,
        largest=posts // 10,
        most_follows=users // 20,
    )


def make_workspace(folder: Path, posts: int, seed: int, label_posts: bool = False) -> Path:
    """In a process of its own, since a child inherits its parent's peak memory."""
    process(sys.executable, "-m", "benchmarks.worlds", folder, posts, seed, *["spam"] * label_posts)
    return folder


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.mkdir(parents=True)
    (path / "rumorgraph.toml").write_text(RECIPE)
    store = Workspace(path).store
    world_of(int(sys.argv[2]), int(sys.argv[3])).fill(store)
    if "spam" in sys.argv[4:]:
        with store.reading() as db, store.transaction("benchmark") as change:
            change.observe("post_labels", db.sql(_SPAM).to_arrow_table())
