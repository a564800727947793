"""One name for a host's desktop, mobile and AMP forms, and the site that it belongs to."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from rumorgraph.urls import posts, tracking, wrappers

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_FORM = re.compile(r"(www\d?|m|mobile|amp)\.(.+\..+)").fullmatch
_MOBILE_WIKI = re.compile(r"\.m(?=\.wik\w+\.org$)")
_LOCAL_FACEBOOK = re.compile(r"[a-z]{2}-[a-z]{2}\.facebook\.com").fullmatch
_ADDRESS = re.compile(r"[\d.]+|.*[:\]].*").fullmatch


class Host(NamedTuple):
    name: str
    unwrapper: wrappers.Unwrapper | None
    post_reader: posts.Reader | None
    tracking_names: frozenset[str]


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=False)  # encoding its rules is most of its start


def _registered(name: str, accept_unknown: bool = True) -> str | None:
    labels = name.split(".")
    found = _suffixes().privatesuffix(".".join(map(_decoded, labels)), accept_unknown)
    return ".".join(labels[-found.count(".") - 1 :]) if found else None


def _decoded(label: str) -> str:
    if label.startswith("xn--") and len(label) < 64:
        with suppress(UnicodeError):
            return label[4:].encode().decode("punycode")
    return label


@lru_cache(maxsize=1 << 16)
def describe(host: str) -> Host:
    name = host.rstrip(".") or host
    # m.blogspot.com would be somebody's blog, not a form of blogspot.com.
    while len(name) < 254 and (form := _FORM(name)) and (form[1] == "www" or _registered(form[2])):
        name = form[2]
    name = "facebook.com" if _LOCAL_FACEBOOK(name) else _MOBILE_WIKI.sub("", name)
    name = posts.MAIN_HOST.get(name, name)
    return Host(
        "archive.today" if name in wrappers.ARCHIVE_TODAY else name,
        wrappers.unwrapper(name),
        posts.READERS.get(name),
        tracking.local_names(name),
    )


@lru_cache(maxsize=1 << 16)
def registered_name(host: str) -> str:
    """The domain that someone registered. An IP address or a host with a port stands for itself."""
    return host if _ADDRESS(host) else _registered(host) or host


def is_public(host: str) -> bool:
    """Whether a host is under a real top-level domain, unlike localhost or a.example."""
    name = host.partition(":")[0]
    return not _ADDRESS(name) and bool(_registered(name, accept_unknown=False))
