"""Replies of Bluesky, Mastodon and Reddit.

An input is {KIND: item}, which is put between two good items in a reply of that kind, or
{"whole KIND": reply}. The good items must survive, and whatever is read must be storable.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import orjson

from rumorgraph.collectors.base import Job, Task
from rumorgraph.collectors.http import Refused, Reply, Retry
from rumorgraph.collectors.payloads import MALFORMED
from rumorgraph.schema import TABLES
from rumorgraph.store.transaction import conform
from tests.fuzz import Target
from tests.platforms.helpers import collector

URL, TIME = "https://news.example/a", "2024-05-01T10:00:00.000Z"
AT = "at://did:plc:a/app.bsky.feed.post/{}".format
ARGS = {
    "url": URL,
    "canonical": URL,
    "created_at": TIME,
    "since": TIME,
    "until": "2025-01-01T00:00Z",
}


class Kind(NamedTuple):
    item: Callable  # gives a good item, one for each number
    reply: Callable  # wraps a list of items
    cursor: object = None


def profile(n):
    return {"did": f"did:plc:u{n}", "handle": "a.b", "displayName": "A", "createdAt": TIME} | {
        "labels": [{"val": "a"}],
        "followersCount": 1,
        "verification": {"verifiedStatus": "valid"},
    }


def post(n):
    record = {
        "text": "A",
        "createdAt": TIME,
        "langs": ["en"],
        "reply": {"parent": {"uri": AT("p")}, "root": {"uri": AT("r")}},
        "embed": {"external": {"uri": URL}, "record": {"uri": AT("q")}},
        "facets": [{"features": [{"did": "did:plc:b"}, {"tag": "a"}]}],
    }
    return {
        "uri": AT(n),
        "author": profile(n),
        "record": record,
        "indexedAt": TIME,
        "replyCount": 1,
    }


def account(n):
    counts = dict.fromkeys(("followers_count", "following_count", "statuses_count"), 1)
    names = {"id": str(n), "uri": f"https://a.example/users/{n}", "acct": "a", "display_name": "A"}
    return counts | names | {"note": "<p>A</p>", "created_at": TIME, "locked": False, "avatar": ""}


def status(n, **more):
    return dict.fromkeys(("favourites_count", "reblogs_count", "replies_count"), 1) | {
        "id": str(n),
        "uri": f"https://a.example/users/a/statuses/{n}",
        "account": account(n),
        "created_at": TIME,
        "visibility": "public",
        "in_reply_to_id": "1",
        "content": f'<p class="quote-inline">RE</p><p>A<br><a href="{URL}">a</a></p>',
        "spoiler_text": "",
        "tags": [{"name": "a"}],
        "card": {"url": URL},
        "language": "en",
        **more,
    }


def link(n):
    data = {"name": f"t3_{n}", "author": "a", "created_utc": 1.72e9, "score": 1, "title": "A"}
    data |= {"selftext": f"[a]({URL})", "is_self": False, "url": URL, "num_comments": 1}
    return {"kind": "t3", "data": data | {"crosspost_parent": "t3_top", "num_crossposts": 0}}


def comment(n):
    stub = {"kind": "more", "data": {"children": ["a"], "parent_id": f"t1_{n}"}}
    data = {"name": f"t1_{n}", "author": "a", "created_utc": 1.72e9, "score": 1, "body": URL}
    data |= {"parent_id": "t3_top", "link_id": "t3_top", "replies": listing([stub])}
    return {"kind": "t1", "data": data}


def listing(children):
    return {"data": {"children": children, "after": "t3_z"}}


def under(key, **more):
    return lambda items: {key: items, "cursor": "a", **more}


KINDS = {
    "bluesky": {
        "shares": Kind(post, under("posts", hitsTotal=3)),
        "post": Kind(post, under("posts")),
        "profile": Kind(profile, under("profiles")),
        "reposts": Kind(profile, under("repostedBy")),
        "follows": Kind(profile, under("follows")),
        "timeline": Kind(
            lambda n: {"post": post(n), "reason": {"$type": "#reasonRepost", "indexedAt": TIME}},
            under("feed"),
        ),
        "replies": Kind(
            lambda n: {"post": post(n), "replies": []},
            lambda items: {"thread": {"post": post("top"), "replies": items}},
        ),
        "repost_times": Kind(
            lambda n: {"uri": "a", "value": {"subject": {"uri": AT(n)}, "createdAt": TIME}},
            under("records"),
            {"pds": URL, "page": None, "left": [f"bluesky:{AT(n)}" for n in (2, 3, 4, 5)]},
        ),
    },
    "mastodon": {
        "shares": Kind(status, list),
        "terms": Kind(lambda n: status(n, quote={"quoted_status": status(9)}), under("statuses")),
        "timeline": Kind(lambda n: status(n, reblog=status(n + 10)), list),
        "replies": Kind(status, under("descendants", ancestors=[status(1)])),
        "reposts": Kind(account, list),
        "follows": Kind(account, list),
    },
    "reddit": {
        "shares": Kind(link, listing),
        "terms": Kind(link, listing),
        "post": Kind(comment, listing),
        "quotes": Kind(link, lambda items: [listing([]), listing(items)]),
        "replies": Kind(comment, lambda items: [listing([link("top")]), listing(items)]),
    },
}


@cache
def platform(name):
    return collector(
        name, Path(), **({"server": "https://a.example"} if name == "mastodon" else {})
    )


def read(name, kind, body):
    subject = {"bluesky": AT("top"), "mastodon": "top", "reddit": "t3_top"}[name]
    args = ARGS | {"since": 0} if kind == "repost_times" else ARGS
    task = Task(kind, f"{name}:{subject}", args, reported=1)
    job = Job(kind, (task,), cursor=KINDS[name][kind].cursor)
    return platform(name).read(job, Reply(URL, body=json.dumps(body).encode(), meta={"id": "1"}))


def assert_storable(page):
    for table, rows in page.rows.items():
        conform(TABLES[table], rows).to_pylist()
    orjson.dumps([page.cursor, page.reported, [task.args for task in page.tasks]])
    names = [*page.found, *page.ids(), *page.outcomes, *(task.subject for task in page.tasks)]
    assert all(isinstance(name, str) for name in names)


def payloads(name, data):
    try:
        given = dict(json.loads(data))
        Reply(URL, body=json.dumps([[[[[given]]]]]).encode()).json()  # such as NaN, it is no JSON
    except (ValueError, TypeError, RecursionError, Retry):
        return
    for kind, (item, reply, _) in KINDS[name].items():
        if kind in given:
            good = read(name, kind, reply([item(2), item(4)])).found
            page = read(name, kind, reply([item(2), given[kind], item(4)]))
            assert len(good) == 2 and set(good) <= set(page.found)
            assert_storable(page)
        if f"whole {kind}" in given:
            page = None
            with suppress(Refused, Retry, *MALFORMED):
                page = read(name, kind, given[f"whole {kind}"])
            if page:
                assert_storable(page)


def seeds(name):
    for kind, (item, reply, _) in KINDS[name].items():
        yield json.dumps({kind: item(3)}).encode()
        yield json.dumps({f"whole {kind}": reply([item(3)])}).encode()


WORDS = b"""<html> <body> </body> <!-- &#1; &#xD800; <?xml <frameset> http://( [deleted] body post
    replies reblog quote quoted_status_id removed_by_category score_hidden via blocked"""
TARGETS = {
    name: Target(partial(payloads, name), partial(seeds, name), (), tuple(WORDS.split()))
    for name in KINDS
}
