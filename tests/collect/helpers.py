"""Workspaces that point at a sandbox, and comparisons of what they hold."""

import subprocess
import sys

from rumorgraph import Workspace
from rumorgraph.schema import TABLES

QUICK = {
    "collect": {"backoff": 0.01, "timeout": 20},
    "claims": {"stories": {"fetch": False, "wayback": False}},
}
POST = "post_id, user_id, kind, parent_id, via_id, root_id, created_at, text"


def pointed_at(box, folder, extra=None):
    from rumorgraph.sandbox.recipes import merged

    folder.mkdir(exist_ok=True)
    (folder / "rumorgraph.toml").write_text(box.recipe(merged(QUICK, extra or {})))
    return Workspace(folder)


def rows(workspace, query):
    return {tuple(row.values()) for row in workspace.sql(query)}


def expected(table, columns):
    return set(zip(*(table[name].to_pylist() for name in columns.split(", ")), strict=True))


def contents(workspace):
    """Every table, without commit numbers and times of observation."""
    return {
        name: sorted(map(repr, workspace.sql(f"SELECT {columns} FROM {name}")))
        for name, table in TABLES.items()
        for columns in [", ".join(f'"{column}"' for column in table.columns)]
    }


def assert_recovered(workspace, tables):
    """The workspace holds exactly these posts and shares, and the follows among co-sharers."""
    assert rows(workspace, f"SELECT {POST} FROM posts") == expected(tables["posts"], POST)
    shares = expected(tables["shares"], "story_id, post_id")
    assert rows(workspace, "SELECT story_id, post_id FROM shares") == shares
    authors = dict(expected(tables["posts"], "post_id, user_id"))
    stories = {}
    for story, post in shares:
        stories.setdefault(authors[post], set()).add(story)
    assert {user for (user,) in rows(workspace, "SELECT user_id FROM users")} == set(stories)
    follows = expected(tables["follows"], "follower_id, followee_id")
    among = {(a, b) for a, b in follows if stories.get(a, set()) & stories.get(b, set())}
    assert among <= rows(workspace, "SELECT follower_id, followee_id FROM follows") <= follows


def start(workspace, *arguments, **options):
    command = [sys.executable, "-m", "rumorgraph", "-C", str(workspace.path), *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def asked(entry):
    return entry.service, entry.host, entry.path, repr(sorted(entry.query.items()))
