"""`import`."""

from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, counts, given, reasons, workspace


@command(
    "import pheme all-rnr-annotated-threads",
    "import twitter15 rumor_detection_acl2017 Twitter15_label_All.txt",
    name="import",
)
@click.argument("format")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--dataset", metavar="NAME", help="What to call the set in the workspace.")
def import_(format: str, paths: tuple[str, ...], **options: Any) -> Outcome:
    """Read a published dataset. Creates the workspace if there is none.

    FORMAT is pheme, twitter15 or twitter16.
    """
    found = workspace().import_(format, *paths, **given(**options))
    if not found["changed"]:
        return Outcome(found, ["This input has been imported already. Nothing changed."])
    lines = [f"Imported {found['dataset']}: {counts(found['tables'])}."]
    lines += [f"Task {task}: {counts(labels)}." for task, labels in found["labels"].items()]
    lines += reasons("Repaired, flagged or dropped", found["counted"])
    if found["label_conflicts"]:
        lines.append(
            f"{found['label_conflicts']:,} stories in the workspace have conflicting labels: "
            'see `sql "FROM label_conflicts"`.'
        )
    return Outcome(found, lines + found["notes"], "build propagation")
