"""`refresh` and `restore`."""

from pathlib import Path

import click

from rumorgraph.commands.collecting import describe_collect, resumable
from rumorgraph.commands.common import Outcome, command, table, workspace
from rumorgraph.errors import LockedError

INCOMPLETE = 3


class Busy(click.ClickException):
    exit_code = 4


@command("refresh", "refresh --quiet", "refresh --json")
@click.option("--quiet", is_flag=True, help="Print nothing unless something needs attention.")
@click.option(
    "--deletions/--no-deletions",
    default=True,
    help="Check every stored post and user for deletion. Default: yes.",
)
def refresh(quiet: bool, deletions: bool) -> Outcome:
    """Collect what is new, honour deletions, and rebuild what changed.

    Exits with 0 when done, 1 on failure, 3 if some work is left for the next refresh, and 4 if
    another process is writing to the workspace.
    """
    try:
        with resumable():
            done = workspace().refresh(deletions=deletions)
    except LockedError as error:
        raise Busy(str(error)) from None
    deleted = done["deleted"]
    rebuilt = [name for name, built in done["build"].items() if built["changed"]]
    lines = [
        *describe_collect(done["collect"]),
        f"Revisited {done['revisited']:,} stories; {done['labels_changed']:,} labels changed.",
        f"Purged {deleted['posts']:,} posts and {deleted['users']:,} users deleted at the source.",
        *(f"  The export in {each['out']} holds some of them." for each in deleted["exports"]),
        *([f"The purge is unfinished: {deleted['unfinished']}."] if deleted["unfinished"] else []),
        f"Graphs brought up to date: {', '.join(rebuilt) or 'none needed it'}.",
        *(f"Skipped {step}: {why}" for step, why in done["skipped"].items()),
    ]
    calm = done["complete"] and not (done["collect"]["warnings"] or deleted["exports"])
    code = 0 if done["complete"] else INCOMPLETE
    return Outcome(done, [] if quiet and calm else lines, exit_code=code)


@command("restore ../release-v1 --estimate", "restore ../release-v1")
@click.argument("release", type=click.Path(path_type=Path))
@click.option("--estimate", is_flag=True, help="Send nothing; give requests, hours and dollars.")
def restore(release: Path, estimate: bool) -> Outcome:
    """Rebuild a shareable release in this folder, with your own credentials.

    Exits with 3 if failures or the budget left posts unfetched; running it again goes on.
    """
    with resumable():
        done = workspace().restore(release, estimate=estimate)
    if estimate:
        rows = [{"platform": name} | figures for name, figures in done["platforms"].items()]
        return Outcome(done, [f"Restoring {done['version']} takes at most:", *table(rows)])
    lines = [
        *describe_collect(done["collect"])[1:],
        f"Restored {done['version']}. What did not come back, by class:",
        *table([{"class": label} | figures for label, figures in done["loss"].items()]),
    ]
    if keys := ", ".join(done["keys_left_out"]):
        lines.append(f"These keys name a path, server or model, and were not taken: {keys}.")
    if done["left"]:
        lines.append(f"{done['left']:,} of them failed or lacked budget. Run this again for those.")
        return Outcome(done, lines, exit_code=INCOMPLETE)
    return Outcome(done, lines, "status")
