"""Addresses that hold another address: archives, caches, translators and redirectors."""

import re
from collections.abc import Callable
from functools import partial

from rumorgraph.urls.parts import parameter, with_scheme

# Takes the path and the query, and gives the address inside, or "".
Unwrapper = Callable[[str, str], str]

ARCHIVE_TODAY = frozenset(f"archive.{end}" for end in ("today", "is", "ph", "vn", "fo", "li", "md"))

_GOOGLE = re.compile(r"(?:(translate|news)\.)?google\.(?:com?\.)?[a-z]{2,3}").fullmatch
_SCHEME = re.compile(r"(https?)(?::|%3A)(?:/|%2F)+", re.IGNORECASE).match


def _after(prefix: str) -> Unwrapper:
    """For wrappers that put the address at the end of their path."""
    starts = re.compile(prefix).match

    def inside(path: str, query: str) -> str:
        match = starts(path)
        if match is None:
            return ""
        inner = path[match.end() :]
        if scheme := _SCHEME(inner):  # archives squeeze "//" into "/"
            if "%" in scheme[0]:
                inner = parameter(f"u={inner}", "u")
                scheme = _SCHEME(inner) or scheme
            inner = f"{scheme[1]}://{inner[scheme.end() :]}"
        else:
            inner = with_scheme(inner)
        return f"{inner}?{query}" if query else inner

    return inside


def _in_query(paths: str, *names: str) -> Unwrapper:
    """For redirectors that put the address in a parameter."""
    is_redirect = re.compile(paths).fullmatch

    def inside(path: str, query: str) -> str:
        if not query or not is_redirect(path):
            return ""
        return next(filter(_SCHEME, (parameter(query, name) for name in names)), "")

    return inside


_amp_viewer = _after(r"/amp/(?:s/)?")
_amp_cache = _after(r"/(?:[cvi]|wp)/(?:s/)?")
_google_redirect = _in_query(r"/(?:news/)?url|/translate(?:_c)?|/website", "url", "q", "u")


def _google(path: str, query: str) -> str:
    return _amp_viewer(path, query) or _google_redirect(path, query)


def _google_cache(path: str, query: str) -> str:
    match = re.match(r"cache:(?:[\w-]{12}:)?([^+ ]+)", parameter(query, "q"))
    return with_scheme(match[1]) if match else ""


def _translated(host: str, path: str, query: str) -> str:
    """Google Translate writes dots as hyphens, and hyphens twice."""
    name = "-".join(piece.replace("-", ".") for piece in host.split("--"))
    return f"https://{name}{path}?{query}"


_wayback = _after(r"/(?:(?:web/)?\d{1,14}(?:[a-z]{2}_)?/|web/(?:\*/)?|save/(?:_embed/)?)")
_archive_today = _after(r"/(?:\d[\d.-]{3,18}|newest|oldest|latest|o/\w+)/|/(?=https?:)")
_meta = _in_query(r"/(?:l\.php|flx/warn/?)?", "u")
_facebook = _in_query(
    r"/(?:l\.php|flx/warn|login|login\.php|plugins/\w+\.php)/?", "u", "next", "href"
)

_BY_HOST: dict[str, Unwrapper] = {
    "web.archive.org": _wayback,
    "wayback.archive.org": _wayback,
    "archive.org": _after(r"/web/\d{1,14}(?:[a-z]{2}_)?/"),
    "wayback.archive-it.org": _after(r"/\w+/\d{1,14}(?:[a-z]{2}_)?/"),
    "arquivo.pt": _after(r"/wayback/\d{1,14}(?:[a-z]{2}_)?/"),
    **dict.fromkeys(ARCHIVE_TODAY, _archive_today),
    "webcache.googleusercontent.com": _google_cache,
    "cdn.ampproject.org": _amp_cache,
    "facebook.com": _facebook,
    "l.facebook.com": _meta,
    "lm.facebook.com": _meta,
    "l.messenger.com": _meta,
    "l.instagram.com": _meta,
    "l.threads.net": _meta,
    "l.threads.com": _meta,
    "youtube.com": _in_query("/redirect", "q"),
    "out.reddit.com": _in_query("/.*", "url"),
    "go.bsky.app": _in_query("/redirect", "u"),
    "linkedin.com": _in_query("/redir/redirect/?|/safety/go/?", "url"),
    "t.umblr.com": _in_query("/redirect", "z"),
    "vk.com": _in_query(r"/away\.php", "to"),
    "away.vk.com": _in_query(r"/away\.php", "to"),
    "duckduckgo.com": _in_query("/l/?", "uddg"),
    "slack-redir.net": _in_query("/link", "url"),
    "href.li": lambda path, query: query if _SCHEME(query) else "",
}


def unwrapper(host: str) -> Unwrapper | None:
    """What finds the address inside this host's URLs, if it wraps any."""
    if host.endswith((".cdn.ampproject.org", ".bing-amp.com")):
        return _amp_cache
    if host.endswith(".safelinks.protection.outlook.com"):
        return _in_query("/?", "url")
    if host.endswith(".translate.goog"):
        return partial(_translated, host.removesuffix(".translate.goog"))
    return _google if _GOOGLE(host) else _BY_HOST.get(host)
