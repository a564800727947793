"""Every command that needs no service, at three sizes, through the CLI and the API.

    python -m benchmarks.commands [--sizes 2000 50000 500000] [--only WORD] [--seed N]

CLI times are whole processes. API times are the call alone, in a process that has loaded the
package. `growth` is the CLI's time at the last size over its time at the one before.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Measured, process, rumorgraph
from benchmarks.worlds import make_workspace
from rumorgraph.builders import KINDS
from rumorgraph.exporters import FORMATS

Step = tuple[str, list[str], str]  # a name, the CLI's arguments, the same as a call

_API = """
import sys, time
from rumorgraph import Workspace
workspace = Workspace(sys.argv[1])
start = time.perf_counter()
eval("workspace." + sys.argv[2])
print(time.perf_counter() - start)
"""
# Formats that take another kind of graph than the default propagation graphs.
_EXPORTED = {
    "pyg-temporal": "events", "upfd": "tree", "bigcn": "replies", "fang": "fang",
    "care-gnn": "review", "gbad": "tree", "triples": "tree",
}  # fmt: skip
_VARIANTS = {
    "review": ("review", {"every_post": True}),
    "tree": ("propagation", {"shape": "tree"}),
    "replies": ("propagation", {"shape": "replies"}),
    "events": ("propagation", {"events": True}),
    "fang": ("hetero", {"preset": "fang"}),
}


def steps(story: str, user: str, files: Path) -> Iterator[Step]:
    query = "SELECT kind, count(*) FROM posts GROUP BY ALL"
    yield "label", ["label"], "label()"
    yield "status", ["status"], "status()"
    yield "sql", ["sql", query], f"sql({query!r})"
    yield "explain", ["explain", story], f"explain({story!r})"
    for name, (kind, options) in ({k: (k, {}) for k in KINDS.built_in} | _VARIANTS).items():
        settings = [f"--set={key}={json.dumps(value)}" for key, value in options.items()]
        call = f"build({kind!r}, {name!r}, **{options!r})"
        yield f"build {name}", ["build", kind, "--name", name, *settings], call
    audit = ["validate", "propagation", "--audit-only"]
    yield "validate --audit-only", audit, "validate('propagation', audit_only=True)"
    for name in FORMATS.built_in:
        graphs = _EXPORTED.get(name, "propagation")
        yield (
            f"export {name}",
            ["export", graphs, "--format", name],
            f"export({graphs!r}, {name!r})",
        )
    yield "release", ["release", "v1"], "release('v1')"
    yield "diff", ["diff", "v1"], "diff('v1')"
    yield "forget", ["forget", user], f"forget({user!r})"
    for table in ("users", "follows", "posts"):
        path = str(files / f"{table}.csv")
        yield f"import {table}", ["import", table, path], f"import_({table!r}, {path!r})"


def write_files(folder: Path, files: Path) -> None:
    """The workspace's own rows as a user's CSV files, with other ids."""
    script = """
import sys
from rumorgraph import Workspace
tables = {
    "users": "SELECT 'u' || user_id AS user_id, name, created_at, follower_count FROM users",
    "follows": "SELECT 'u' || follower_id AS follower_id, 'u' || followee_id AS followee_id"
               " FROM follows",
    "posts": "SELECT 'p' || post_id AS post_id, 'u' || user_id AS user_id, created_at, text,"
             " 'p' || parent_id AS parent_id FROM posts",
}
with Workspace(sys.argv[1]).store.reading() as db:
    for name, query in tables.items():
        db.sql(query).write_csv(f"{sys.argv[2]}/{name}.csv")
"""
    process(sys.executable, "-c", script, folder, files)


def measure(posts: int, seed: int, only: list[str], api: bool) -> dict[str, tuple[Measured, float]]:
    results = {}
    with TemporaryDirectory() as scratch:
        folder = make_workspace(Path(scratch, "cli"), posts, seed)
        twin = shutil.copytree(folder, Path(scratch, "api"))
        write_files(folder, Path(scratch))
        query = "SELECT url, user_id FROM stories, users LIMIT 1"
        (row,) = json.loads(rumorgraph("-C", folder, "sql", query, "--json").stdout)
        for name, arguments, call in steps(row["url"], row["user_id"], Path(scratch)):
            if only and not any(word in name for word in only):
                continue
            if name == "forget":  # it builds every graph set again, which is timed above
                for path in Path(scratch).glob("*/graphs/*"):
                    if path.name != "propagation":
                        shutil.rmtree(path)
            try:
                whole = rumorgraph("-C", folder, *arguments)
                alone = process(sys.executable, "-c", _API, twin, call).stdout if api else "nan"
            except subprocess.CalledProcessError:
                print(f"{posts:>9,}  {name}: refused", file=sys.stderr)
                continue
            results[name] = whole, float(alone)
            print(f"{posts:>9,}  {name:<24}{whole}", file=sys.stderr, flush=True)
            for path in Path(scratch).glob("*/exports"):
                shutil.rmtree(path)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_000, 50_000, 500_000])
    parser.add_argument("--only", nargs="+", default=[], help="steps whose name has such a word")
    parser.add_argument("--no-api", action="store_true", help="time the CLI alone")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    asked = parser.parse_args()
    runs = [measure(size, asked.seed, asked.only, not asked.no_api) for size in asked.sizes]
    print(f"Seed {asked.seed}. Seconds by CLI (by API), at each number of posts.\n")
    print("| command |", *(f"{size:,} |" for size in asked.sizes), "growth | peak MB |")
    print("|---" * (len(runs) + 3) + "|")
    for name, (last, _) in runs[-1].items():
        timed = [run[name] for run in runs if name in run]
        cells = [f"{cli.seconds:.1f}" + f" ({api:.1f})" * (api == api) for cli, api in timed]
        growth = f"{last.seconds / timed[-2][0].seconds:.1f}x" if len(timed) > 1 else ""
        print("|", " | ".join([f"`{name}`", *cells, growth, f"{last.peak_mb:,.0f}"]), "|")


if __name__ == "__main__":
    main()
