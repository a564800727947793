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
_LINKING = (
    ".//@*[name() = 'href' and parent::a or name() = 'src' and parent::iframe or name() = 'cite'"
    " or name() = 'data-instgrm-permalink'"
    " or name() = 'data-href' and starts-with(../@class, 'fb-')]"
)
_TEXT = {"p", "blockquote", "figure"}
_FURNITURE = {"nav", "aside", "footer"}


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
    selectors = filter(None, (selector, *_BODIES))
    bodies = next(filter(None, (markup.select(root, one, MAX_BODIES) for one in selectors)), [root])
    found: dict[str, None] = {}
    for link in [link for body in bodies for link in body.xpath(_LINKING)][: 4 * MAX_LINKS]:
        above = {element.tag for element in link.getparent().iterancestors()}
        if (link.attrname != "href" or above & _TEXT) and not above & _FURNITURE:
            found[markup.absolute(url, link)] = None
    own = site(url or "")
    return [link for link in found if site(link) not in (own, None)][:MAX_LINKS]
