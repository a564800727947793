"""Lists of a site's pages: sitemaps, RSS and Atom feeds, and listing pages."""

import io
import re
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from rumorgraph.collectors.http import Refused
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.collectors.web.markup import (
    MAX_PAGE_BYTES,
    absolute,
    parse_html,
    plain,
    text_of,
    values,
)
from rumorgraph.urls import host, site

MAX_SITEMAP_BYTES = 50 << 20  # the protocol's own limits
MAX_ENTRIES = 50_000

_MOST_ANCHORS = 3_000  # of a listing page
_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html)[\s>]", re.IGNORECASE).search
_BARE_AMPERSAND = re.compile(rb"&(?!#?\w{1,8};)")
_NEXT = re.compile(r"(?:next|older)(?: page| posts| entries)?\W*|[»›→]", re.IGNORECASE).fullmatch
_PAGING = re.compile(r"[?&]page(?:num|d)?=\d|/page/\d").search
_FURNITURE = "ancestor::nav or ancestor::*[self::header or self::footer][not(ancestor::article)]"


class Entry(NamedTuple):
    url: str
    changed_at: datetime | None = None
    published_at: datetime | None = None  # a sitemap's lastmod does not tell this
    title: str | None = None


@dataclass
class Index:
    pages: list[Entry] = field(default_factory=list)
    indexes: list[Entry] = field(default_factory=list)  # the sitemaps of a sitemap index
    following: str | None = None  # a listing's next page
    html: HtmlElement | None = None


def read_index(body: bytes, url: str, content_type: str = "") -> Index:
    """The kind of list is told from its content. What is none has no entries."""
    if body.startswith(b"\x1f\x8b"):
        body = _unzipped(body)
    root = _ROOT(body[:20_000])
    kind = root[1].lower() if root else b"html"
    if kind in (b"urlset", b"sitemapindex"):
        entries = _sitemap(body, url)
        return Index(entries) if kind == b"urlset" else Index(indexes=entries)
    if len(body) > MAX_PAGE_BYTES:
        raise Refused("too_large", f"a feed or listing over {MAX_PAGE_BYTES >> 20} MB")
    if kind == b"html":
        return _listing(parse_html(body, content_type), url)
    return Index(_feed(body, url))


def feed_links(root: HtmlElement, url: str) -> list[str]:
    selector = "link[rel=alternate][type$='rss+xml'], link[rel=alternate][type$='atom+xml']"
    found = values(root, f"{selector}::attr(href)")
    return [absolute(url, link) for link in found if "comments" not in link]


def _unzipped(body: bytes) -> bytes:
    try:
        content = zlib.decompressobj(31).decompress(body, MAX_SITEMAP_BYTES + 1)
    except zlib.error:
        return b""
    if len(content) > MAX_SITEMAP_BYTES:
        raise Refused("too_large", f"a sitemap over {MAX_SITEMAP_BYTES >> 20} MB")
    return content


def _sitemap(body: bytes, url: str) -> list[Entry]:
    source = io.BytesIO(_BARE_AMPERSAND.sub(b"&amp;", body[body.index(b"<") :]))
    tags = "{*}url", "{*}sitemap"
    entries: list[Entry] = []
    with suppress(etree.XMLSyntaxError):  # what came before the fault stands
        for _, element in etree.iterparse(source, tag=tags, recover=True, resolve_entities=False):
            if link := element.findtext("{*}loc", "").strip():
                published = read_date(element.findtext("{*}news/{*}publication_date"))
                changed = read_date(element.findtext("{*}lastmod")) or published
                title = plain(element.findtext("{*}news/{*}title", "")) or None
                link = absolute(url, link.replace("&amp;", "&"))  # the repair reaches into CDATA
                entries.append(Entry(link, changed, published, title))
            element.clear()
            if len(entries) == MAX_ENTRIES:
                break
    return entries


def _feed(body: bytes, url: str) -> list[Entry]:
    import feedparser

    if b"<!ENTITY" in body:
        raise Refused("refused", "a feed that declares entities, which can expand without limit")
    entries = []
    # Given bytes, feedparser would try them as a file name.
    parsed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    for item in map(dict, parsed.entries[:MAX_ENTRIES]):
        published, changed = (
            read_date(datetime(*moment[:6], tzinfo=UTC).isoformat()) if moment else None  # type: ignore[misc]
            for moment in (item.get("published_parsed"), item.get("updated_parsed"))
        )
        if link := item.get("feedburner_origlink") or item.get("link"):
            title = plain(item.get("title", "")) or None
            entries.append(Entry(absolute(url, link), changed or published, published, title))
    # A feed may live on another host than its site, and may link out now and then.
    own = Counter(site(entry.url) for entry in entries).most_common(1)
    return [entry for entry in entries if site(entry.url) == own[0][0]]


def _listing(root: HtmlElement, url: str) -> Index:
    here = host(url)
    anchors = root.xpath(f"(//a[@href])[position() <= {_MOST_ANCHORS}][not({_FURNITURE})]")
    links = dict.fromkeys(absolute(url, a.get("href")).partition("#")[0] for a in anchors)
    pages = [Entry(link) for link in links if link != url and host(link) == here]
    onward = values(root, "link[rel~=next], a[rel~=next], a.next::attr(href)")
    onward += [
        a.get("href", "")
        for a in islice(root.iter("a"), _MOST_ANCHORS)
        if _NEXT(plain(text_of(a))[:30])
    ]
    following = (absolute(url, link) for link in onward if link and not link.startswith("#"))
    return Index(
        [entry for entry in pages if not _PAGING(entry.url)],
        following=next((link for link in following if host(link) == here), None),
        html=root,
    )
