"""What it takes to fetch the posts and profiles that a release names."""

from math import ceil
from typing import Any

from rumorgraph.collectors.social.planning.estimate import seconds
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.schema.ids import REPOST
from rumorgraph.store import Database

_SIZES = """
    SELECT count(*) FILTER (NOT contains(post_id, $2)), count(DISTINCT hash(user_id)),
        count(DISTINCT hash(user_id)) FILTER (contains(post_id, $2))
    FROM released_posts WHERE starts_with(post_id, $1)
"""


def estimate(platforms: list[Platform[Any]], db: Database) -> dict[str, Any]:
    """`db` has the view `released_posts`."""
    each = {platform.name: _on_one(platform, db) for platform in platforms}
    return {
        "requests": sum(one["requests"] for one in each.values()),
        "hours": max((one["hours"] for one in each.values()), default=0.0),
        "dollars": round(sum(one["dollars"] for one in each.values()), 2),
        "platforms": each,
    }


def _on_one(platform: Platform[Any], db: Database) -> dict[str, Any]:
    [(posts, users, reposters)] = db.execute(_SIZES, [platform.prefix, REPOST]).fetchall()
    items = {"post": posts, "profile": 0 if platform.paid else users}
    calls = {
        kind: ceil(count / platform.batch_sizes.get(kind, 1))
        for kind, count in items.items()
        if platform.does(kind)
    } | {"reposters": reposters * platform.requests_per_reposter}
    return {
        "posts": posts,
        "requests": sum(calls.values()),
        "hours": round(seconds(platform, calls) / 3600, 3),
        "dollars": round(posts * platform.price("post")[1], 2),
    }
