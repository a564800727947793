"""Lists of a site's pages: sitemaps, RSS and Atom feeds, and listing pages."""

import calendar
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from rumorgraph.collectors.http import Refused
from rumorgraph.collectors.payloads import TooLarge
from rumorgraph.collectors.web.dates import read_date, read_epoch
from rumorgraph.collectors.web.markup import MAX_PAGE_BYTES, absolute, plain, text_of, values
from rumorgraph.collectors.web.parsing import parse_html
from rumorgraph.urls import host, site

MAX_SITEMAP_BYTES = 50 << 20  # the protocol's own limits
MAX_ENTRIES = 50_000
MAX_ENTRY_BYTES = 1 << 20
MAX_FEED_TAGS = 300_000

_MOST_ANCHORS = 3_000  # of a listing page
_ROOT = re.compile(rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|html)[\s>]", re.IGNORECASE).search
_BARE_AMPERSAND = re.compile(rb"&(?!#?\w{1,8};)")
_PIECES = re.compile(rb".{1,65536}[^<]{0,65536}", re.DOTALL).finditer  # each ends before a tag
_REFERENCE = re.compile(rb"&#([xX]?)([0-9a-fA-F]++);?")
_NEXT = re.compile(r"(?:next|older)(?: page| posts| entries)?\W*|[»›→]", re.IGNORECASE).fullmatch
_PAGING = re.compile(r"[?&]page(?:num|d)?=\d|/page/\d").search
_FURNITURE = (
    "ancestor::nav or ancestor::*[self::header or self::footer][last()][not(ancestor::article)]"
)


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
        entries = list(islice(_sitemap(body, url), MAX_ENTRIES))
        return Index(entries) if kind == b"urlset" else Index(indexes=entries)
    if len(body) > MAX_PAGE_BYTES:
        raise TooLarge(f"a feed or listing is over the limit of {MAX_PAGE_BYTES >> 20} MB")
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
        raise TooLarge(f"the sitemap unpacks to over the limit of {MAX_SITEMAP_BYTES >> 20} MB")
    return content


def _sitemap(body: bytes, url: str) -> Iterator[Entry]:
    for element in _sitemap_entries(body):
        if link := element.findtext("{*}loc", "").strip():
            published = read_date(element.findtext("{*}news/{*}publication_date"))
            changed = read_date(element.findtext("{*}lastmod")) or published
            title = plain(element.findtext("{*}news/{*}title", "")) or None
            link = absolute(url, link.replace("&amp;", "&"))  # the repair reaches into CDATA
            yield Entry(link, changed, published, title)


def _sitemap_entries(body: bytes) -> Iterator[etree._Element]:
    """One at a time, so that the tree stays small. What comes before a fault stands."""
    parser = etree.XMLPullParser(tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False)
    last = 0
    with suppress(etree.XMLSyntaxError):
        for piece in _PIECES(body, body.index(b"<")):
            if piece.start() - last > MAX_ENTRY_BYTES:
                raise TooLarge(f"an entry is over the limit of {MAX_ENTRY_BYTES >> 20} MB")
            parser.feed(_BARE_AMPERSAND.sub(b"&amp;", piece[0]))
            for _, element in parser.read_events():
                yield element
                last = piece.end()
                for above in element.iterancestors():
                    del above[:-1]


def _feed(body: bytes, url: str) -> list[Entry]:
    import feedparser

    if b"<!ENTITY" in body:
        raise Refused("refused", "a feed that declares entities, which can expand without limit")
    if body.count(b"<") > MAX_FEED_TAGS:
        raise TooLarge(f"the feed is over the limit of {MAX_FEED_TAGS:,} tags")
    entries = []
    # Given bytes, feedparser would try them as a file name.
    source = io.BytesIO(_REFERENCE.sub(_if_a_character, body))
    parsed = feedparser.parse(source, sanitize_html=False, resolve_relative_uris=False)
    for item in map(dict, parsed.entries[:MAX_ENTRIES]):
        published, changed = (
            read_epoch(calendar.timegm(moment)) if moment and 0 < moment[0] < 9999 else None
            for moment in (item.get("published_parsed"), item.get("updated_parsed"))
        )
        if link := item.get("feedburner_origlink") or item.get("link"):
            title = plain(item.get("title", "")) or None
            entries.append(Entry(absolute(url, link), changed or published, published, title))
    # A feed may live on another host than its site, and may link out now and then.
    own = Counter(site(entry.url) for entry in entries).most_common(1)
    return [entry for entry in entries if site(entry.url) == own[0][0]]


def _if_a_character(reference: re.Match[bytes]) -> bytes:
    """One that names none, such as half an emoji, makes feedparser give up the whole feed."""
    with suppress(ValueError, OverflowError):
        chr(int(reference[2], 16 if reference[1] else 10)).encode()
        return reference[0]
    return b""


def _listing(root: HtmlElement, url: str) -> Index:
    here = host(url)
    anchors = root.xpath(f"(//a[@href])[position() <= {_MOST_ANCHORS}][not({_FURNITURE})]")
    links = dict.fromkeys(absolute(url, a.get("href")).partition("#")[0] for a in anchors)
    pages = [Entry(link) for link in links if link != url and host(link) == here]
    onward = values(root, "link[rel~=next], a[rel~=next], a.next::attr(href)")
    onward += [
        a.get("href", "")
        for a in islice(root.iter("a"), _MOST_ANCHORS)
        if _NEXT(plain(text_of(a, steps=20))[:30])
    ]
    following = (absolute(url, link) for link in onward if link and not link.startswith("#"))
    return Index(
        [entry for entry in pages if not _PAGING(entry.url)],
        following=next((link for link in following if host(link) == here), None),
        html=root,
    )
