"""Pages that lead on to stories: a fact-check with its links, and a short link or snapshot."""

from rumorgraph.collectors.base import Job, Page
from rumorgraph.collectors.factchecks import candidates
from rumorgraph.collectors.factchecks.candidates import APPEARANCE, UNRESOLVED
from rumorgraph.collectors.factchecks.pages import MAX_SHARING, page_rulings
from rumorgraph.collectors.factchecks.rows import RulingRows
from rumorgraph.collectors.factchecks.ruling import Ruling, claim_id
from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.stories.moves import destination, went_astray
from rumorgraph.collectors.web.about import body_links
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.collectors.web.polite import outcome_of
from rumorgraph.urls import LinkKind, link_kind, read_link

MAX_HOPS = 8


def read_review(job: Job, reply: Reply) -> Page:
    """Adds links to rulings that are stored already. The page's own verdicts are not taken."""
    page, url = Page(), job.task.subject
    if not reply.ok:
        page.end(url, *outcome_of(reply.status))
        return page
    root = parse_html(reply.body, reply.headers.get("content-type", ""))
    found = page_rulings(root, reply.url)
    by_claim = {claim_id(ruling.claim or ""): ruling for ruling in found}
    stored, review, reached = job.task.args["rulings"], read_link(url), read_link(reply.url)
    astray = went_astray(review, reached)
    if astray and not any(claim in by_claim for claim, _ in stored):
        page.end(url, astray, f"it leads to {reply.url}")
        return page
    cited = body_links(root, url) if len(found) <= MAX_SHARING else []
    rows = RulingRows("pages", reply.at)
    # Under other words the page's claim may be another one, so its appearances need reading.
    others = [link for ruling in found[:MAX_SHARING] for link in ruling.appearances]
    for claim, factcheck in stored:
        ruling = by_claim.get(claim) or Ruling(None, None, url, cited=others + cited)
        rows.add_links(claim, factcheck, review, ruling)
    page.rows, page.skipped = rows.rows, rows.skipped
    return page


def read_link_reply(job: Job, reply: Reply) -> Page:
    """Hands the link's place in each fact-check on to the page that it leads to."""
    page, url = Page(), job.task.subject
    target = destination(reply, snapshot=link_kind(reply.url) == LinkKind.SNAPSHOT)
    link = read_link(target or "")
    if target is None:
        page.end(url, *(("no_target", "") if reply.ok else outcome_of(reply.status)))
    elif link.kind in (LinkKind.SHORT, LinkKind.SNAPSHOT) or link.story_id == job.task.story:
        if job.pages + 1 < MAX_HOPS:
            page.cursor = [job.pages, target]
            return page
        page.end(url, "too_many_redirects")
        target = None
    if target:  # so that the page loses its label when a ruling stops naming the link
        page.add("stories", {"story_id": job.task.story, "links": [target]})
    for tie in job.task.args["ties"]:
        place = {name: tie[name] for name in ("claim_id", "factcheck_id", "position", "source")}
        role = APPEARANCE if tie["role"] == UNRESOLVED else tie["role"]
        if tie["role"] == APPEARANCE:  # it was taken for an article
            key = {"claim_id": tie["claim_id"], "story_id": job.task.story}
            page.remove("appearances", role=APPEARANCE, **key)
            page.add("appearances", place | key | {"role": UNRESOLVED, "url": url, "deleted": None})
        if target is None:
            continue
        if what := candidates.refusal(link, role, read_link(tie["review"] or "")):
            page.end(url, "no_story", f"it leads to {what}")
            continue
        page.add("stories", candidates.story_row(link, role))
        moved = {"story_id": link.story_id, "role": role, "url": target, "deleted": None}
        page.add("appearances", place | moved)
    return page
