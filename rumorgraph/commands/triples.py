"""`triples`."""

from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, workspace


@command("triples", "triples facts --json")
@click.argument("name", default="knowledge")
def triples(name: str) -> Outcome:
    """List the triples of the knowledge graph NAME, with their verdicts and evidence."""
    rows = workspace().triples(name)
    return Outcome(rows, list(map(_line, rows)) or ["No triples."])


def _line(row: dict[str, Any]) -> str:
    line = f"{row['story_id']}: {row['subject']} | {row['predicate']} | {row['object']}"
    line += f" (says {row['quoted']})" if row["quoted"] else ""
    for check in filter(None, map(row.get, ("reference", "training"))):
        line += f"; {check['verdict']}, {check['score']:.2f}"
        line += f", by {check['path']}" if check["path"] else ""
    return line
