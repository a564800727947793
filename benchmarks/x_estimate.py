"""How close `collect --estimate` comes to the bill of the sandbox's X, after a pilot."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from rumorgraph import Workspace
from rumorgraph.sandbox import Sandbox, World


def estimate_and_bill(seed: int, pilot: int) -> tuple[float, float]:
    world = World(seed=seed, platforms=("x",), users=20_000, follows=0)
    with Sandbox(world) as box, TemporaryDirectory() as folder:
        os.environ.update(box.env)
        recipe = box.recipe({"claims": {"stories": {"fetch": False}}})
        (Path(folder) / "rumorgraph.toml").write_text(recipe)
        workspace, x = Workspace(folder), box.services["x"]
        workspace.collect(pilot=pilot)
        estimate, before = workspace.collect(estimate=True)["dollars"], x.billed
        workspace.collect("posts")
        return estimate, x.billed - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=5)
    parser.add_argument("--pilot", type=int, default=40)
    options = parser.parse_args()
    errors = []
    for seed in range(options.worlds):
        estimate, bill = estimate_and_bill(seed, options.pilot)
        errors.append(estimate / bill - 1)
        print(
            f"world {seed}: estimate ${estimate:.2f}, bill ${bill:.2f}, {errors[-1]:+.0%}",
            flush=True,
        )
    print(f"within 20%: {sum(abs(error) <= 0.2 for error in errors)} of {len(errors)}")


if __name__ == "__main__":
    main()
