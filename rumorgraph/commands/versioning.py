"""`release`, `diff` and `forget`."""

from pathlib import Path
from typing import Any, TextIO

import click

from rumorgraph.commands.common import Outcome, command, counts, table, workspace


@command("release v1", "release v2 --freeze-test", "release v1 --shareable --out v1-ids")
@click.argument("version")
@click.option("--freeze-test", is_flag=True, help="Keep today's test stories out of training.")
@click.option("--shareable", is_flag=True, help="Also write the ids and labels for `restore`.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where --shareable writes. Default: releases/VERSION in the workspace.",
)
def release(version: str, **options: Any) -> Outcome:
    """Name the workspace as it is now, so that it can be cited and rebuilt."""
    made = workspace().release(version, **options)
    sizes = {name: each["rows"] for name, each in made["checksums"].items()}
    shown = {name: sizes.get(name, 0) for name in ("claims", "stories", "posts", "users")}
    lines = [
        f"{'Released' if made['changed'] else 'Already released:'} {version}: {counts(shown)}."
    ]
    if made["redactions"]:
        lines.append(f"It has been redacted {len(made['redactions'])} times since.")
    if shared := made["shareable"]:
        lines += [f"Wrote {shared['out']}.", *shared["notes"]]
    return Outcome(made, lines, f"build propagation --version {version} --name {version}")


@command("diff v1 v2", "diff v1")
@click.argument("a")
@click.argument("b", default="now")
def diff(a: str, b: str) -> Outcome:
    """Show what changed from version A to version B, or to now."""
    found = workspace().diff(a, b)
    lines = table([{"table": name} | row for name, row in found["tables"].items()])
    if found["redacted_rows"]:
        lines.append(f"Forgotten since {a}, and so in neither: {found['redacted_rows']:,} rows.")
    lines += ["", f"Labels changed: {found['labels_changed']:,}."]
    keys = ("story_id", "from", "to", "why")
    lines += table([{key: row[key] for key in keys} for row in found["label_changes"][:20]])
    for rows in (found["classes"], found["drift"]):
        lines += ["", *table([{key: _rounded(row[key]) for key in row} for row in rows])]
    return Outcome(found, lines)


@command("forget x:783214 bluesky:@name.bsky.social", "forget --from requests.txt", "forget")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--from",
    "listed",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help="A file with one on each line.",
)
def forget(ids: tuple[str, ...], listed: TextIO | None) -> Outcome:
    """Delete users and posts everywhere, and never store them again.

    Each ID is a user's or a post's id, a link to a post, or a handle with its platform. With none,
    this purges what sources have deleted and finishes an interrupted purge.
    """
    done = workspace().forget(*ids, *(listed.read().split() if listed else ()))
    return Outcome(done, describe_forget(done), exit_code=1 if done["unfinished"] else 0)


def describe_forget(done: dict[str, Any]) -> list[str]:
    lines = [f"Forgot {done['posts']:,} posts, by {done['users']:,} users."]
    if done["rebuilt"]:
        lines.append(f"Rebuilt without them: {', '.join(done['rebuilt'])}.")
    if done["removed"]:
        lines.append(f"Removed, to be made again: {', '.join(done['removed'])}.")
    if done["exports"]:
        lines.append("These exports held them. Replace every copy, and tell those who have one:")
        lines += [f"  {e['out']} ({e['format']}, {e['written_at'][:10]})" for e in done["exports"]]
    if done["unfinished"]:
        lines.append(
            f"The content is hidden, but the purge is unfinished: {done['unfinished']}. "
            "Close it and run `rumorgraph forget` again."
        )
    return lines


def _rounded(value: Any) -> Any:
    return round(value, 3) if isinstance(value, float) else value
