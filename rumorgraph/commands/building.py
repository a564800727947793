"""`build`."""

from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, counts, given, reasons, settings, workspace


@command("build propagation", "build propagation --name veracity --task veracity")
@click.argument("kind")
@click.option("--name", help="What to call the graph set. Default: its kind.")
@click.option("--task", help="Which reading of the labels to use.")
@click.option("--split", help="How to share stories between training, validation and test.")
@click.option("--dataset", help="Use only this imported set's stories.")
@click.option("--version", help="Build from this released version.")
@click.option("--as-of", metavar="DATE", help="Build from what had been observed by then.")
@click.option("--refit", is_flag=True, help="Fit scalers and vocabularies again.")
@settings
def build(
    kind: str, name: str | None, refit: bool, settings: dict[str, Any], **options: Any
) -> Outcome:
    """Make a set of graphs of one KIND from the workspace."""
    built = workspace().build(kind, name, refit=refit, **settings | given(**options))
    return Outcome(built, describe_build(built), f"validate {built['name']}")


def describe_build(built: dict[str, Any]) -> list[str]:
    sizes = counts({key: built[key] for key in ("graphs", "nodes", "edges")})
    lines = [f"{'Built' if built['changed'] else 'Up to date:'} {built['name']}: {sizes}."]
    if built["task"]:
        lines.append(f"Task {built['task']}, {built['split']} split:")
        lines += [f"  {side:<5}  {counts(labels)}" for side, labels in built["splits"].items()]
    lines += reasons("In no split", {"unlabelled": built["unlabelled"]} | built["left_out"])
    return lines + reasons("Repaired, flagged or left out", built["counted"]) + built["notes"]
