"""What any page says of itself, and the links in its text."""

import re
from datetime import datetime

from lxml.html import HtmlElement

from rumorgraph.collectors.web import markup
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.urls import site

MAX_LINKS = 500
MAX_BODIES = 20

_PUBLISHED = (
    "meta[property='article:published_time'], meta[itemprop=datePublished], meta[name=date]"
    "::attr(content)"
)
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]*)"')
_BODIES = ("[itemprop=articleBody]", ".entry-content, .article-body, .post-content", "main")
_IN_TEXT = (
    ".//*[self::p or self::blockquote or self::figure]//a/@href | .//iframe/@src"
    " | .//@data-instgrm-permalink | .//blockquote/@cite"
    " | .//*[starts-with(@class, 'fb-')]/@data-href"
)
_FURNITURE = {"nav", "aside", "footer", "form"}


def title(root: HtmlElement) -> str | None:
    return markup.value(root, "meta[property='og:title']::attr(content)") or markup.value(
        root, "h1"
    )


def published_at(root: HtmlElement) -> datetime | None:
    """From the page's meta tags, or else from its JSON-LD if that gives just one date."""
    if tagged := read_date(markup.value(root, _PUBLISHED)):
        return tagged
    scripts = root.xpath("//script[@type='application/ld+json']/text()")
    dates = {read_date(text) for script in scripts for text in _JSON_DATE.findall(script)}
    return dates.pop() if len(dates) == 1 else None


def modified_at(root: HtmlElement) -> datetime | None:
    return read_date(markup.value(root, "meta[property='article:modified_time']::attr(content)"))


def body_links(root: HtmlElement, url: str | None, selector: str | None = None) -> list[str]:
    """The links and embeds in the running text that lead to other sites, in their order."""
    candidates = (markup.select(root, one) for one in filter(None, (selector, *_BODIES)))
    found: dict[str, None] = {}
    for body in next(filter(None, candidates), [root])[:MAX_BODIES]:
        for link in body.xpath(_IN_TEXT)[: 4 * MAX_LINKS]:
            if not any(above.tag in _FURNITURE for above in link.getparent().iterancestors()):
                found[markup.absolute(url, link)] = None
    own = site(url or "")
    return [link for link in found if site(link) not in (own, None)][:MAX_LINKS]
