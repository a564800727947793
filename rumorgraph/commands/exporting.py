"""`export` and `identify`."""

from typing import Any

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.showing import Result, reasons, things, wrapped
from rumorgraph.exporters import FORMATS


@command(
    "export propagation",
    "export propagation --format parquet --out dataset",
    "export propagation --format graphml --audience public",
    shards=True,
)
@click.argument("name", shell_complete=options.graph_sets)
@click.option(
    "--format",
    metavar="NAME",
    shell_complete=options.names_in("exporters:FORMATS"),
    help=f"One of: {', '.join(FORMATS.built_in)}. Default: pyg.",
)
@click.option(
    "--out",
    type=options.DIR,
    metavar="DIR",
    help="The folder to write. Default: exports/NAME in the workspace.",
)
@click.option(
    "--audience",
    type=options.OneOf("team", "public"),
    help="public leaves out what a platform forbids passing on. Default: team.",
)
@click.option(
    "--ids",
    type=options.OneOf("pseudonyms", "real"),
    help="How users and posts are named. Default: pseudonyms.",
)
@click.option("--text/--no-text", default=None, help="Include raw text. Default: no.")
def export(name: str, **given: Any) -> Outcome:
    """Write a graph set for PyG, DGL or another toolkit.

    NAME is a graph set that `build` made, or one of the recipe's [exports.NAME]. What is written
    loads without rumorgraph.
    """
    written = workspace().export(name, **options.given(**given))
    return Outcome(written, describe_export(written))


def describe_export(written: Result) -> list[str]:
    ids = "real ids" if written["ids"] == "real" else "pseudonyms"
    return [
        f"{'Exported' if written['changed'] else 'Up to date:'} {written['name']} as "
        f"{written['format']} in {written['out']}: {things(written, 'graphs', 'nodes', 'edges')}.",
        f"Audience {written['audience']}, {ids}, {'with' if written['text'] else 'no'} raw text. "
        "README.md there has the lines that load it.",
        *reasons("Cut down to ids, as their platform asks", written["withheld"]),
        *wrapped(written["notes"]),
    ]


@command("identify p3f0c9a61d2b47e85a0c1")
@click.argument("pseudonyms", metavar="PSEUDONYM...", nargs=-1, required=True)
def identify(pseudonyms: tuple[str, ...]) -> Outcome:
    """Show which story, post or user an export's pseudonym stands for."""
    found = workspace().identify(pseudonyms)
    lines = [f"{name}  {id_ or 'unknown here'}" for name, id_ in found.items()]
    return Outcome(found, lines, ["status"], listing=True)
