"""`refresh` and `restore`."""

from pathlib import Path

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.collecting import cost, describe_collect
from rumorgraph.commands.running import describe_outputs, describe_skipped, leaks_refused
from rumorgraph.commands.showing import Result, figures, things
from rumorgraph.commands.versioning import describe_purge
from rumorgraph.errors import LockedError
from rumorgraph.wording import amount

INCOMPLETE = 3


class Busy(click.ClickException):
    exit_code = 4


@command("refresh", "refresh --quiet", "refresh --no-deletions --json", shards=True)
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
        done = workspace().refresh(deletions=deletions)
    except LockedError as error:
        raise Busy(str(error)) from None
    if leaks_refused(done):
        return Outcome(done, _describe_refresh(done), ["status"], 1)
    if not done["complete"]:
        return Outcome(done, _describe_refresh(done), ["status"], INCOMPLETE)
    calm = not (done["collect"]["warnings"] or done["deleted"]["exports"])
    return Outcome(done, [] if quiet and calm else _describe_refresh(done))


def _describe_refresh(done: Result) -> list[str]:
    deleted = done["deleted"]
    lines = describe_collect(done["collect"])
    lines.append(
        f"Revisited {amount(done['revisited'], 'stories')}; "
        f"{amount(done['labels_changed'], 'labels')} changed."
    )
    if deleted["posts"] or deleted["users"]:
        lines.append(f"Deleted at the source, and purged: {things(deleted, 'posts')}.")
    lines += describe_purge(deleted)
    for step, verb in (("build", "Built"), ("validate", "Validated"), ("export", "Exported")):
        if names := [name for name, made in done[step].items() if made["changed"]]:
            lines.append(f"{verb}: {', '.join(names)}.")
    for name, result in done["validate"].items():
        if result["leaks"]:
            lines.append(f"The audit of {name} found leaks: {', '.join(result['leaks'])}.")
    return lines + _describe_left(done) + describe_skipped(done)


@command("-C rebuilt restore v1-ids --estimate", "-C rebuilt restore v1-ids")
@click.argument("release", type=options.DIR)
@options.estimate
def restore(release: Path, estimate: bool) -> Outcome:
    """Rebuild someone's release from its ids, with your own credentials.

    RELEASE is the folder that `release --shareable` wrote. The workspace must be new or empty.
    Exits with 3 if failures or the budget left posts unfetched; running it again goes on.
    """
    done = workspace().restore(release, estimate=estimate)
    again = ["restore", str(release)]
    if estimate:
        lines = [f"Restoring {done['version']} takes about {cost(done)}."]
        for name, each in done["platforms"].items():
            lines.append(f"  {name}: {things(each, 'posts')}, besides reposts")
        return Outcome(done, lines, again)
    lines = [
        *describe_collect(done["collect"])[1:],
        f"Restored {done['version']}. What did not come back, by class:",
        *figures([{"class": label} | row for label, row in done["loss"].items()]),
    ]
    if keys := ", ".join(done["keys_left_out"]):
        lines.append(f"These keys name a path, server or model, and were not taken: {keys}.")
    if done["left"]:
        return Outcome(done, lines + _describe_left(done), again, INCOMPLETE)
    return Outcome(done, describe_outputs(done, lines))


def _describe_left(done: Result) -> list[str]:
    left = amount(done["left"], "fetches")
    return [f"{left} failed or lacked budget, and will be tried again."] if done["left"] else []
