"""What to ask X for each kind of task: the path, the query and the fields."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from rumorgraph.collectors.base import Job, Task
from rumorgraph.collectors.http import Refused
from rumorgraph.collectors.social.x import counts, windows
from rumorgraph.collectors.social.x.options import XOptions

Params = dict[str, Any]

PREFIX = "x:"
SEARCHES = ("shares", "terms", "replies")
VERSIONS = "versions"  # the kind of task that asks an edited post for the id of its latest version
LOOKUPS = {"post": "/2/tweets", VERSIONS: "/2/tweets", "profile": "/2/users"}
LISTS = {  # kind -> the path, and the smallest and largest page
    "reposts": ("/2/tweets/{}/retweets", 1, 100),
    "quotes": ("/2/tweets/{}/quote_tweets", 10, 100),
    "timeline": ("/2/users/{}/tweets", 5, 100),
    "follows": ("/2/users/{}/following", 1, 1000),
}

_NUMBER = re.compile(r"x:([0-9]{1,19})")
_LONGEST_LINK = 200
_POST_FIELDS = "created_at,conversation_id,entities,public_metrics,lang"
_USER_FIELDS = "created_at,description,location,verified,protected,profile_image_url,public_metrics"


def request(job: Job, options: XOptions, window: windows.Window) -> tuple[str, Params]:
    cursor, scope = job.cursor or {}, "all" if options.archive else "recent"
    if job.kind in LOOKUPS:
        return LOOKUPS[job.kind], {"ids": ",".join(numbers(job)[: job.room])} | _fields(
            job.kind, options
        )
    if job.kind in LISTS:
        params = {"max_results": page_size(job, options), "pagination_token": cursor.get("token")}
        if job.kind == "quotes":
            params["exclude"] = "retweets"  # or it lists the reposts of each quote too
        return LISTS[job.kind][0].format(*numbers(job)), params | _fields(job.kind, options)
    params = {"query": query(job.tasks), "next_token": cursor.get("token")}
    params |= windows.bounds(job, window)
    if counts.is_counting(job):
        granularity = "day" if job.kind == "count" else "hour"
        return f"/2/tweets/counts/{scope}", params | {"granularity": granularity}
    params |= {"max_results": page_size(job, options), "sort_order": "recency"}
    return f"/2/tweets/search/{scope}", params | _fields(job.kind, options)


def numbers(job: Job) -> list[str]:
    """The subjects as X writes them. It would refuse a whole batch for one that is no id."""
    if not (found := [m[1] for subject in job.subjects if (m := _NUMBER.fullmatch(subject))]):
        raise Refused("not_found", "not an id on X")
    return found


def page_size(job: Job, options: XOptions) -> int:
    """The most items that the job's next reply can list."""
    if job.kind in LOOKUPS:
        return job.page_size(len(job.tasks))
    if job.kind in LISTS:
        _, least, most = LISTS[job.kind]
    else:
        least, most = 10, 500 if options.archive else 100
    if len(job.tasks) > 1:
        # Any one of them may fill the page, and must not go far past its own limit.
        expected = sum(task.reported or 0 for task in job.tasks)
        most = min(most, max(min(task.limit or most for task in job.tasks), expected + least))
    elif job.kind in LISTS and "after" in job.task.args:
        new = (job.task.reported or 0) - job.task.args["have"]
        most = min(
            most, max(new + 2, job.collected, least)
        )  # two more: the newest stored, and one before
    elif known := job.task.reported:
        # A request reserves the price of a full page, and one that is lost costs that much.
        most = min(most, max(2 * known - job.collected, job.collected) + least)
    return job.page_size(most, least)


def packable(tasks: Sequence[Task], options: XOptions) -> bool:
    """Searches that are not known to be large can share a query."""
    ends = tasks[0], tasks[-1]
    if any("until_id" in t.args or (t.reported or 0) > min(t.limit or 100, 100) for t in ends):
        return False
    return len(query(tasks)) <= (1024 if options.archive else 512)


def query(tasks: Sequence[Task]) -> str:
    clauses = " OR ".join(dict.fromkeys(clause for task in tasks for clause in _clauses(task)))
    return f"({clauses}) {'is:reply' if tasks[0].kind == 'replies' else '-is:retweet'}"


def is_root(task: Task) -> bool:
    return task.args.get("root_id") in (None, task.subject)


def _clauses(task: Task) -> list[str]:
    if task.kind == "terms":
        return [" ".join('"{}"'.format(re.sub(r'["\\]', "", term)) for term in task.args["terms"])]
    if task.kind == "replies":
        # Searching the conversation from one of its replies would buy all its other branches.
        operator = "conversation_id" if is_root(task) else "in_reply_to_tweet_id"
        return [f"{operator}:{quote(task.subject.removeprefix(PREFIX))}"]
    found, canonical = _link(task.args["url"]), _link(task.args["canonical"])
    links = [canonical] if canonical.lower() in found.lower() else [found, canonical]
    return [f'url:"{link}"' for link in links]


def _link(url: str) -> str:
    """X matches a run of a link's words, so this finds it under any scheme and tracking code."""
    link = quote(url.partition("://")[2].removeprefix("www."), safe="%/:=&?~+!$,;@*[]'#")
    if len(link) > _LONGEST_LINK:
        link = re.sub(r"[\w%]*$", "", link[:_LONGEST_LINK]) or link[:_LONGEST_LINK]
    return link.rstrip("/")


def _fields(kind: str, options: XOptions) -> Params:
    users = {"user.fields": _USER_FIELDS}
    if kind in ("profile", "follows", VERSIONS):
        return users if kind == "profile" else {}
    if options.vocabulary == "posts":
        fields = f"{_POST_FIELDS},note_post"
        return {"post.fields": fields, "expansions": "author_id,referenced_posts", **users}
    fields = f"{_POST_FIELDS},note_tweet,author_id,referenced_tweets"
    authors = {"expansions": "author_id", **users} if options.profiles else {}
    return {"tweet.fields": fields, **authors}
