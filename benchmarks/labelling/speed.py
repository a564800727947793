"""python -m benchmarks.labelling.speed [CLAIMS]: how labelling by rule grows with the claims."""

import sys
from tempfile import TemporaryDirectory

from benchmarks.measure import rumorgraph
from rumorgraph import Workspace
from rumorgraph.sandbox import World


def label(claims):
    with TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.recipe_path.touch()
        World(stories=claims, posts=2 * claims, false_share=0.9).fill(workspace.store)
        measured = rumorgraph("-C", folder, "label")
    print(f"label, {claims:>9,} simulated claims  {measured}")
    return measured.cpu_seconds


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 80_000
    small, large = label(size // 4), label(size)
    print(f"4 times the claims take {large / small:.1f} times the CPU time")
