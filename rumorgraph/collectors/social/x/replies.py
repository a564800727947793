"""What X's replies say: rows, outcomes, the next page and the price."""

from collections import Counter
from datetime import datetime
from typing import Any

from rumorgraph.collectors.base import Job, Page, Task
from rumorgraph.collectors.http import Refused, Reply, Retry
from rumorgraph.collectors.payloads import Json, listed, without_half_characters
from rumorgraph.collectors.social.x import counts, queries, v2, windows
from rumorgraph.collectors.social.x.client import problem, problem_kind
from rumorgraph.collectors.social.x.options import XOptions
from rumorgraph.collectors.social.x.parsed import Parsed
from rumorgraph.errors import ServiceError

_OUTCOMES = {
    "resource-not-found": "deleted",
    "not-authorized-for-resource": "protected",
    "resource-unavailable": "suspended",
}
_OF_USERS = ("profile", "follows", "timeline")
_RECENT_ONLY = "recent search reaches back seven days"


def read(job: Job, reply: Reply, options: XOptions) -> Page:
    if not reply.ok:
        return _refusal(job, reply, options)
    if counts.is_counting(job):
        return counts.read(job, reply, options.count_cost)
    if job.kind == queries.VERSIONS:
        return _versions(job, reply.json(), options)
    page, parsed, content = Page(), Parsed(), without_half_characters(reply.body)
    body: v2.PostPage | v2.UserPage
    if job.kind in ("profile", "follows"):
        body = v2.decode_users(content)
        page.found, price = v2.add_users(parsed, body), options.user_price
    else:
        body = v2.decode_posts(content)
        page.found, price = v2.add_posts(parsed, body), options.post_price
    extra = body.includes
    page.cost = len(page.found) * price + len(extra.users) * options.user_price
    page.cost += len(extra.tweets + extra.posts) * options.post_price
    if job.kind == "follows":
        for followee in page.found:
            page.follow(job.task.subject, followee)
    else:
        for name, rows in parsed.tables().items():
            page.add(name, rows.drop_columns("observed_at").to_pylist())
    _explain(job, body.errors, page)
    if not (page.found or page.outcomes or "result_count" in body.meta):
        raise Retry("a reply from X with neither items nor a reason")
    if job.kind in queries.LOOKUPS:
        _end_missing(job, page, options)
    elif _reached_known(job, page):
        page.cursor = None
    elif token := body.meta.get("next_token"):
        page.cursor = (job.cursor or {}) | {"token": token, "window": reply.meta.get("window")}
        page.token = [page.cursor.get(key) for key in ("token", "window", "until_id")]
        if job.kind in queries.SEARCHES and page.found:
            page.cursor["oldest"] = page.found[-1].removeprefix(queries.PREFIX)
    elif edges := (job.cursor or {}).get("edges"):
        page.cursor = {"start": edges[0], "edges": edges[1:]}
    if job.kind in queries.SEARCHES and not options.archive:
        wanted = windows.since(job)
        if not wanted or wanted < reply.at - windows.RECENT:
            page.cut = _RECENT_ONLY
    return page


def _end_missing(job: Job, page: Page, options: XOptions) -> None:
    unasked = set(queries.numbers(job)[queries.page_size(job, options) :])
    for subject in set(job.subjects) - {*page.found, *page.outcomes}:
        cut = subject.removeprefix(queries.PREFIX) in unasked
        page.end(subject, "over_budget" if cut else "not_found")


def _versions(job: Job, body: Json, options: XOptions) -> Page:
    """The reply shows texts that may not be kept, so only the latest ids are taken from it."""
    posts = listed(body["data"] if "errors" not in body else body.get("data", []))
    page = Page(cost=len(posts) * options.post_price, empty=True)
    for post in posts:
        with page.item():
            history = post.get("edit_history_tweet_ids") or post["edit_history_post_ids"]
            page.tasks.append(Task("post", queries.PREFIX + history[-1]))
            page.found.append(queries.PREFIX + post["id"])
    _end_missing(job, page, options)
    return page


def _reached_known(job: Job, page: Page) -> bool:
    """Whether a list that a refresh reads again, newest first, has come to what is stored."""
    if job.kind not in queries.LISTS or "after" not in job.task.args:
        return False
    after, listed = datetime.fromisoformat(job.task.args["after"]), set(page.found)
    posts = page.rows.get("posts", ())
    return any(row["created_at"] < after for row in posts if row["post_id"] in listed)


def _explain(job: Job, errors: list[dict[str, Any]], page: Page) -> None:
    """Errors inside a 200. Those about something that a listed item only refers to are left."""
    asked = {task.subject: task.args for task in job.tasks}
    resource = "user" if job.kind in _OF_USERS else "tweet"
    for error in errors:
        subject = f"{queries.PREFIX}{error.get('resource_id') or error.get('value')}"
        about = str(error.get("resource_type", resource)).replace("post", "tweet")
        if subject not in asked or subject in page.found or about != resource:
            continue
        outcome = _OUTCOMES.get(problem_kind(error), "failed")
        if "suspended" in str(error.get("detail")):  # also sent with the type of "not found"
            outcome = "suspended"
        page.end(subject, outcome, str(error.get("title", "")))
        # A hidden post of which only the id is stored keeps its place, since it may come back.
        gone = outcome == "deleted" or (outcome != "failed" and "stored" in asked[subject])
        if gone and job.kind == "post":
            page.remove("posts", post_id=subject)
        elif outcome in ("deleted", "suspended") and job.kind == "profile":
            page.remove("users", user_id=subject)


def _refusal(job: Job, reply: Reply, options: XOptions) -> Page:
    error, cursor = problem(reply), job.cursor or {}
    messages = [str(each.get("message", "")) for each in error.get("errors", ())]
    reason = " ".join(messages) or str(error.get("detail") or f"HTTP {reply.status}")
    if reply.status == 400 and (".fields" in reason or "expansions" in reason):
        raise wrong_vocabulary(options, f"X refused the names of the fields: {reason}")
    if reply.status == 400 and cursor.get("token") and job.kind in ("count", *queries.SEARCHES):
        # The token may have expired since the last run: go on below the oldest post instead.
        return Page(cursor=cursor | {"token": None, "until_id": cursor.get("oldest")}, cost=0)
    raise Refused(_OUTCOMES.get(problem_kind(error), "failed"), reason[:300])


def wrong_vocabulary(options: XOptions, cause: str) -> ServiceError:
    other = "posts" if options.vocabulary == "tweets" else "tweets"
    return ServiceError(f'{cause} Set vocabulary = "{other}" under [platforms.x].')


def replies_by_subject(job: Job, page: Page) -> Counter[str]:
    """How many of the listed replies belong to each of a search's tasks."""
    roots = {task.subject for task in job.tasks if queries.is_root(task)}
    listed = set(page.found)
    return Counter(
        row["root_id"] if row["root_id"] in roots else row["parent_id"]
        for row in page.rows.get("posts", ())
        if row["post_id"] in listed
    )
