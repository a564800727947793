"""`export` and `identify`."""

from pathlib import Path
from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, counts, given, reasons, workspace
from rumorgraph.exporters import FORMATS


@command("export propagation --format pyg --out dataset", "export propagation --audience public")
@click.argument("name")
@click.option("--format", help=f"One of: {', '.join(FORMATS.built_in)}. Default: pyg.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder to write. Default: exports/NAME in the workspace.",
)
@click.option(
    "--audience",
    type=click.Choice(["team", "public"], case_sensitive=False),
    help="public leaves out what a platform forbids passing on. Default: team.",
)
@click.option(
    "--ids",
    type=click.Choice(["pseudonyms", "real"], case_sensitive=False),
    help="How users and posts are named. Default: pseudonyms.",
)
@click.option("--text/--no-text", default=None, help="Include raw text. Default: no.")
def export(name: str, **options: Any) -> Outcome:
    """Write the graph set NAME for another toolkit."""
    written = workspace().export(name, **given(**options))
    return Outcome(written, describe_export(written))


@command("identify p3f0c9a61d2b47e85a0c1")
@click.argument("pseudonyms", nargs=-1, required=True)
def identify(pseudonyms: tuple[str, ...]) -> Outcome:
    """Show which story, post or user an export's PSEUDONYMS stand for."""
    found = workspace().identify(pseudonyms)
    return Outcome(found, [f"{name}  {id_ or 'unknown here'}" for name, id_ in found.items()])


def describe_export(written: dict[str, Any]) -> list[str]:
    sizes = counts({key: written[key] for key in ("graphs", "nodes", "edges")})
    ids = "real ids" if written["ids"] == "real" else "pseudonyms"
    return [
        f"{'Exported' if written['changed'] else 'Up to date:'} {written['name']} as "
        f"{written['format']} in {written['out']}: {sizes}.",
        f"Audience {written['audience']}, {ids}, {'with' if written['text'] else 'no'} raw text. "
        "README.md there has the lines that load it.",
        *reasons("Cut down to ids, as their platform asks", written["withheld"]),
        *written["notes"],
    ]
