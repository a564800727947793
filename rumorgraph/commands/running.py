"""`demo`, `init` and `run`."""

from pathlib import Path

import click

from rumorgraph.commands import building, collecting, exporting, labelling, options, validating
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.showing import Result, wrapped

_SIMULATED = "This data is SIMULATED: its scores say nothing about real misinformation."

_path = click.argument("path", metavar="[DIR]", type=options.DIR, required=False)


@command("demo", "demo small-demo --stories 60 --seed 1")
@_path
@click.option(
    "--stories",
    type=click.IntRange(40, 100_000),
    default=200,
    metavar="N",
    help="How many stories to simulate. Default: 200.",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Another number makes another world.",
)
@click.pass_context
def demo(context: click.Context, path: Path | None, stories: int, seed: int) -> Outcome:
    """Run the whole flow on simulated data, with no key or network.

    DIR defaults to the folder that -C names, else to rumorgraph-demo.
    """
    if path or options.folder(context) == Path():
        options.enter(context, path or Path("rumorgraph-demo"))
    done = workspace().demo(stories, seed)
    return Outcome(done, [_SIMULATED, "", *_describe_run(done), "", _SIMULATED], ["status"])


@command("init my-dataset", memory=False)
@_path
@click.pass_context
def init(context: click.Context, path: Path | None) -> Outcome:
    """Start a workspace with a commented recipe.

    The recipe, rumorgraph.toml, asks for recent fact-checks and their spread on Bluesky. To work
    on data that you hold, start with `import` instead.
    """
    options.enter(context, path or Path())
    made = workspace().init()
    lines = [
        f"Wrote {made['recipe']}.",
        "It needs one free credential: make an app password at "
        f"https://bsky.app/settings/app-passwords, and set {' and '.join(made['credentials'])}.",
        "`rumorgraph run` then does it all. To see its size first, start with the claims.",
    ]
    return Outcome(made, [lines[0], *wrapped(lines[1:])], ["collect", "claims"])


@command("run", "-C my-dataset run --json", shards=True)
def run() -> Outcome:
    """Do all that the recipe asks for and is not up to date.

    That is: collect, label, build, validate and export.
    """
    done = workspace().run()
    if lines := _describe_run(done):
        return Outcome(
            done, lines, ["status"], exit_code=int(bool(done["skipped"]) or leaks_refused(done))
        )
    return Outcome(done, ["The recipe names no source, platform or graph set: nothing to do."])


def _describe_run(done: Result) -> list[str]:
    collected = collecting.describe_collect(done["collect"]) if done["collect"] else []
    return describe_outputs(done, collected, labelling.describe_label(done["label"]))


def describe_outputs(done: Result, *first: list[str]) -> list[str]:
    """What was built, validated and exported, in paragraphs that follow the `first` ones."""
    parts = [
        *first,
        *map(building.describe_build, done["build"].values()),
        *map(validating.describe_validate, done["validate"].values()),
        *map(exporting.describe_export, done["export"].values()),
        describe_skipped(done),
    ]
    return [line for part in parts if part for line in ("", *part)][1:]


def leaks_refused(done: Result) -> bool:
    """Whether an audit that the recipe makes strict has found a leak."""
    return any(result["failed"] for result in done["validate"].values())


def describe_skipped(done: Result) -> list[str]:
    return [f"Skipped {step}. {reason}" for step, reason in done["skipped"].items()]
