"""`release`, `diff` and `forget`."""

from typing import Any

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.showing import Result, figures, table, things, wrapped
from rumorgraph.wording import amount

_SHOWN = 20  # label changes; --json gives more


@command("release v1", "release v2 --freeze-test", "release v1 --shareable --out v1-ids")
@click.argument("version", shell_complete=options.versions)
@click.option("--freeze-test", is_flag=True, help="Keep today's test stories out of training.")
@click.option("--shareable", is_flag=True, help="Also write the ids and labels for `restore`.")
@click.option(
    "--out",
    type=options.DIR,
    metavar="DIR",
    help="The folder that --shareable writes. Default: releases/VERSION in the workspace.",
)
def release(version: str, **given: Any) -> Outcome:
    """Name the workspace as it is now, so that it can be cited and rebuilt.

    No data is copied. `build --version` reads a version at any later time.
    """
    made = workspace().release(version, **given)
    sums = made["checksums"]
    sizes = {n: sums[n]["rows"] for n in ("claims", "stories", "posts", "users") if n in sums}
    lines = [f"{'Released' if made['changed'] else 'Already released'} {version}: {things(sizes)}."]
    if made["redactions"]:
        lines.append(f"It has had {amount(len(made['redactions']), 'redactions')} since.")
    if shared := made["shareable"]:
        lines += [f"Wrote {shared['out']}.", *wrapped(shared["notes"])]
    return Outcome(made, lines)


@command("diff v1 v2", "diff v1")
@click.argument("old", shell_complete=options.versions)
@click.argument("new", default="now", shell_complete=options.versions)
def diff(old: str, new: str) -> Outcome:
    """Show what changed between two versions.

    NEW defaults to the workspace as it is now.
    """
    found = workspace().diff(old, new)
    sizes = [{"table": name} | row for name, row in found["tables"].items() if any(row.values())]
    lines = figures(sizes)
    if found["redacted_rows"]:
        rows = amount(found["redacted_rows"], "rows")
        lines.append(f"Forgotten since {old}, and so in neither: {rows}.")
    changes = [
        {"story": row["story_id"]} | {key: row[key] for key in ("from", "to", "why")}
        for row in found["label_changes"][:_SHOWN]
    ]
    more = f" The first {_SHOWN}:" if found["labels_changed"] > _SHOWN else ""
    lines += ["", f"{amount(found['labels_changed'], 'labels')} changed.{more}", *table(changes)]
    titles = {
        "classes": "Classes:",
        "drift": "Stories' means, and the shift in standard deviations:",
    }
    for key, title in titles.items():
        lines += ["", title, *figures(found[key])] if found[key] else []
    return Outcome(found, lines, ["explain", changes[0]["story"]] if changes else ["status"])


@command("forget x:783214 bluesky:@name.bsky.social", "forget --file requests.txt", "forget")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--file", type=options.FILE, metavar="FILE", help="A list with one ID on each line.")
@click.option(
    "--patience",
    type=click.FloatRange(0, 86_400),
    metavar="SECONDS",
    help="How long to wait for another process that is reading. Default: 10.",
)
def forget(ids: tuple[str, ...], **given: Any) -> Outcome:
    """Delete users and posts everywhere, and never store them again.

    Each ID is a user's or a post's id, a link to a post, or a handle with its platform. With none,
    this purges what sources have deleted and finishes an interrupted purge.
    """
    done = workspace().forget(*ids, **options.given(**given))
    if done["posts"] or done["users"]:
        lines = [f"Forgot {things(done, 'users')} and {things(done, 'posts')}."]
    else:
        lines = ["Found no post or profile to forget."]
    if done["unknown"]:
        lines.append(
            f"Not in the workspace, and now kept out: {', '.join(done['unknown'][:_SHOWN])}."
        )
    return Outcome(done, lines + describe_purge(done), exit_code=1 if done["unfinished"] else 0)


def describe_purge(done: Result) -> list[str]:
    lines = []
    if done["rebuilt"]:
        lines.append(f"Rebuilt without them: {', '.join(done['rebuilt'])}.")
    if done["removed"]:
        lines.append(f"Removed, to be made again: {', '.join(done['removed'])}.")
    if done["exports"]:
        lines.append("These exports held them. Replace every copy, and tell those who have one:")
        latest = {each["out"]: each for each in done["exports"]}.values()
        lines += [f"  {e['out']} ({e['format']}, last on {e['written_at'][:10]})" for e in latest]
    if done["versions"]:
        lines.append(
            f"These versions held them: {', '.join(done['versions'])}. If you have shared one, "
            "write it again with `rumorgraph release VERSION --shareable`."
        )
    if done["unfinished"]:
        lines.append(
            f"The content is hidden, but the purge is unfinished: {done['unfinished']}. "
            "Close that reader, and run `rumorgraph forget`."
        )
    return lines
