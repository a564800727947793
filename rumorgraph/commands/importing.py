"""`import`."""

from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, counts, given, reasons, workspace


def _column_map(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> Any:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not COLUMN=HEADER")
    return {name.strip(): header for name, header in (p.split("=", 1) for p in pairs)} or None


@command(
    "import pheme PHEME_veracity.tar.bz2",
    "import twitter15 rumor_detection_acl2017 Twitter15_label_All.txt",
    "import twarc search.jsonl.gz",
    'import posts posts.xlsx --platform x --map "created_at=Sent on"',
    name="import",
)
@click.argument("format")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--dataset", metavar="NAME", help="What to call the set in the workspace.")
@click.option("--platform", metavar="NAME", help="The prefix for a table's post and user ids.")
@click.option(
    "--map",
    metavar="COLUMN=HEADER",
    multiple=True,
    callback=_column_map,
    help="Which of the file's headers holds a column. Repeatable.",
)
@click.option(
    "--dates", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/2020."
)
@click.option("--encoding", metavar="NAME", help="A table's encoding. Default: UTF-8.")
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read.")
@click.option("--set-aside", metavar="FILE", help="Write bad rows here, and import the rest.")
@click.option("--max-unpacked-gb", type=float, help="The most that an archive may unpack to.")
def import_(format: str, paths: tuple[str, ...], **options: Any) -> Outcome:
    """Read a published dataset or your own files.

    A PATH is a file, a folder or an archive. Creates the workspace if there is none.

    \b
    FORMAT is one of:
      your tables  claims, stories, posts, users, follows
      fact-checks  claimreview, community-notes
      dumps        twarc
      spread       pheme, twitter15, twitter16, rumoureval, weibo-ced, fakenewsnet,
                   fakenewsnet-hpn, upfd, fang, fakehealth, coaid
      texts        liar, isot, fa-kes, horne, fnc1, emergent
      reviews      yelp, op-spam
    """
    found = workspace().import_(format, *paths, **given(**options))
    if not found["changed"]:
        return Outcome(found, ["This input has been imported already. Nothing changed."])
    tables = found["tables"]
    lines = [f"Imported {', '.join(found['datasets']) or format}: {counts(tables)}."]
    lines += [f"Task {task}: {counts(labels)}." for task, labels in found["labels"].items()]
    lines += reasons("Repaired, flagged or dropped", found["counted"])
    if found["label_conflicts"]:
        lines.append(
            "Stories in the workspace with conflicting labels, which are all kept: "
            f'{found["label_conflicts"]:,}. See `sql "FROM label_conflicts"`.'
        )
    following = "build propagation" if "shares" in tables else "status"
    return Outcome(found, lines + found["notes"], "label" if "factchecks" in tables else following)
