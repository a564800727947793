"""Whether a redirect still leads to the story that was asked for."""

import re
from urllib.parse import unquote

from lxml.html import HtmlElement

from rumorgraph.collectors.http import Reply
from rumorgraph.collectors.web.markup import absolute, values
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.urls import Link, LinkKind, read_link
from rumorgraph.urls.hosts import registered_name

_LOGIN = re.compile(r"(?<![a-z-])(?:log-?in|sign-?in|auth|sso|register|subscribe)(?![a-z-])").search
_CONSENT = re.compile(r"(?<![a-z-])(?:consent|guce|cookiewall|gdpr|privacy-gate)(?![a-z-])").search
_PARKING = frozenset({"hugedomains.com", "sedo.com", "dan.com", "afternic.com", "godaddy.com"})
_WORDS = re.compile(r"[^\W\d_]{3,}|\d{5,}")
_CODE = re.compile(r"(?:/\w{1,3})?/(?!\d+$)[\w-]{2,12}", re.ASCII).fullmatch
_ORIGINAL = re.compile(r'<([^<>]*)>;\s*rel="?original').search  # Memento, RFC 7089
_REFRESH = re.compile(r"\s*\d+\s*;\s*url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE).match
_WALLS = ("parked", "cookie_notice", "login_wall")
_SHORTENER_NAME = 10  # characters


def went_astray(asked: Link, final: Link) -> str | None:
    """The outcome, if the page reached is not the page asked for."""
    if final.story_id == asked.story_id:
        return None
    words, kept = _slug(asked), _slug(final)
    is_page = final.kind in (LinkKind.PAGE, LinkKind.FACTCHECK)
    if is_page and len(words) >= 3 and len(words & kept) * 2 >= len(words):
        return None
    address = final.canonical.partition("?")[0].lower()
    if registered_name(final.host or "") in _PARKING:
        return "parked"
    if _CONSENT(address):
        return "cookie_notice"
    if _LOGIN(address) or final.kind == LinkKind.TOOL:
        return "login_wall"
    if final.kind in (LinkKind.HOME, LinkKind.LISTING):
        return "home_redirect"
    if is_page and len(words) < 3 and _same_site(asked, final):
        return None  # an article's number has become its slug
    return "redirected"  # as lapsed domains do, to whatever pays


def looks_shortened(asked: Link, hop: Link) -> bool:
    """Whether a link that redirected is likely from a shortener that is not in our list."""
    name = registered_name(asked.host or "")
    short = len(name) <= _SHORTENER_NAME or ":" in name
    coded = _CODE(asked.canonical.removeprefix(f"https://{asked.host}"))
    moved = hop.story_id != asked.story_id and went_astray(asked, hop) not in _WALLS
    return bool(short and coded and moved) and (hop.kind == LinkKind.PAGE or hop.host != asked.host)


def destination(reply: Reply, snapshot: bool) -> str | None:
    """Where a short link or an archived copy says that it leads."""
    if snapshot and (original := _ORIGINAL(reply.headers.get("link", ""))):
        return original[1]
    if 300 <= reply.status < 400 and "location" in reply.headers:
        location = reply.headers["location"].encode("latin-1", "replace").decode(errors="replace")
        return absolute(reply.url, location)
    if not reply.ok:
        return None
    root = parse_html(reply.body)
    if snapshot:
        named = values(root, "link[rel=bookmark], link[rel=canonical]::attr(href)")
        return next((url for url in named if read_link(url).kind != LinkKind.SNAPSHOT), None)
    return _refresh(root, reply.url)


def _refresh(root: HtmlElement, url: str) -> str | None:
    found = map(_REFRESH, values(root, "meta[http-equiv]::attr(content)"))
    return next((absolute(url, match[1]) for match in found if match), None)


def _slug(link: Link) -> set[str]:
    """The words and long numbers of the wordiest part of the path."""
    path = link.canonical.removeprefix(f"https://{link.host}").partition("?")[0]
    parts = (set(_WORDS.findall(unquote(part).lower())) for part in path.split("/"))
    return max(parts, key=len) - {"html", "htm", "php", "aspx"}


def _same_site(one: Link, other: Link) -> bool:
    return registered_name(one.host or "") == registered_name(other.host or "")
