"""Splits a web address as a browser would, with one spelling for each character."""

import re
from urllib.parse import quote, unquote

import ada_url

MAX_LENGTH = 8192

# host (with a port other than the scheme's own), path, query, fragment
Parts = tuple[str, str, str, str]

# Most URLs are in standard form already, and matching this costs a tenth of a call to the parser.
_STANDARD = re.compile(
    r"https?://((?:[a-z0-9-]+\.)+[a-z]+)"
    r"(/[\w.~!$&'()*+,;=:@/%-]*+)?(?:\?([\w.~!$&()*+,;=:@/?%-]*+))?(?:#([\w.~:=,%-]*+))?",
    re.ASCII,
).fullmatch
_PARSED = re.compile(r"(https?)://(?:[^/@]*@)?([^/]+)([^?#]*)(?:\?([^#]*))?(?:#(.*))?").fullmatch
_BARE_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d_]{2,}(?::\d+)?(?:[/?#]|$)").match
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}|[%^|\[\]{}`\\]")
_UNRESERVED = re.compile(r"[\w.~'-]", re.ASCII).match


def split(url: str) -> Parts | None:
    """The parts of an http or https URL, or of one without a scheme. None for anything else."""
    if len(url) > MAX_LENGTH and len(url := url.strip()) > MAX_LENGTH:
        return None
    match = _STANDARD(url)
    if match and "/." not in url and "/%2" not in url and "xn--" not in url:
        return match.groups("")  # type: ignore[return-value]
    try:
        match = _PARSED(ada_url.normalize_url(with_scheme(url.strip())))
    except ValueError:
        return None
    if match is None:
        return None
    _, host, path, query, fragment = match.groups("")
    return host.removesuffix(":443"), path, query, fragment


def with_scheme(url: str) -> str:
    if url.startswith("https://"):
        return url
    if url.startswith("//"):
        return "https:" + url
    return "https://" + url if _BARE_HOST(url) else url


class _Spellings(dict[str, str]):
    def __missing__(self, escape: str) -> str:
        if len(escape) == 1:
            return quote(escape, safe="")
        character = unquote(escape, "latin-1")
        self[escape] = character if _UNRESERVED(character) else escape.upper()
        return self[escape]


_SPELLINGS = _Spellings()


def respell(text: str) -> str:
    """Escapes in capitals, and none for a character that needs none."""
    return _ESCAPE.sub(lambda match: _SPELLINGS[match[0]], text)


def parameter(query: str, name: str) -> str:
    """The first value of a query's parameter, decoded; empty if it has none."""
    _, found, rest = f"&{query}".replace("&amp;", "&").partition(f"&{name}=")
    return unquote(rest.partition("&")[0]) if found else ""
