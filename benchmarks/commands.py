"""Every command at three sizes, through the CLI and the API. `importing` times the imports.

    python -m benchmarks.commands [--sizes 2000 50000 500000] [--only WORD...] [--memory 4GB]

CLI times are whole processes. API times are the call alone, on a copy of the workspace. `growth` is
the CLI's time at the last size over its time at the one before. Commands that collect run against
the sandbox, on a twenty-fifth as many posts. It fails if a step does, or passes a limit below.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Measured, process, rumorgraph
from benchmarks.steps import Step, on_tables
from benchmarks.worlds import make_workspace
from rumorgraph import resources

MOST_GROWTH = 13  # for ten times the posts
COLLECTED_SHARE = 25

_API = """
import json, os, sys, time
from rumorgraph import Workspace
verb, arguments, options = json.loads(sys.argv[2])
method = getattr(Workspace(sys.argv[1], memory=os.environ["RUMORGRAPH_MEMORY"]), verb)
start = time.perf_counter()
method(*arguments, **options)
print(time.perf_counter() - start)
"""


@dataclass
class Run:
    """The figures at one size. Every step is done in `folder`/cli, and again in `folder`/api."""

    posts: int
    folder: Path
    asked: argparse.Namespace
    timed: dict[str, tuple[Measured, float | None]] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)

    def wants(self, title: str) -> bool:
        return not self.asked.only or any(word in title for word in self.asked.only)

    def time(self, step: Step, name: str) -> None:
        cli, api = (self.folder / side / name for side in ("cli", "api"))
        try:
            whole, alone = rumorgraph("-C", cli, *step.command()), None
            if self.posts <= self.asked.api_up_to:
                alone = float(process(sys.executable, "-c", _API, api, step.call()).stdout)
        except subprocess.CalledProcessError:
            self.failed.append(f"`{step.title}` failed at {self.posts:,} posts")
            return
        self.timed[step.title] = whole, alone
        print(f"{self.posts:>9,}  {step.title:<24}{whole}", file=sys.stderr, flush=True)

    def remove(self, pattern: str) -> None:
        for path in self.folder.glob(pattern):
            shutil.rmtree(path)


def time_on_tables(run: Run) -> None:
    folder = make_workspace(run.folder / "cli/tables", run.posts, run.asked.seed, label_posts=True)
    shutil.copytree(folder, run.folder / "api/tables")
    query = "SELECT url, user_id FROM stories, users LIMIT 1"
    (row,) = json.loads(rumorgraph("-C", folder, "sql", query, "--json").stdout)
    steps = list(on_tables(row["url"], row["user_id"]))
    wanted = {title for s in steps if run.wants(s.title) for title in (s.title, *s.needs)}
    for step in steps:
        if step.title == "release":  # `forget` builds every graph set again; one is enough
            for name in {path.name for path in folder.glob("graphs/*")} - {"propagation"}:
                run.remove(f"*/tables/graphs/{name}")
        if step.title in wanted:
            run.time(step, "tables")
            run.remove("*/tables/exports")


def time_collecting(run: Run) -> None:
    if not any(map(run.wants, ("init", "collect", "run", "refresh", "restore"))):
        return
    from rumorgraph.sandbox import Sandbox, World

    posts = max(run.posts // COLLECTED_SHARE, 400)
    stories = posts // 20
    world = World(
        seed=run.asked.seed, stories=stories, posts=posts, weeks=1, weekly=stories // 100 + 1
    )
    with Sandbox(world) as box:
        os.environ.update(box.env)
        recipe = box.recipe({"graphs": {"propagation": {"split": "random"}}})
        run.time(Step("init", "init"), "new")
        for side in ("cli", "api"):
            for name in ("collected", "restored"):
                (run.folder / side / name).mkdir(parents=True)
                (run.folder / side / name / "rumorgraph.toml").write_text(recipe)
        run.time(Step("collect", "collect"), "collected")
        run.time(Step("run, once collected", "run"), "collected")
        ids = run.folder / "ids"
        rumorgraph("-C", run.folder / "cli/collected", "release", "v1", "--shareable", "--out", ids)
        run.time(Step("restore", "restore", [str(ids)]), "restored")
        world.advance(weeks=1)
        run.time(Step("refresh", "refresh"), "collected")


def report(runs: list[Run]) -> list[str]:
    """Print the table, and return what went wrong."""
    faults = [fault for run in runs for fault in run.failed]
    print("| command |", *(f"{run.posts:,} |" for run in runs), "growth | peak MB |")
    print("|---" * (len(runs) + 3) + "|")
    for title, (last, _) in runs[-1].timed.items():
        timed = [run.timed[title] for run in runs if title in run.timed]
        cells = [_cell(*run.timed[title]) if title in run.timed else "failed" for run in runs]
        growth = last.seconds / timed[-2:][0][0].seconds
        peak = max(cli.peak_mb for cli, _ in timed)
        print("|", " | ".join([f"`{title}`", *cells, f"{growth:.1f}x", f"{peak:,.0f}"]), "|")
        if growth > MOST_GROWTH * runs[-1].posts / runs[-2:][0].posts / 10 and len(runs) > 1:
            faults.append(f"`{title}` grew {growth:.1f}x")
        if peak * resources.MB > resources.memory():
            faults.append(f"`{title}` passed the memory setting")
    return faults


def _cell(cli: Measured, api: float | None) -> str:
    return f"{cli.seconds:.1f}" + (f" ({api:.1f})" if api else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_000, 50_000, 500_000])
    parser.add_argument("--only", nargs="+", default=[], help="steps whose name has such a word")
    parser.add_argument("--api-up-to", type=int, default=10**9, help="the most posts for the API")
    parser.add_argument("--memory", default="4GB")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    asked = parser.parse_args()
    os.environ["RUMORGRAPH_MEMORY"] = asked.memory
    resources.configure(asked.memory)
    runs = []
    for size in asked.sizes:
        with TemporaryDirectory() as scratch:
            runs.append(Run(size, Path(scratch), asked))
            time_on_tables(runs[-1])
            time_collecting(runs[-1])
    print(f"Seed {asked.seed}, memory {asked.memory}. Seconds by CLI (by API), by posts.\n")
    sys.exit("\n".join(report(runs)) or None)


if __name__ == "__main__":
    main()
