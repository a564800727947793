"""Ten million simulated posts, networkx at one million, and one Dask worker against two.

python -m benchmarks.scale [large] [networkx] [dask] [--seed N]
"""

import argparse
import json
import random
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import process, rumorgraph
from benchmarks.worlds import make_workspace


def large(folder: Path, seed: int) -> None:
    here = ("-C", make_workspace(folder, 10_000_000, seed))
    (story,) = json.loads(rumorgraph(*here, "sql", "FROM stories LIMIT 1", "--json").stdout)
    for arguments in (
        ("build", "propagation", "--set", "shape=tree"),  # flagged is quadratic in authors
        ("export", "propagation", "--format", "pyg-sharded"),
        ("status",),
        ("explain", story["url"]),
        ("sql", "SELECT kind, count(*) FROM posts GROUP BY ALL"),
    ):
        print(f"10M posts, {arguments[0]:<8}", rumorgraph(*here, *arguments), flush=True)


def networkx(folder: Path, seed: int) -> None:
    ours = rumorgraph(
        "-C", make_workspace(folder, 1_000_000, seed), "build", "propagation", "--json"
    )
    theirs = process(sys.executable, "-m", "benchmarks.baseline", folder)
    built = json.loads(ours.stdout)
    print("1M posts, rumorgraph", ours, built["nodes"], built["edges"])
    print("1M posts, networkx  ", theirs, theirs.stdout.strip())
    print(f"ratio {theirs.seconds / ours.seconds:.1f}x")


def dask(folder: Path, seed: int) -> None:
    from benchmarks.cluster import cluster

    build = ("-C", make_workspace(folder, 2_000_000, seed), "build", "propagation", "--scheduler")
    for name, options in (("default features", ()), ("with style", ("--set", "add=['style']"))):
        seconds = []
        for workers in (1, 2):
            with cluster(workers, pinned=True) as (address, _):
                seconds.append(rumorgraph(*build, address, *options).seconds)
            shutil.rmtree(folder / "graphs")
        one, two = seconds
        print(f"2M posts, {name}: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f}x")


if __name__ == "__main__":
    parts = {"large": large, "networkx": networkx, "dask": dask}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    asked = parser.parse_args()
    print("seed", asked.seed)
    for part in asked.parts or parts:
        with TemporaryDirectory() as scratch:
            parts[part](Path(scratch, "workspace"), asked.seed)
