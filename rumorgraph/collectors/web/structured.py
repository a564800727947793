"""A page's schema.org data, from JSON-LD and microdata, as plain dicts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement

from rumorgraph.collectors.web.markup import text_of

MAX_REPAIRED_CHARS = 100_000  # of one page
MAX_ITEM_DEPTH = 8
MAX_ITEMS = 500
MAX_PROPERTIES = 2_000  # of one page

_MOST_STEPS = 200  # into one property, since each can hold all the others
_WRAPPING = re.compile(r"\A[^{\[]*(?:\[CDATA\[[^{\[]*)?")
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "time": "datetime", "img": "src", "data": "value"}


def json_ld(root: HtmlElement, mentioning: str) -> Iterator[Any]:
    """The JSON-LD blocks that hold a word. Broken ones are repaired where that can be done."""
    repairable = MAX_REPAIRED_CHARS
    for script in root.iter("script"):
        text = script.text or ""
        if mentioning not in text or "ld+json" not in script.get("type", "").lower():
            continue
        text = _WRAPPING.sub("", text, count=1)
        with suppress(ValueError, RecursionError):
            try:
                yield json.JSONDecoder(strict=False).raw_decode(text)[0]
            except ValueError:
                from json_repair import loads

                repairable -= len(text)
                # A block that is cut short is not completed: "False" could start anything.
                if repairable >= 0 and text.rstrip("/*]>-; \t\r\n").endswith("}"):
                    yield loads(text)


def microdata(root: HtmlElement, having: str) -> Iterator[dict[str, Any]]:
    """The items that have a property. In a fragment, the whole page stands for the item."""
    marked = root.xpath(
        "//*[@itemprop][contains(concat(' ', @itemprop, ' '), $name)]", name=f" {having} "
    )
    scopes = dict.fromkeys(
        next(filter(_is_item, element.iterancestors()), root) for element in marked[:MAX_ITEMS]
    )
    # Each property costs a walk through its text.
    allowed = set(root.xpath("//*[@itemprop]")[:MAX_PROPERTIES]) if scopes else set()
    return (_item(scope, allowed, 0) for scope in scopes)


def _item(scope: HtmlElement, allowed: set[HtmlElement], depth: int) -> dict[str, Any]:
    found: dict[str, list[Any]] = {}
    pending = list(reversed(scope))
    while pending:
        element = pending.pop()
        nested = _is_item(element)
        if element in allowed and depth < MAX_ITEM_DEPTH:
            content = _item(element, allowed, depth + 1) if nested else _content(element)
            for name in element.get("itemprop").split():
                found.setdefault(name, []).append(content)
        if not nested:
            pending.extend(reversed(element))
    return {
        name: contents[0] if len(contents) == 1 else contents for name, contents in found.items()
    }


def _is_item(element: HtmlElement) -> bool:
    return "itemscope" in element.attrib or "itemtype" in element.attrib


def _content(element: HtmlElement) -> str:
    attribute = _VALUE_ATTRIBUTES.get(element.tag, "content")
    return element.get("content") or element.get(attribute) or text_of(element, steps=_MOST_STEPS)
