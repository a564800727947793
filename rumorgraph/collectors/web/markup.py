"""The plain things that every reader wants from an HTML tree."""

import html
import re
from functools import lru_cache
from itertools import islice
from urllib.parse import urljoin

from cssselect import HTMLTranslator, SelectorError
from cssselect.xpath import XPathExpr
from lxml.etree import XPath, XPathError, iterwalk
from lxml.html import HtmlElement

from rumorgraph.urls import LinkKind, link_kind

MAX_PAGE_BYTES = 10 << 20

_MOST_STEPS, _MOST_CHARS, _MOST_VALUES = 2_000, 20_000, 100
_TAG = re.compile(r"</?(?:p|br|b|i|a|em|strong|span|div|u)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,12};")
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1b\u200b\ufeff\ud800-\udfff]")
_EXTRACT = re.compile(r"(.*?)(?:::(text|attr\(([\w-]+)\)))?", re.DOTALL)


def plain(text: str) -> str:
    """One line, without the tags and entities that publishers leave in their data."""
    if "&" in text:
        for _ in range(2):  # often escaped twice
            text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if "<" in text:
        text = _TAG.sub(" ", text)
    if not text.isprintable():
        text = _UNSTORABLE.sub("", text)
    elif "  " not in text:
        return text.strip()
    return " ".join(text.split())


def absolute(base: str | None, link: str) -> str:
    try:
        return urljoin(base or "", link.strip())
    except ValueError:
        return ""


class _Translator(HTMLTranslator):
    def xpath_descendant_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        """Looks upwards. Looking down from nested matches takes libxml2 quadratic time."""
        if left.path:
            return super().xpath_descendant_combinator(left, right)
        return right.add_condition(f"ancestor::{left}")


@lru_cache(maxsize=512)
def compile_selector(selector: str) -> tuple[XPath, str | None, str | None]:
    """CSS, which may end in `::text` (the element's own text) or `::attr(name)`."""
    css, suffix, attribute = _EXTRACT.fullmatch(selector.strip()).groups()  # type: ignore[union-attr]
    try:
        return XPath(_Translator().css_to_xpath(css)), suffix, attribute
    except (SelectorError, XPathError, RecursionError) as error:
        raise ValueError(f"is not a CSS selector: {error}") from None


def select(root: HtmlElement, selector: str, most: int) -> list[HtmlElement]:
    """The first matches, without those that lie inside another."""
    found = dict.fromkeys(compile_selector(selector)[0](root)[:most])
    return [one for one in found if not any(above in found for above in one.iterancestors())]


def values(root: HtmlElement, selector: str | None) -> list[str]:
    """The text or attribute of each element that the selector finds, where it is not empty."""
    if not selector:
        return []
    find, suffix, attribute = compile_selector(selector)
    elements = find(root)[:_MOST_VALUES]
    if attribute:
        found = [element.get(attribute, "") for element in elements]
    elif suffix:
        found = [" ".join(element.xpath("text()")) for element in elements]
    else:
        found = [text_of(element) for element in elements]
    return list(filter(None, map(plain, found)))


def value(root: HtmlElement, selector: str | None) -> str | None:
    return next(iter(values(root, selector)), None)


def text_of(element: HtmlElement, separator: str = "", steps: int = _MOST_STEPS) -> str:
    """The start of an element's visible text. The caps keep nested elements from costing much."""
    pieces: list[str] = []
    size = 0
    for event, inner in islice(iterwalk(element, ("start", "end")), steps):
        if event == "start":
            piece = None if inner.tag in ("script", "style") else inner.text
        else:
            piece = None if inner is element else inner.tail
        if piece:
            pieces.append(piece[:_MOST_CHARS])
            if (size := size + len(piece)) > _MOST_CHARS:
                break
    return separator.join(pieces)


def own_url(root: HtmlElement, base: str | None = None) -> str | None:
    """The address that a page gives for itself."""
    named = values(root, "link[rel=canonical]::attr(href)")
    named += values(root, "meta[property='og:url']::attr(content)")
    urls = (absolute(base, url) for url in named)
    return next((u for u in urls if link_kind(u) not in (LinkKind.INVALID, LinkKind.HOME)), None)


def language_code(tag: str | None) -> str | None:
    """`pt` for pt-BR."""
    match = re.match(r"([a-z]{2,3})(?:[-_]|$)", tag.lower()) if tag else None
    return match[1] if match else None
