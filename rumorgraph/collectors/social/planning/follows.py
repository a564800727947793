"""Who follows whom among a story's sharers, by the cheaper of two ways.

One is to read a user's whole follow list. The other, where the platform has it, is to test a user
against a batch of others, which answers for both directions at once.
"""

from collections import defaultdict
from math import ceil
from typing import Any

import orjson

from rumorgraph.collectors.base import Task
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database

_SHARERS = """
    SELECT story_id, label, user_id, following_count FROM (
        SELECT story_id, user_id, min(created_at) AS first FROM cascade
        WHERE user_id NOT IN (
            SELECT subject FROM tasks WHERE kind = 'profile'
            AND outcome IN ('deleted', 'deactivated', 'suspended', 'not_found'))
        GROUP BY story_id, user_id
        QUALIFY row_number() OVER (PARTITION BY story_id ORDER BY first, user_id) <= ?
            AND count(*) OVER (PARTITION BY story_id) > 1)
    JOIN wanted USING (story_id) LEFT JOIN users USING (user_id) ORDER BY rank, first, user_id
"""


def follow_tasks(platform: Platform[Any], db: Database) -> list[Task]:
    if not platform.does("follows"):
        return []
    most = platform.options.max_follows_per_user
    sharers: defaultdict[str, set[str]] = defaultdict(set)
    stories: defaultdict[str, list[str]] = defaultdict(list)
    following, labels = {}, {}
    for story, label, user, count in db.execute(
        _SHARERS, [platform.options.max_follow_users]
    ).fetchall():
        sharers[story].add(user)
        stories[user].append(story)
        following[user], labels[story] = count, label

    listed: set[str] = set()
    tested: defaultdict[str, set[str]] = defaultdict(set)
    for user, among in db.execute(
        "SELECT subject, args -> 'among' FROM tasks"
        " WHERE kind = 'follows' AND subject IN (SELECT user_id FROM cascade)"
    ).fetchall():
        if among is None:
            listed.add(user)
        else:
            tested[user].update(orjson.loads(among))

    def untested(user: str) -> set[str]:
        others = set().union(*(sharers[story] for story in stories[user])) - tested[user] - {user}
        return {other for other in others if user not in tested.get(other, ())}

    def task(user: str, **details: Any) -> Task:
        story = stories[user][0]
        return Task("follows", user, story=story, label=labels[story], **details)

    sizes = {user: len(untested(user)) for user in stories if user not in listed}
    sizes = {user: size for user, size in sizes.items() if size}
    to_list = _cheaper_listed(platform, sizes, following)
    tasks = [task(user, limit=most, reported=following[user]) for user in sizes if user in to_list]
    listed |= to_list
    for user in (user for user in sizes if user not in listed):
        # Of two users who are both tested, one asks about the other.
        among = sorted(other for other in untested(user) if other in listed or other > user)
        if among:
            tasks.append(task(user, args={"among": among}, part=content_id("among", *among)))
    return tasks


def _cheaper_listed(
    platform: Platform[Any], others: dict[str, int], following: dict[str, int | None]
) -> set[str]:
    if not platform.relations:
        return set(others)
    tests = {user: ceil(count / platform.relations) for user, count in others.items()}
    pages = {
        user: max(ceil(count / platform.page_sizes.get("follows", 100)), 1)
        for user in others
        if (count := following[user]) is not None and count <= platform.options.max_follows_per_user
    }
    chosen = {user for user, cost in pages.items() if cost < tests[user]}
    # With no lists at all, each pair is tested from one side only, which halves the tests.
    mixed = sum(pages[user] if user in chosen else tests[user] for user in others)
    tests_only = sum(ceil(count / 2 / platform.relations) for count in others.values())
    return chosen if mixed < tests_only else set()
