"""Collection against the sandbox, which is a simulation on loopback.

    python -m benchmarks.collect [speed] [limit] [--posts N]

speed: engagements a second at 100 ms of latency, against one client that makes the same calls in
turn. limit: how much of a rate limit is used.
"""

import argparse
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests

from benchmarks.measure import rumorgraph
from rumorgraph import Workspace
from rumorgraph.sandbox import Limit, Sandbox, World

LATENCY = 0.1
REPLAYED = 60  # of the calls; the sequential client's time for all is scaled up from these


@contextmanager
def with_claims(box: Sandbox, recipe: dict[str, Any] | None = None) -> Iterator[Workspace]:
    """A workspace that has the sandbox's claims, and fetches no pages."""
    os.environ.update(box.env)
    with TemporaryDirectory() as folder:
        settings = {"claims": {"stories": {"fetch": False}}} | (recipe or {})
        (Path(folder) / "rumorgraph.toml").write_text(box.recipe(settings))
        workspace = Workspace(folder)
        workspace.collect("claims")
        box.log.clear()
        yield workspace


def speed(options: argparse.Namespace) -> None:
    world = World(stories=options.posts // 20, posts=options.posts)
    with Sandbox(world) as box, with_claims(box) as workspace:
        box.latency = LATENCY
        ours = rumorgraph("-C", workspace.path, "collect", "posts")
        posts = workspace.status()["tables"]["posts"]
        calls = [entry.request for entry in box.log if entry.method == "GET"]
        with requests.Session() as client:
            client.trust_env = False
            start = time.perf_counter()
            for call in random.Random(0).sample(calls, REPLAYED):
                headers = {"Authorization": f"Bearer {call.token}"} if call.token else {}
                url = box.origin(call.service) + call.path
                client.get(url, params=call.query, headers=headers).json()
            sequential = (time.perf_counter() - start) * len(calls) / REPLAYED
    print(f"{posts:,} posts in {len(calls):,} requests at {LATENCY * 1000:.0f} ms")
    print(f"  rumorgraph collect posts {ours}  {posts / ours.seconds:7.1f} posts/s")
    print(f"  the same calls in turn   {sequential:7.2f} s  {posts / sequential:.1f} posts/s")
    print(f"  ratio {sequential / ours.seconds:.1f}x")


def limit(options: argparse.Namespace) -> None:
    allowed = Limit(120, 3)
    recipe = {"platforms": {"bluesky": {"repost_times": False}}}
    world = World(stories=options.posts // 30, posts=options.posts * 2 // 3)
    with Sandbox(world) as box, with_claims(box, recipe) as workspace:
        box.latency, box.limits = LATENCY, {"appview": allowed}
        rumorgraph("-C", workspace.path, "collect", "posts")
    calls = [entry for entry in box.log if entry.service == "appview"]
    # Every request before the last window's, against what those windows allowed.
    windows = (calls[-1].at - calls[0].at) // allowed.seconds
    if not windows:
        raise SystemExit("Too few requests to fill one window of the limit: raise --posts.")
    early = sum(entry.at < calls[0].at + windows * allowed.seconds - 0.5 for entry in calls)
    print(f"{len(calls):,} requests under {allowed.requests} in {allowed.seconds} s")
    print(f"  {early / (windows * allowed.requests):.0%} of the allowed rate")
    print(f"  replies: {dict(Counter(entry.status for entry in calls))}")


def main() -> None:
    parts = {part.__name__: part for part in (speed, limit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "limit"], help=", ".join(parts))
    parser.add_argument("--posts", type=int, default=3000)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()
