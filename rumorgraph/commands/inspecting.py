"""`status` and `sql`."""

import click

from rumorgraph.commands.collecting import describe_collection
from rumorgraph.commands.common import Outcome, command, counts, table, workspace
from rumorgraph.commands.labelling import describe_doubts


@command("status")
def status() -> Outcome:
    """Show what the workspace holds, and how collection went."""
    found = workspace().status()
    lines = [f"Tables: {counts(found['tables'])}."]
    lines += [f"Labels of {task}: {counts(labels)}." for task, labels in found["labels"].items()]
    if found["label_conflicts"]:
        lines.append(
            f"{found['label_conflicts']:,} stories have conflicting labels and are left "
            'unlabelled: see `sql "FROM label_conflicts"`.'
        )
    lines += describe_doubts(found) + describe_collection(found["collection"])
    lines += [f"Graphs {name}: {counts(sizes)}." for name, sizes in found["graphs"].items()]
    lines += [
        f"Exported {each['name']} as {each['format']}: {out}"
        for out, each in found["exports"].items()
    ]
    lines += [f"Version {name}: {each['at'][:10]}." for name, each in found["versions"].items()]
    lines += [f"Warning: {warning}" for warning in found["warnings"]]
    if found["unfinished_purges"]:
        lines.append("A purge is unfinished: run `rumorgraph forget`.")
    return Outcome(found, lines)


@command('sql "SELECT label, count(*) FROM labels GROUP BY label"', 'sql "DESCRIBE posts"')
@click.argument("query")
def sql(query: str) -> Outcome:
    """Answer a read-only SQL query over the tables."""
    rows = workspace().sql(query)
    return Outcome(rows, table(rows) or ["No rows."])
