"""Posts and profiles by id.

A batch silently leaves out what is missing. Silence is no deletion, so each missing one is then
asked for alone, which makes the server say why.
"""

from dataclasses import replace
from typing import Any

from rumorgraph.collectors.base import Job, Page, Task
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.payloads import listed
from rumorgraph.collectors.social.bluesky.records import PREFIX, add_post, add_user, author, bare
from rumorgraph.collectors.social.bluesky.xrpc import answer, error_name, refusal

# Each kind of task, and whether it is about posts or profiles.
KINDS = {"post": "posts", "check": "posts", "profile": "profiles", "check_users": "profiles"}

_GET_PROFILE = "app.bsky.actor.getProfile"


def alone(task: Task) -> bool:
    """A link names its author by handle, and that takes a request to resolve."""
    if task.kind not in KINDS:
        return False
    by_handle = KINDS[task.kind] == "posts" and not author(task.subject).startswith("did:")
    return by_handle or "missing" in task.args


def query(job: Job) -> tuple[str, dict[str, Any]]:
    names = [bare(subject) for subject in job.subjects]
    match _step(job):
        case "posts":
            return "app.bsky.feed.getPosts", {"uris": names}
        case "profiles":
            return "app.bsky.actor.getProfiles", {"actors": names}
        case "handle":
            return "com.atproto.identity.resolveHandle", {"handle": author(names[0])}
        case "thread":
            return "app.bsky.feed.getPostThread", {"uri": _uri(job), "depth": 0, "parentHeight": 0}
    return _GET_PROFILE, {"actor": names[0] if _about_user(job) else author(_uri(job))}


def parse(job: Job, reply: Reply) -> Page:
    page, subject = Page(), job.task.subject
    match _step(job):
        case "posts" | "profiles" as name:
            add = add_post if name == "posts" else add_user
            for view in listed(answer(reply)[name]):
                with page.item():
                    page.found.append(add(page, view))
            _ask_why(job, page)
        case "handle":
            uri = bare(subject).replace(author(subject), answer(reply)["did"], 1)
            page.cursor = {"step": "thread", "uri": uri}
        case "thread" if error_name(reply) == "NotFound":
            page.cursor = {"step": "author", "uri": _uri(job)}
        case "thread":
            if view := answer(reply)["thread"].get("post"):
                page.aliases[subject] = add_post(page, view)
                page.found.append(subject)
            else:
                page.end(subject, "protected")
        case _:
            _explain(job, reply, page)
    return page


def _step(job: Job) -> str:
    if job.cursor:
        return str(job.cursor["step"])
    if not alone(job.task):
        return KINDS[job.kind]
    if _about_user(job):
        return "author"
    return "thread" if author(job.task.subject).startswith("did:") else "handle"


def _about_user(job: Job) -> bool:
    return KINDS[job.kind] == "profiles"


def _uri(job: Job) -> str:
    return str(job.cursor["uri"]) if job.cursor else bare(job.task.subject)


def _ask_why(job: Job, page: Page) -> None:
    for task in job.tasks:
        if task.subject not in page.found:
            page.end(task.subject, "not_found")
            args = task.args | {"missing": True, "witnessed": bool(page.found)}
            page.tasks.append(replace(task, args=args, part=f"{task.part} missing"))


def _explain(job: Job, reply: Reply, page: Page) -> None:
    """The state of the account says why it, or its post, is missing."""
    subject = job.task.subject
    if reply.ok and _about_user(job):
        page.found.append(add_user(page, reply.json()))
        return
    if reply.ok:
        add_user(Page(), reply.json())  # only the author's profile is evidence
        outcome = "deleted"
    elif (outcome := (refused := refusal(reply)).outcome) == "failed":
        raise refused
    # A server that has lost its index knows no account either, so an unknown account counts as
    # deleted only if others of the same batch were found.
    if outcome == "not_found" and job.task.args.get("witnessed"):
        outcome = "deleted"
    page.end(subject, outcome)
    if outcome in ("deleted", "deactivated", "suspended"):
        if _about_user(job):
            page.remove("users", user_id=subject)
        elif outcome == "deleted" or job.kind == "check":  # a bare id keeps its place
            page.remove("posts", post_id=PREFIX + _uri(job))
