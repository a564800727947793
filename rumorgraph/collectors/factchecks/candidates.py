"""Which links may become stories, and the rows that name them."""

from datetime import UTC, datetime, timedelta
from typing import Any
from zlib import crc32

from rumorgraph.urls import Link, LinkKind
from rumorgraph.urls.hosts import registered_name

APPEARANCE, CITED, UNRESOLVED, CONTROL = "appearance", "cited", "unresolved", "control"

_STORY_KINDS = {
    LinkKind.PAGE: "article",
    LinkKind.POST: "post",
    LinkKind.SHORT: "link",
    LinkKind.SNAPSHOT: "link",
}
_REFUSALS = {
    LinkKind.FACTCHECK: "a fact-check",
    LinkKind.REFERENCE: "an encyclopedia",
    LinkKind.MEDIA: "a file",  # mostly the fact-checker's own screenshot
    LinkKind.HOME: "a home page",
    LinkKind.PROFILE: "a profile",
    LinkKind.LISTING: "a list of pages",
    LinkKind.TOOL: "a share button or login",
    LinkKind.INVALID: "no web address",
}
# A row that only names a story is dated long ago, so that whatever a fetch or a dataset says of
# the story wins. Among such rows the stronger tie to a claim wins, and then a hash of the spelling,
# so the order in which they come does not matter.
_NAMED_AT = {
    discovery: datetime(1970, 1, 1, tzinfo=UTC) + timedelta(days=rank)
    for rank, discovery in enumerate((CONTROL, CITED, APPEARANCE))
}


def refusal(link: Link, role: str, review: Link | None) -> str | None:
    """What a link is, if it is not something that a verdict could be about."""
    if link.kind in _REFUSALS:
        return _REFUSALS[link.kind]
    if review and link.story_id == review.story_id:
        return "a fact-check"
    if link.kind != LinkKind.POST and review and _same_owner(link, review, role):
        return "a page of the fact-checker"
    return None


def _same_owner(link: Link, review: Link, role: str) -> bool:
    one, other = link.host or "", review.host or ""
    if role == CITED:
        return registered_name(one) == registered_name(other)
    # A portal's fact-check desk does check what its other subdomains publish.
    return one == other or one.endswith(f".{other}") or other.endswith(f".{one}")


def role_of(link: Link, role: str) -> str:
    hidden = link.kind in (LinkKind.SHORT, LinkKind.SNAPSHOT)
    return UNRESOLVED if hidden and role == APPEARANCE else role


def story_row(link: Link, discovery: str) -> dict[str, Any]:
    """Names a story. It does not bring back one that was deleted."""
    return {
        "story_id": link.story_id,
        "kind": _STORY_KINDS[link.kind],
        "url": link.url,
        "canonical_url": link.canonical,
        "publisher": registered_name(link.host or ""),
        "post_id": link.story_id if link.kind == LinkKind.POST else None,
        "discovery": discovery,
        "observed_at": _NAMED_AT.get(discovery, _NAMED_AT[CITED])
        + timedelta(0, 0, crc32(link.url.encode())),
        "deleted": None,
    }
