"""Whose a link is, and what sort of thing it leads to."""

import re
from enum import StrEnum
from typing import NamedTuple

from rumorgraph.schema.ids import content_id
from rumorgraph.urls.canonical import identify
from rumorgraph.urls.hosts import registered_name
from rumorgraph.urls.parts import with_scheme
from rumorgraph.urls.posts import READERS
from rumorgraph.urls.sites import ARCHIVES, FACT_CHECKERS, SHORTENERS


class LinkKind(StrEnum):
    PAGE = "page"  # may be an article
    POST = "post"
    SHORT = "short"  # only a request tells where it leads
    SNAPSHOT = "snapshot"  # an archived copy whose address does not name the original
    MEDIA = "media"  # an image, a recording or a document
    FACTCHECK = "factcheck"
    REFERENCE = "reference"  # an encyclopedia's entry
    HOME = "home"
    PROFILE = "profile"  # an account, channel or group
    LISTING = "listing"  # a search, tag or section
    TOOL = "tool"  # a share button, a login page
    INVALID = "invalid"


_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|webp|svg|avif|mp[34]|m4[av]|mov|webm|wav|pdf|docx?|xlsx?|pptx?|csv|zip)$"
).search
_HOME = re.compile(
    r"(?:/(?:en|es|fr|de|pt|it|ar|hi|ru|us|uk|[a-z]{2}[-_][a-z]{2}))?"
    r"(?:/(?:index|home|default|homepage)(?:\.\w+)?)?/?"
).fullmatch
_HOME_QUERY = re.compile(r"(?:(?:lang|hl|locale|ref|source|src|from|m)=[^&]*&?)*").fullmatch
_LISTING = re.compile(
    r"(?:/[^/]+){0,3}/(?:(?:tags?|topics?|category|categories|section|hashtag)/[^/]+|search)"
    r"(?:/page/\d+)?|/(?:search|results|explore|playlist)(?:/.*)?|/page/\d+"
    r"|/(?:news|politics|world|health|opinion|blog|latest|videos?|sports?|business)"
).fullmatch
_PROFILE = re.compile(r"/(?:@[^/]+|(?:authors?|profile|users?|channel|people)/[^/]+)").fullmatch
_TOOL = re.compile(
    r"/(?:sharer?|intent|dialog|sharearticle|sharing|submit|send|pin/create|login|signin"
    r"|accounts/login|i/flow)(?:\.php|/(?:sharer?\.php|tweet|post|share|url|feed|button|login"
    r"|share-offsite|compose|follow|user|retweet|like|send))?"
).fullmatch
_TOOL_HOSTS = ("wa.me", "api.whatsapp.com", "accounts.google.com", "consent.youtube.com")
_SHORT_PATH = re.compile(
    r"(?:facebook|instagram)\.com/share/.|reddit\.com/r/\w+/s/.|tiktok\.com/t/."
    r"|news\.google\.com/(?:rss/)?articles/."
).match
_OTHER_NETWORKS = re.compile(
    r"(?:linkedin\.com/(?:in|company)|rumble\.com/c|bitchute\.com/channel)/[^/]+"
    r"|(?:gab|pinterest|patreon)\.com/[^/]+|vk\.com/(?!wall|video|photo)[^/]+"
).fullmatch
_FACTCHECK = re.compile(
    r"[^a-z](?:fact[-_]?check|faktencheck|faktenfinder|reality-check|webqoof"
    r"|fato-ou-fake|estadao-verifica|les-decodeurs|checknews|cek-?fakta|vrai-ou-fa|ap-fact"
    r"|not-real-news)"
).search
_CANONICAL = re.compile(r"https://([^/]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?").match
_ACCOUNT = re.compile(r"[^.]*\.[^/]*/(?:profile/|s/)?@?([^/?]+)/").match
_CHECKERS_ACCOUNTS = FACT_CHECKERS | {name.partition(".")[0] for name in FACT_CHECKERS}


class Link(NamedTuple):
    """All that an address tells, for callers that need more than one part of it."""

    story_id: str
    canonical: str
    host: str | None
    kind: LinkKind
    url: str  # as found, but outside any wrapper and with a scheme


def read_link(url: str, known_kind: LinkKind | None = None) -> Link:
    """`known_kind` saves the work of telling what a page is."""
    post, canonical, inner = identify(url)
    if inner is None:
        return Link(content_id("web", canonical), canonical, None, LinkKind.INVALID, canonical)
    name, path, query, route = _CANONICAL(canonical).groups("")  # type: ignore[union-attr]
    if post:
        kind = LinkKind.FACTCHECK if _by_fact_checker(inner) else LinkKind.POST
    else:
        kind = known_kind or _kind_of_page(name, path, query, route)
    found = with_scheme(inner.strip())
    return Link(post or content_id("web", canonical), canonical, name, kind, found)


def link_kind(url: str) -> LinkKind:
    """What a link leads to, as far as its address tells. Wrappers are looked through."""
    return read_link(url).kind


def host(url: str) -> str | None:
    """The host of the canonical URL: `news.bbc.co.uk`, and never with `www.`."""
    _, canonical, valid = identify(url)
    return canonical.split("/", 3)[2] if valid else None


def site(url: str) -> str | None:
    """The publisher of a link, as its registered domain: `bbc.co.uk` for news.bbc.co.uk/1."""
    name = host(url)
    return registered_name(name) if name else None


def _by_fact_checker(url: str) -> bool:
    account = _ACCOUNT(url.lower())
    if account is None:
        return False
    return account[1] in _CHECKERS_ACCOUNTS or "factcheck" in account[1].replace("_", "")


def _kind_of_page(host: str, path: str, query: str, route: str) -> LinkKind:
    path = path.lower()
    if not route and _HOME(path) and _HOME_QUERY(query):
        return LinkKind.HOME
    if host in SHORTENERS or _SHORT_PATH(host + path):
        return LinkKind.SHORT
    if host in ARCHIVES:
        return LinkKind.SNAPSHOT
    if host in _TOOL_HOSTS or _TOOL(path):
        return LinkKind.TOOL
    if _LISTING(path) or (path == "/" and query.startswith(("s=", "q="))):
        return LinkKind.LISTING
    if host in READERS or _PROFILE(path) or _OTHER_NETWORKS(host + path):
        return LinkKind.PROFILE
    if host.endswith(".wikipedia.org"):
        return LinkKind.REFERENCE
    if (
        _FACTCHECK(f"/{host}{path}")
        or host in FACT_CHECKERS
        or host.partition(".")[2] in FACT_CHECKERS
    ):
        return LinkKind.FACTCHECK
    return LinkKind.MEDIA if _MEDIA(path) else LinkKind.PAGE
