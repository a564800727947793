"""`collect`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, counts, reasons, table, workspace
from rumorgraph.errors import RumorgraphError


@command("collect", "collect --estimate", "collect --pilot 50", "collect posts --live")
@click.argument(
    "what", type=click.Choice(["claims", "stories", "posts", "follows"]), required=False
)
@click.option("--estimate", is_flag=True, help="Send nothing; give requests, hours and dollars.")
@click.option(
    "--pilot",
    type=click.IntRange(min=1),
    metavar="N",
    help="Collect N stories, and project the usable graphs and the cost of all.",
)
@click.option("--live", is_flag=True, help="Watch Bluesky for new posts, reposts and deletions.")
@click.option("--seconds", type=float, help="With --live, stop after this long, not at Ctrl-C.")
def collect(
    what: str | None, estimate: bool, pilot: int | None, live: bool, seconds: float | None
) -> Outcome:
    """Fetch claims, stories, posts and follows, going on from where the last run stopped."""
    with resumable():
        done = workspace().collect(what, estimate=estimate, pilot=pilot, live=live, seconds=seconds)
    if estimate:
        following = "collect" if done["stories"] else "collect claims"
        return Outcome(done, describe_estimate(done), following)
    lines = describe_collect(done)
    if pilot:
        return Outcome(done, [*lines, *describe_estimate(done["pilot"])], "collect")
    after = {"claims": "collect --estimate", "stories": "collect posts"}
    return Outcome(done, lines, after.get(what or "", "build propagation"))


@contextmanager
def resumable() -> Iterator[None]:
    """Say, at Ctrl-C, that nothing is lost."""
    try:
        yield
    except KeyboardInterrupt:
        raise RumorgraphError(
            "Stopped. All that was collected is kept; run again to go on from there."
        ) from None


def describe_collect(result: Mapping[str, Any]) -> list[str]:
    added = {name: count for name, count in result["added"].items() if count > 0}
    lines = [f"Collected {counts(added)}." if added else "Collected nothing new."]
    if live := result.get("live"):
        lines.append(f"  Jetstream: {counts(live)}")
    for name, service in result["services"].items():
        if service["requests"] or service["outcomes"]:
            spent = f", ${service['spent']:,.2f}" if service["spent"] else ""
            outcomes = counts(service["outcomes"])
            lines.append(f"  {name}: {service['requests']:,} requests{spent}; outcomes: {outcomes}")
        lines += [f"  {line}" for line in reasons(f"{name} skipped", service["skipped"])]
        lines += [f"  {name}: {note}" for note in service["notes"]]
    return lines + [f"Warning: {warning}" for warning in result["warnings"]]


def describe_collection(services: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, service in services.items():
        pending = f"; {service['pending']:,} to do" if service["pending"] else ""
        spent = f"; ${service['spent']:,.2f} spent" if service["spent"] else ""
        lines.append(f"  {name}: {counts(service['outcomes'])}{pending}{spent}")
    return ["Collection:", *lines] if lines else []


def describe_estimate(estimate: Mapping[str, Any]) -> list[str]:
    if not estimate["stories"]:
        return ["There are no labelled stories to estimate for yet. Collecting claims is free."]
    lines = []
    for name, each in estimate["platforms"].items():
        lines.append(
            f"{name}: {each['stories']:,} stories to go, about {each['requests']:,} requests, "
            f"{each['hours']:,.2f} hours and ${each['dollars']:,.2f}."
        )
        if each["dollars_without_budget"] > each["dollars"]:
            lines.append(
                f"  All of it would cost ${each['dollars_without_budget']:,.2f}; "
                f"the budget has ${each['budget_left']:,.2f} left."
            )
        if each["basis"] == "assumed":
            lines.append(
                "  These rest on assumed cascade sizes. `collect --pilot N` measures them."
            )
        else:
            rows = [{"class": label} | figures for label, figures in each["classes"].items()]
            lines += [f"  {line}" for line in table(rows)]
    return lines
