"""`collect`."""

from typing import Any

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.showing import Result, counts, figures, indented, reasons, things
from rumorgraph.wording import amount


@command(
    "collect claims",
    "collect --estimate",
    "collect --pilot 50",
    "collect",
    "collect posts --live --seconds 3600",
)
@click.argument(
    "what",
    metavar="[claims|stories|posts|follows]",
    type=options.OneOf("claims", "stories", "posts", "follows"),
    required=False,
)
@options.estimate
@click.option(
    "--pilot",
    type=click.IntRange(min=1),
    metavar="N",
    help="Collect N stories, and project the usable graphs and the cost of all.",
)
@click.option("--live", is_flag=True, help="Watch Bluesky for new posts, reposts and deletions.")
@click.option(
    "--seconds", type=float, metavar="N", help="With --live, stop after this long, not at Ctrl-C."
)
def collect(what: str | None, **given: Any) -> Outcome:
    """Fetch claims, stories, posts and follows from the recipe's sources.

    By default it fetches all four, in that order. It can be stopped at any time, and goes on from
    where it was.
    """
    done = workspace().collect(what, **given)
    if given["estimate"]:
        step = ["collect"] if done["stories"] else ["collect", "claims"]
        return Outcome(done, describe_estimate(done), step)
    if given["pilot"]:
        return Outcome(done, describe_collect(done) + describe_estimate(done["pilot"]), ["collect"])
    return Outcome(done, describe_collect(done))


def describe_collect(result: Result) -> list[str]:
    added = {name: count for name, count in result["added"].items() if count > 0}
    lines = [f"Collected {things(added)}." if added else "Collected nothing new."]
    if live := result.get("live"):
        lines.append(f"  Jetstream: {things(live)}")
    for name, service in result["services"].items():
        if service["requests"] or service["outcomes"]:
            spent = f", ${service['spent']:,.2f}" if service["spent"] else ""
            outcomes = f"; outcomes: {counts(service['outcomes'])}" if service["outcomes"] else ""
            lines.append(f"  {name}: {things(service, 'requests')}{spent}{outcomes}")
        lines += indented(reasons(f"{name} skipped", service["skipped"]))
        lines += [f"  {name}: {note}" for note in service["notes"]]
    return lines + [f"Warning: {warning}" for warning in result["warnings"]]


def describe_estimate(estimate: Result) -> list[str]:
    if not estimate["stories"]:
        return ["There are no labelled stories to estimate for yet. Collecting claims is free."]
    if not estimate["platforms"]:
        return ["The recipe names no platform, so there are no posts to estimate for."]
    lines = []
    for name, each in estimate["platforms"].items():
        lines.append(f"{name}: {amount(each['stories'], 'stories')} to go, about {cost(each)}.")
        if each["dollars_without_budget"] > each["dollars"]:
            lines.append(
                f"  All of it would cost ${each['dollars_without_budget']:,.2f}; "
                f"the budget has ${each['budget_left']:,.2f} left."
            )
        if each["basis"] == "assumed":
            lines.append(
                "  These rest on assumed cascade sizes. `rumorgraph collect --pilot 50` "
                "measures them."
            )
        else:
            lines += indented(figures([{"class": c} | row for c, row in each["classes"].items()]))
    return lines


def cost(estimate: Result) -> str:
    minutes = max(round(estimate["hours"] * 60), min(estimate["requests"], 1))
    time = amount(minutes, "minutes") if minutes < 120 else f"{estimate['hours']:,.1f} hours"
    return f"{things(estimate, 'requests')}, {time} and ${estimate['dollars']:,.2f}"
