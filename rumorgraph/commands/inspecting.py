"""`status` and `sql`."""

import click

from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.labelling import describe_conflicts, describe_doubts
from rumorgraph.commands.showing import Result, counts, table, things


@command("status", "status --json", memory=False)
def status() -> Outcome:
    """Show what the workspace holds, and how collection went."""
    found = workspace().status()
    held = {name: count for name, count in found["tables"].items() if count}
    lines = [f"Holds {things(held)}." if held else "Holds nothing yet."]
    lines += [f"Labels of {task}: {counts(labels)}." for task, labels in found["labels"].items()]
    lines += describe_conflicts(found) + describe_doubts(found)
    lines += [_service(name, service) for name, service in found["collection"].items()]
    lines += [f"Graph set {name}: {things(sizes)}." for name, sizes in found["graphs"].items()]
    lines += [f"Report on {name}: {path}" for name, path in found["reports"].items()]
    lines += [
        f"Export of {each['name']} as {each['format']}: {out}"
        for out, each in found["exports"].items()
    ]
    lines += [f"Version {name}: {each['at'][:10]}." for name, each in found["versions"].items()]
    lines += [f"Warning: {warning}" for warning in found["warnings"]]
    if found["unfinished_purges"]:
        lines.append("A purge is unfinished, and no graph set can be read until it is done.")
    return Outcome(found, lines)


def _service(name: str, service: Result) -> str:
    pending = f"; {service['pending']:,} to do" if service["pending"] else ""
    spent = f"; ${service['spent']:,.2f} spent" if service["spent"] else ""
    return f"Fetches from {name}: {counts(service['outcomes'])}{pending}{spent}."


@command(
    'sql "SELECT label, count(*) FROM labels GROUP BY label"',
    'sql "SHOW TABLES"',
    'sql "DESCRIBE posts"',
    'sql "FROM posts LIMIT 100" --json',
)
@click.argument("query")
def sql(query: str) -> Outcome:
    """Answer a read-only SQL query over the tables.

    QUERY is in DuckDB's dialect. It works while another command writes.
    """
    rows = workspace().sql(query)
    return Outcome(rows, table(rows) or ["No rows."], ["status"], listing=True)
