"""A workspace of one post and its reposts, each by another user, within a day. Simulated."""

import sys
from pathlib import Path

from benchmarks.measure import process
from rumorgraph import Workspace
from rumorgraph.store.sql import arrow, database


def make_cascade(folder: Path, reposts: int) -> Path:
    """In a process of its own, since a child inherits its parent's peak memory."""
    process(sys.executable, "-m", "benchmarks.one_cascade", folder, reposts)
    return folder


def _queries(reposts: int) -> dict[str, str]:
    rows = f"FROM range({reposts + 1}) AS numbers (n)"
    return {
        "stories": "SELECT 'x:0' AS story_id, 'x:0' AS post_id",
        "shares": f"SELECT 'x:0' AS story_id, 'x:' || n AS post_id {rows}",
        "posts": f"""
            SELECT 'x:' || n AS post_id, 'x:u' || n AS user_id, if(n = 0, 'post', 'repost') AS kind,
                if(n = 0, NULL, 'x:0') AS parent_id,
                to_timestamp(1.7e9 + 80000 * (n / {reposts}) ** 2) AS created_at {rows}
        """,
        "users": f"""
            SELECT 'x:u' || n AS user_id, 1000000 // (1 + hash(n) % 100000) AS follower_count {rows}
        """,
        "follows": f"""
            SELECT DISTINCT 'x:u' || n AS follower_id,
                'x:u' || hash(n, k) % {reposts} AS followee_id {rows}, range(2) AS each (k)
        """,
    }


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.mkdir(parents=True)
    (path / "rumorgraph.toml").touch()
    with Workspace(path).store.transaction("benchmark") as change, database() as db:
        for name, query in _queries(int(sys.argv[2])).items():
            change.observe(name, arrow(db, query))
