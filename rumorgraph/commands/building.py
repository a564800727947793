"""`build` and `triples`."""

from typing import Any

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.showing import Result, counts, reasons, things, wrapped


@command(
    "build propagation",
    "build propagation --name early --set hours=6 --set shape=tree",
    "build friendship --split random",
    "build propagation --version v1 --name v1",
    shards=True,
)
@click.argument("kind", shell_complete=options.names_in("builders:KINDS"))
@click.option(
    "--name",
    metavar="NAME",
    shell_complete=options.graph_sets,
    help="What to call the graph set. Default: its kind.",
)
@click.option("--task", metavar="NAME", help="Which labels to use; `status` lists the tasks.")
@options.split
@click.option("--dataset", metavar="NAME", help="Use only this imported set's stories.")
@click.option(
    "--version",
    metavar="NAME",
    shell_complete=options.versions,
    help="Build from this released version.",
)
@click.option("--as-of", metavar="DATE", help="Build from what had been observed by then.")
@click.option("--refit", is_flag=True, help="Fit scalers and vocabularies again.")
@options.settings("graphs", "kind", "name", "version", "as_of", "refit")
def build(kind: str, settings: dict[str, Any], **given: Any) -> Outcome:
    """Make a set of graphs, with labels and a split.

    \b
    KIND is one of:
      propagation  how each story spread from post to post
      friendship   who follows whom among those who shared
      stance       who supports or denies each story
      hetero       stories, claims, publishers, posts and users in one graph
      knowledge    the triples that stories assert
      conceptual   each story's text as a tree of concepts
      similarity   stories linked to those most like them
      words        stories linked to their words
      review       reviews linked by author, product and time
    """
    from rumorgraph.workspace.advice import validation_step

    built = workspace().build(kind, **settings | options.given(**given))
    step = validation_step(built["name"]) if built["task"] else ["export", built["name"]]
    return Outcome(built, describe_build(built), step)


def describe_build(built: Result) -> list[str]:
    sizes = things(built, "graphs", "nodes", "edges")
    lines = [f"{'Built' if built['changed'] else 'Up to date:'} {built['name']}: {sizes}."]
    if built["task"]:
        lines.append(f"Task {built['task']}, {built['split']} split:")
        lines += [f"  {side:<5}  {counts(labels)}" for side, labels in built["splits"].items()]
    lines += reasons("In no split", {"unlabelled": built["unlabelled"]} | built["left_out"])
    lines += reasons("Repaired, flagged or left out", built["counted"])
    return lines + wrapped(built["notes"])


@command("triples", "triples knowledge --json")
@click.argument("name", default="knowledge", shell_complete=options.graph_sets)
def triples(name: str) -> Outcome:
    """List a knowledge graph's triples, with their verdicts and evidence.

    NAME is a graph set that `build knowledge` made. Default: knowledge.
    """
    rows = workspace().triples(name)
    step = ["explain", rows[0]["story_id"]] if rows else ["status"]
    return Outcome(rows, list(map(_triple, rows)) or ["No triples."], step, listing=True)


def _triple(row: Result) -> str:
    line = f"{row['story_id']}: {row['subject']} | {row['predicate']} | {row['object']}"
    line += f" (says {row['quoted']})" if row["quoted"] else ""
    for check in filter(None, map(row.get, ("reference", "training"))):
        line += f"; {check['verdict']}, {check['score']:.2f}"
        line += f", by {check['path']}" if check["path"] else ""
    return line
