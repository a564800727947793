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
        ("build", "propagation"),
        ("export", "propagation", "--format", "pyg-sharded"),
        ("status",),
        ("explain", story["url"]),
        ("sql", "SELECT kind, count(*) FROM posts GROUP BY ALL"),
    ):
        print(f"10M posts, {arguments[0]:<8}", rumorgraph(*here, *arguments), flush=True)
    for name in ("store", "graphs", "exports"):
        print(f"{name}: {_gigabytes(folder / name):.1f} GB")


def networkx(folder: Path, seed: int) -> None:
    make_workspace(folder, 1_000_000, seed)
    ours = rumorgraph("-C", folder, "build", "propagation", "--json")
    theirs = process(sys.executable, "-m", "benchmarks.baseline", folder)
    built = json.loads(ours.stdout)
    print(f"1M posts give {built['nodes']:,} nodes and {built['edges']:,} edges")
    print("rumorgraph", ours, "\nnetworkx  ", theirs)
    print(f"ratio {theirs.seconds / ours.seconds:.1f}x")
    if [built["nodes"], built["edges"]] != [int(count) for count in theirs.stdout.split()]:
        raise SystemExit(f"The baseline's nodes and edges differ: {theirs.stdout}")


def dask(folder: Path, seed: int) -> None:
    from benchmarks.cluster import cluster

    posts = make_workspace(folder / "posts", 2_000_000, seed)
    texts = make_workspace(folder / "texts", 500_000, seed)
    jobs = {
        "build propagation, 2M posts": (posts, "build", "propagation"),
        "its sharded export": (posts, "export", "propagation", "--format", "pyg-sharded"),
        "build knowledge, 2,500 stories": (texts, "build", "knowledge"),
    }
    seconds = {name: [] for name in jobs}
    for workers in (1, 2):
        with cluster(workers, pinned=True) as (address, _):
            for name, job in jobs.items():
                seconds[name].append(rumorgraph("-C", *job, "--scheduler", address).seconds)
        for made in ("graphs", "exports", "cache"):
            for path in folder.glob(f"*/{made}"):
                shutil.rmtree(path)
    for name, (one, two) in seconds.items():
        print(f"{name}: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f}x")


def _gigabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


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
