"""Bytes to an HTML tree, within limits that keep every later search of the tree quick."""

import logging
import re
from collections.abc import Sized

import lxml.html
from bs4.dammit import UnicodeDammit
from lxml import etree
from lxml.html import HtmlElement

from rumorgraph.collectors.payloads import TooLarge

MAX_ELEMENTS = 100_000
MAX_ATTRIBUTES = 1_000  # of one element
MAX_NESTING = 5_000_000  # the sum of all elements' depths, which is what selectors pay for

_CHARSET = re.compile(r"charset=[\"']?([\w-]+)", re.IGNORECASE)
# UnicodeDammit's own search for this takes quadratic time.
_META_CHARSET = re.compile(r"<meta[^<>]{0,200}?charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_HEAD = 65_536  # bytes in which a page may declare its encoding

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # or it prints on stderr


def parse_html(body: bytes, content_type: str = "") -> HtmlElement:
    """The page's tree, which is empty for what is no HTML."""
    own = _META_CHARSET.findall(body[:_HEAD].decode("latin-1"))
    encodings = ["utf-8", *_CHARSET.findall(content_type), *own[:1]]
    text = UnicodeDammit(body, user_encodings=encodings).unicode_markup or ""
    content = text.encode(errors="replace")
    options = {"encoding": "utf-8", "huge_tree": True, "remove_comments": True}
    try:
        etree.fromstring(content, etree.HTMLParser(target=_Measure(), **options))
        return lxml.html.document_fromstring(content, lxml.html.HTMLParser(**options))
    except (etree.ParserError, etree.XMLSyntaxError):
        return lxml.html.Element("html")


class _Measure:
    """Goes through a page without building it."""

    def __init__(self) -> None:
        self.elements = self.depth = self.nesting = 0

    def start(self, tag: str, attributes: Sized) -> None:
        self.elements += 1
        self.depth += 1
        self.nesting += self.depth
        if self.elements > MAX_ELEMENTS:
            raise TooLarge(f"the page is over the limit of {MAX_ELEMENTS:,} elements")
        if len(attributes) > MAX_ATTRIBUTES:
            raise TooLarge(f"an element is over the limit of {MAX_ATTRIBUTES:,} attributes")
        if self.nesting > MAX_NESTING:
            raise TooLarge(f"the depths of its elements add up to over {MAX_NESTING:,}")

    def end(self, tag: str) -> None:
        self.depth -= 1

    def close(self) -> None:
        pass
