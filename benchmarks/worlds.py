"""Simulated workspaces of any size, with heavy tails."""

import sys
from pathlib import Path

from benchmarks.measure import process
from rumorgraph import Workspace
from rumorgraph.sandbox import World

RECIPE = "[labels]\nalign = false\nbalance = false\n"


def world_of(posts: int, seed: int) -> World:
    """A tenth of the posts are in one story, and one account follows a twentieth of the users."""
    users = max(posts // 5, 400)
    return World(
        seed=seed,
        stories=max(posts // 200, 60),
        posts=posts,
        users=users,
        follows=2 * posts,
        largest=posts // 10,
        most_follows=users // 20,
    )


def make_workspace(folder: Path, posts: int, seed: int) -> Path:
    """In a process of its own, since a child inherits its parent's peak memory."""
    process(sys.executable, "-m", "benchmarks.worlds", folder, posts, seed)
    return folder


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.mkdir(parents=True)
    (path / "rumorgraph.toml").write_text(RECIPE)
    world_of(int(sys.argv[2]), int(sys.argv[3])).fill(Workspace(path).store)
