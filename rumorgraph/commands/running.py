"""`init`, `run` and `demo`."""

import shlex
from pathlib import Path
from typing import Any

import click

from rumorgraph.commands import building, collecting, exporting, labelling, validating
from rumorgraph.commands.common import Outcome, command, workspace

_SIMULATED = "This data is SIMULATED: its scores say nothing about real misinformation."


@command("init", "init my-dataset")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
def init(folder: Path | None) -> Outcome:
    """Start a workspace with a commented recipe."""
    made = workspace(folder).init()
    lines = [
        f"Wrote {made['recipe']}.",
        "It needs one free credential: make an app password at "
        f"https://bsky.app/settings/app-passwords, and set {' and '.join(made['credentials'])}.",
    ]
    return Outcome(made, lines, _inside(Path(made["recipe"]).parent, "run") if folder else "run")


@command("run", "-C my-dataset run --json")
def run() -> Outcome:
    """Do what the recipe asks for and is not yet done."""
    done = workspace().run()
    return Outcome(done, describe_run(done), "status", exit_code=1 if done["skipped"] else 0)


@command("demo", "demo /tmp/demo")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
def demo(folder: Path | None) -> Outcome:
    """Run the whole flow on simulated data, with no key or network.

    DIR defaults to the folder that -C names, else to rumorgraph-demo.
    """
    named = folder or workspace().path != Path.cwd()
    made = workspace(folder if named else Path("rumorgraph-demo"))
    done = made.demo()
    lines = [_SIMULATED, "", *describe_run(done), "", _SIMULATED]
    return Outcome(done, lines, _inside(made.path, "status"))


def describe_run(done: dict[str, Any]) -> list[str]:
    parts = [
        *([collecting.describe_collect(done["collect"])] if done["collect"] else []),
        labelling.describe_label(done["label"]),
        *map(building.describe_build, done["build"].values()),
        *map(validating.describe_validate, done["validate"].values()),
        *map(exporting.describe_export, done["export"].values()),
        *([f"Skipped {step}. {reason}"] for step, reason in done["skipped"].items()),
    ]
    return [line for part in parts for line in ("", *part)][1:]


def _inside(folder: Path, arguments: str) -> str:
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return f"-C {shlex.quote(str(shown))} {arguments}"
