"""python -m benchmarks.labelling.speed [--claims 20000] [--posts 50000] [--only WORD]

Times labelling at a size and at ten times that: from nothing, after 1% more rows, and after no
change. All input is generated.

`rule` is `label` with `align = false`. `align` also matches a fifth of the stories with the claims,
with stand-ins for the three networks, whose own time grows with the stories and would take hours.
`stance` reads by cues.
"""

import argparse
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.labelling.worlds import generate
from benchmarks.measure import Measured, process, rumorgraph
from benchmarks.worlds import make_workspace

_ALIGN = """
import sys
import numpy as np
from rumorgraph import Workspace
from rumorgraph.labelers.words import terms
from rumorgraph.text import embedding, pairs
from zlib import crc32

def embedded(model, items):
    rows = np.full((len(items), 384), 0.01, np.float32)
    for row, (text,) in zip(rows, items):
        row[[crc32(term.encode()) % 384 for term in terms(text[:150])]] = 1
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)

embedding._embedded = embedded
pairs._read = lambda model, items: np.ones((len(items), 3 + 3 * 384), np.float32)
Workspace(sys.argv[1], memory="2GB").label()
"""
_STANCE = """
import sys
from rumorgraph import Workspace
from rumorgraph.workspace.stances import update_stances
update_stances(Workspace(sys.argv[1], memory="1GB"))
"""


def python(*arguments: object) -> Measured:
    return process(sys.executable, *arguments)


def three_runs(name: str, run: Callable[[], Measured], change: Callable[[], object]) -> Measured:
    first = run()
    print(f"{name:<26} from nothing   {first}", flush=True)
    change()
    print(f"{name:<26} 1% changed     {run()}")
    print(f"{name:<26} no change      {run()}", flush=True)
    return first


def label(folder: Path, claims: int, job: str) -> Measured:
    def run() -> Measured:
        if job == "align":
            return python("-c", _ALIGN, folder)
        return rumorgraph("-C", folder, "label", "--memory", "1GB")

    generate("add_claims", folder, claims)
    (folder / "rumorgraph.toml").write_text(f"labels.align = {str(job == 'align').lower()}")
    return three_runs(
        f"{job}, {claims:,} claims", run, lambda: generate("add_claims", folder, claims // 100)
    )


def stance(folder: Path, posts: int, job: str) -> Measured:
    make_workspace(folder, posts, seed=0)
    generate("reword_posts", folder, 1)
    return three_runs(
        f"{job}, {posts:,} posts",
        lambda: python("-c", _STANCE, folder),
        lambda: generate("reword_posts", folder, 100),
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--claims", type=int, default=20_000)
    parser.add_argument("--posts", type=int, default=50_000)
    parser.add_argument("--only", nargs="+", default=["rule", "align", "stance"])
    asked = parser.parse_args()
    for job in asked.only:
        measure, size = (stance, asked.posts) if job == "stance" else (label, asked.claims)
        runs = []
        with TemporaryDirectory() as scratch:
            for times in (1, 10):
                runs.append(measure(Path(scratch, "workspace"), size * times, job))
                shutil.rmtree(Path(scratch, "workspace"))
        print(
            f"{job}: ten times the rows, {runs[1].cpu_seconds / runs[0].cpu_seconds:.1f}x the CPU\n"
        )


if __name__ == "__main__":
    main()
