"""`import`."""

from typing import Any

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.labelling import describe_conflicts
from rumorgraph.commands.showing import counts, reasons, things, wrapped

# The tables that a person would count, and what to call their rows. --json has all.
_SHOWN = {name: name for name in ("claims", "factchecks", "stories", "posts", "users", "follows")}
_SHOWN |= {"given_stances": "stances", "given_edges": "edges", "given_features": "feature rows"}


def _column_map(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> Any:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not COLUMN=HEADER, such as text=Message.")
    return {name.strip(): header for name, header in (p.split("=", 1) for p in pairs)} or None


@command(
    "import pheme PHEME_veracity.tar.bz2",
    "import twarc search.jsonl.gz",
    'import posts posts.xlsx --platform x --map "created_at=Sent on"',
    name="import",
    shards=True,
)
@click.argument("format", shell_complete=options.names_in("collectors.archives:FORMATS"))
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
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
    "--dates", type=options.OneOf("day-first", "month-first"), help="How to read 03/04/2020."
)
@click.option("--encoding", metavar="NAME", help="A table's encoding. Default: UTF-8.")
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read.")
@click.option(
    "--set-aside",
    type=options.FILE,
    metavar="FILE",
    help="Write bad rows here, and import the rest.",
)
@click.option(
    "--max-unpacked-gb",
    type=float,
    metavar="N",
    help="The most that an archive may unpack to. Default: 100 times its size.",
)
def import_(format: str, paths: tuple[str, ...], **given: Any) -> Outcome:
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
    ws = workspace()
    found = ws.import_(format, *paths, **options.given(**given))
    if not found["changed"]:
        return Outcome(found, ["This input has been imported already. Nothing changed."])
    shown = {
        word: found["tables"][name] for name, word in _SHOWN.items() if name in found["tables"]
    }
    lines = [
        f"Imported {', '.join(found['datasets']) or format}: {things(shown or found['tables'])}."
    ]
    lines += [f"Task {task}: {counts(labels)}." for task, labels in found["labels"].items()]
    lines += reasons("Repaired, flagged or dropped", found["counted"])
    lines += describe_conflicts(found) + wrapped(found["notes"])
    brought = found["tables"].keys() & {"factchecks", "stories", "appearances"}
    judged = brought and not found["labels"] and ws.sql("SELECT 1 FROM factchecks LIMIT 1")
    return Outcome(found, lines, ["label"] if judged else ())
