"""What the rest of a collection will take, projected from the part that is done. No network."""

import sqlite3
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Any

from rumorgraph.collectors.social.planning.cascades import LISTS
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.store import Database
from rumorgraph.store.tasks import tables
from rumorgraph.store.tasks.spend import MILLION, Ledger

LATENCY = 0.3  # seconds a request, assumed where no limit is published
# Until a pilot has measured them: the share of stories that have a cascade, and a cascade's
# requests and items by kind.
ASSUMED_LIVE = 0.3
ASSUMED = {
    "shares": (0, 10), "reposts": (3, 25), "replies": (3, 10), "quotes": (2, 5),
    "profile": (2, 0), "follows": (50, 15_000), "timeline": (50, 5000),
}  # fmt: skip


@dataclass(frozen=True)
class Progress:
    """One wanted story."""

    label: str
    size: int | None  # None until its cascade has been asked for
    whole: int  # its size once it is finished, as far as the platform's counts tell
    count: int | None  # the posts that link to it, where the platform counted them


def progress(
    platform: Platform[Any], db: Database, stories: Mapping[str, str]
) -> dict[str, Progress]:
    """`db` has the platform's `tasks`."""
    asked = {s for (s,) in db.execute("SELECT story FROM tasks WHERE kind != 'count'").fetchall()}
    counts = dict(
        db.execute(
            "SELECT subject, reported FROM tasks WHERE kind = 'count' AND complete"
        ).fetchall()
    )
    most = platform.options.max_posts_per_story
    cascades = {
        story: (size, size if outcome == "ok" else max(size, min(reported, most)))
        for story, size, reported, outcome in db.execute(
            "SELECT subject, collected, reported, outcome FROM fetches"
            " WHERE kind = 'cascade' AND service = ?",
            [platform.name],
        ).fetchall()
        if size or outcome == "ok" or story in asked
    }
    return {
        story: Progress(label, *cascades.get(story, (None, 0)), counts.get(story))
        for story, label in stories.items()
    }


def estimate(
    platform: Platform[Any], journal: sqlite3.Connection, stories: Mapping[str, Progress]
) -> dict[str, Any]:
    done = [story for story in stories.values() if story.size is not None]
    left = [story for story in stories.values() if story.size is None and story.count != 0]
    requests: Counter[str] = Counter()
    costs: Counter[str] = Counter()
    budget = 0.0
    if tables.exist(journal):
        budget = Ledger(journal, platform.name, *platform.budget()).left / MILLION
        requests, costs = _so_far(journal, platform.name)
    else:
        budget = min((cap for cap in platform.budget() if cap is not None), default=0.0)
    measured = any(story.size for story in done)
    if measured:
        growth = _growth(done, left)
        calls = {kind: count * growth for kind, count in requests.items() if kind != "count"}
        if platform.does("follows") and not requests["follows"]:  # about one for each sharer
            sharers = sum(story.size for story in done if story.size and story.size > 1)
            calls["follows"] = sharers * (1 + growth)
        dollars = (costs.total() - costs["count"]) / MILLION * growth
    else:
        calls, dollars = _assumed(platform, left)
    wanted = dollars
    if platform.paid and dollars > budget:
        calls = {kind: count * budget / dollars for kind, count in calls.items()}
        dollars = budget
    return {
        "stories": len(left),
        "requests": ceil(sum(calls.values())),
        "hours": round(seconds(platform, calls) / 3600, 3),
        "dollars": round(dollars, 2),
        "dollars_without_budget": round(wanted, 2),
        "budget_left": round(budget, 2) if platform.paid else None,
        "basis": "measured" if measured else "assumed",
        "classes": _classes(platform, stories, wanted + costs.total() / MILLION),
    }


def _so_far(journal: sqlite3.Connection, service: str) -> tuple[Counter[str], Counter[str]]:
    pages = "SELECT kind, sum(pages) FROM jobs WHERE service = ? AND kind != 'terms' GROUP BY 1"
    spend = """SELECT kind, sum(amount) FROM spend JOIN jobs ON job = jobs.id
               WHERE spend.service = ? AND kind != 'terms' GROUP BY 1"""
    requests, costs = (Counter(dict(journal.execute(q, [service]))) for q in (pages, spend))
    return requests, costs


def _growth(done: list[Progress], left: list[Progress]) -> float:
    """The work that is left, as a multiple of the work done. Counts say more than a story does."""
    counted = [story.count for story in done if story.count is not None]
    mean = sum(counted) / len(counted) if sum(counted) else 0

    def weight(stories: list[Progress]) -> float:
        return sum(mean if s.count is None else s.count for s in stories) if mean else len(stories)

    have, whole = sum(story.size or 0 for story in done), sum(story.whole for story in done)
    return (1 + weight(left) / weight(done)) * (whole / have if have else 1) - 1


def _assumed(platform: Platform[Any], left: list[Progress]) -> tuple[dict[str, float], float]:
    hits = ASSUMED["shares"][1]
    cascades = sum(ASSUMED_LIVE if s.count is None else s.count / hits for s in left)
    calls = {kind: cascades * n for kind, (n, _) in ASSUMED.items() if platform.does(kind)}
    calls["shares"] = len(left)
    if platform.does("count"):
        calls["count"] = sum(story.count is None for story in left)
    dollars = 0.0
    for kind, count in calls.items():
        a_request, an_item = platform.price(kind)
        dollars += count * a_request + cascades * ASSUMED.get(kind, (0, 0))[1] * an_item
    return calls, dollars


def seconds(platform: Platform[Any], calls: Mapping[str, float]) -> float:
    """Lists below posts have limits of their own and are read side by side; the rest in turn."""
    free_rate = platform.context.recipe.collect.concurrency / LATENCY
    times = {
        kind: n / min(platform.rate(kind) or free_rate, free_rate) for kind, n in calls.items()
    }
    lists = max((times.pop(kind, 0.0) for kind in LISTS), default=0.0)
    return max(lists + sum(times.values()), sum(calls.values()) / free_rate)


def _classes(
    platform: Platform[Any], stories: Mapping[str, Progress], dollars: float
) -> dict[str, dict[str, Any]]:
    """For each class: the usable graphs so far, and those and their cost if all were collected."""
    least = platform.context.recipe.collect.usable_posts
    classes: dict[str, dict[str, Any]] = {}
    posts = {}
    for label in sorted({story.label for story in stories.values()}):
        members = [story for story in stories.values() if story.label == label]
        tried = [story for story in members if story.size is not None]
        left = [story for story in members if story.size is None and story.count != 0]
        usable = sum((story.size or 0) >= least for story in tried)
        possible = [story for story in tried if story.count != 0]
        projected = usable + usable * len(left) / len(possible) if possible else None
        posts[label] = sum(s.size or 0 for s in tried) * (1 + _growth(tried, left)) if tried else 0
        classes[label] = {
            "stories": len(members),
            "tried": len(tried),
            "usable": usable,
            "projected": None if projected is None else round(projected),
        }
    for label, figures in classes.items():
        total = sum(posts.values())
        figures["dollars"] = round(dollars * posts[label] / total, 2) if total else None
    return classes
