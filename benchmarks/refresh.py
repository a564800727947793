"""Refreshes against the sandbox, which is a simulation on loopback.

    python -m benchmarks.refresh [share] [weeks] [--posts N] [--weeks N]

share: a refresh with 1% new data, as a share of a full run. weeks: weekly refreshes of a world that
grows, corrects and deletes, compared at the end with one fresh collection.
"""

import argparse
import json
import os
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from benchmarks.measure import rumorgraph
from rumorgraph import Workspace
from rumorgraph.sandbox import Sandbox, World

RECIPE = {"claims": {"stories": {"fetch": False}}, "graphs": {"propagation": {"split": "random"}}}
COMPARED = {
    "claims": "SELECT claim_id, text, rating FROM claims JOIN factchecks USING (claim_id)",
    "labels": "SELECT story_id, label FROM labels",
    "posts": "SELECT post_id, user_id, kind, created_at, text FROM posts",
    "edges": "SELECT story_id, post_id, posts.parent_id, via_id"
    " FROM shares JOIN posts USING (post_id)",
}


def pointed_at(box: Sandbox, folder: Path) -> Path:
    os.environ.update(box.env)
    folder.mkdir()
    (folder / "rumorgraph.toml").write_text(box.recipe(RECIPE))
    return folder


def share(options: argparse.Namespace, scratch: Path) -> None:
    stories = options.posts // 20
    world = World(stories=stories, posts=options.posts, weeks=1, weekly=max(stories // 100, 1))
    with Sandbox(world) as box:
        folder = pointed_at(box, scratch / "share")
        full = rumorgraph("-C", folder, "run", "--json")
        first = json.loads(full.stdout)["collect"]
        print(f"run on {first['tables']['posts']:,} posts   {full}  {first['requests']:,} requests")
        world.advance(weeks=1)
        for option in ("--no-deletions", "--deletions"):
            copy = copytree(folder, scratch / option)
            refresh = rumorgraph("-C", copy, "refresh", option, "--json")
            done = json.loads(refresh.stdout)
            print(
                f"refresh {option:14} {refresh}  {done['collect']['added']['posts']:,} new posts\n"
                f"  {done['requests'] / first['requests']:.1%} of the requests, "
                f"and {done['deletion_checks']:,} deletion checks; "
                f"{refresh.seconds / full.seconds:.1%} of the time, "
                f"{refresh.cpu_seconds / full.cpu_seconds:.1%} of the CPU"
            )


def weeks(options: argparse.Namespace, scratch: Path) -> None:
    world = World(stories=20, weeks=options.weeks, weekly=2, deletions=0.1, corrections=0.1)
    with Sandbox(world) as box:
        folder = pointed_at(box, scratch / "weekly")
        rumorgraph("-C", folder, "run")
        times = []
        for _ in range(options.weeks):
            world.advance(weeks=1)
            times.append(rumorgraph("-C", folder, "refresh", "--quiet"))
        fresh = pointed_at(box, scratch / "fresh")
        rumorgraph("-C", fresh, "collect")
    early = min(10, len(times))
    print(f"refresh {early}  {times[early - 1]}\nrefresh {len(times)}  {times[-1]}")
    print(f"  ratio {times[-1].cpu_seconds / times[early - 1].cpu_seconds:.2f}x in CPU")
    for name, query in COMPARED.items():
        kept, new = ({tuple(r.values()) for r in Workspace(w).sql(query)} for w in (folder, fresh))
        print(f"  {name}: {len(new):,} fresh, {len(new - kept)} missing, {len(kept - new)} extra")


def main() -> None:
    parts = {part.__name__: part for part in (share, weeks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["share"], help=", ".join(parts))
    parser.add_argument("--posts", type=int, default=10_000)
    parser.add_argument("--weeks", type=int, default=52)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in options.parts:
            parts[name](options, Path(scratch))


if __name__ == "__main__":
    main()
