"""Copies a simulated world to the local Bluesky network."""

from collections import defaultdict
from dataclasses import dataclass

import pyarrow as pa

_ID_COLUMNS = {"post_id", "user_id", "parent_id", "via_id", "root_id", "follower_id", "followee_id"}


@dataclass
class Seeded:
    accounts: dict  # by the world's user id
    records: dict  # by the world's post id
    ids: dict  # the world's ids -> the server's
    tables: dict  # world.tables(), with the server's ids; profiles are left empty there


def seed(devnet, world):
    tables = world.tables()
    accounts = {user: devnet.account() for user in tables["users"]["user_id"].to_pylist()}
    records = {}
    for post in tables["posts"].to_pylist():
        author, parent = accounts[post["user_id"]], records.get(post["parent_id"])
        text, at = post["text"], post["created_at"]
        if post["kind"] == "post":
            made = author.post(text, link=post["urls"][0], at=at)
        elif post["kind"] == "repost":
            made = author.repost(parent, via=records.get(post["via_id"]), at=at)
        else:
            made = getattr(author, post["kind"])(parent, text, at=at)
        records[post["post_id"]] = made
    followed = defaultdict(list)
    for follow in tables["follows"].to_pylist():
        followed[follow["follower_id"]].append(accounts[follow["followee_id"]])
    for user, others in followed.items():
        accounts[user].follow_all(others)
    devnet.settle()
    ids = {key: made.id for key, made in (accounts | records).items()}
    renamed = {name: _renamed(rows, ids) for name, rows in tables.items()}
    return Seeded(accounts, records, ids, renamed)


def _renamed(rows, ids):
    for name in _ID_COLUMNS.intersection(rows.column_names):
        column = pa.array(map(ids.get, rows[name].to_pylist()), pa.string())
        rows = rows.set_column(rows.column_names.index(name), name, column)
    return rows
