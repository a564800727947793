"""One spelling, and so one id, for all the addresses of a page."""

import re

from rumorgraph.schema.ids import content_id
from rumorgraph.urls import posts
from rumorgraph.urls.hosts import Host, describe
from rumorgraph.urls.parts import MAX_LENGTH, respell, split
from rumorgraph.urls.tracking import clean_query

MAX_WRAPPERS = 16
_MOST_AMPS = 10  # each costs a pass over the path

_AMP = re.compile(
    r"(?<=[^/])/amp(?:\.html)?$|(?<![./])\.amp(?=\.html$|$)|^/amp(?:html)?(?=/.*[\d-])"
)
# Here "amp" is the subject, not the format.
_ABOUT_AMP = re.compile(
    r"/(?:tags?|topics?|category|wiki|r|u|user|author|search|products?|projects?|packages?|docs"
    r"|browse|dictionary|define|quote|stocks?)/amp$"
).search
_HTML_AMPERSAND = re.compile(r"&(?:amp;)+")
_SESSION = re.compile(r"(?<![./]);jsessionid=[^/]*", re.IGNORECASE)
_ESCAPED_BANG = re.compile("^%21")
_ODD = re.compile(r"[%^|\[\]{}`\\]").search


def canonical_url(url: str) -> str:
    """The same text for every address of one page, and different text for different pages.

    It is a key, not an address to fetch. What is no web address comes back as it is, trimmed.
    """
    return identify(url)[1]


def post_id(url: str) -> str | None:
    """The id of the social post that a URL leads to, such as `x:123`."""
    return identify(url)[0]


def story_id(url: str) -> str:
    """The id of the story at a URL: a post's own id, or else a hash of the canonical URL."""
    post, canonical, _ = identify(url)
    return post or content_id("web", canonical)


def unwrap(url: str) -> str:
    """The address inside archives, caches and redirectors, spelt as it is there."""
    opened = _open(url)
    return opened[0] if opened else url.strip()


def _open(url: str) -> tuple[str, Host, str, str, str] | None:
    """The innermost address, with its host, path, query and route."""
    parts = split(url)
    for _ in range(MAX_WRAPPERS):
        if parts is None:
            break
        name, path, query, fragment = parts
        host = describe(name)
        if fragment:  # any other fragment than a script's route is a place within the page
            fragment = _ESCAPED_BANG.sub("!", fragment)
            fragment = fragment if fragment.startswith(("!", "/")) and fragment.strip("!/") else ""
        inner = host.unwrapper and host.unwrapper(path, query)
        if inner and fragment:
            inner = f"{inner}#{fragment}"
        if not inner or not (parts := split(inner)):
            return url, host, path, query, fragment
        url = inner
    return None


def identify(url: str) -> tuple[str | None, str, str | None]:
    """The post's id, the canonical URL, and the address within any wrappers, if it is one."""
    opened = _open(url)
    if opened is None:
        return None, url.strip(), None
    inner, host, path, query, route = opened
    if host.post_reader:
        if route:  # twitter.com/#!/user/status/1
            route = route.partition("#")[0]
            return *identify(f"https://{host.name}/{route.lstrip('!/')}")[:2], inner
        if post := host.post_reader(path, query):
            return *post, inner
    found = path, query
    if _ODD(path):
        path = respell(path)
    if ";" in path:
        path = _SESSION.sub("", path)
    path = path.rstrip("/")
    if 0 < path.count("amp") < _MOST_AMPS and not host.post_reader and host.name != "github.com":
        path = _without_amp(path)
    if host.name == "x.com":
        path = path.lower()
    if query:
        query = _HTML_AMPERSAND.sub("&", f"&{respell(query)}").replace("'", "%27")
        query = clean_query(query, host.tracking_names)
    if path.startswith(("/@", "/users/")) and (post := posts.mastodon(host.name, path)):
        return *post, inner
    canonical = f"https://{host.name}{path or '/'}"
    if query:
        canonical += f"?{query}"
    if route:
        canonical += f"#{route}"
    if len(canonical) > MAX_LENGTH:
        return None, url.strip(), None
    if (host.post_reader or host.unwrapper) and (path or "/", query) != found and canonical != url:
        # Tidying can uncover a post or a wrapper, as in /status/%31.
        return *identify(canonical)[:2], inner
    return None, canonical, inner


def _without_amp(path: str) -> str:
    while not _ABOUT_AMP(path) and (plain := _AMP.sub("", path).rstrip("/")) != path:
        path = plain
    return path
