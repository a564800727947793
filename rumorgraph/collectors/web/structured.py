"""A page's schema.org data, from JSON-LD and microdata, as plain dicts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

from rumorgraph.collectors.web.markup import text_of

MAX_REPAIRED_CHARS = 100_000
MAX_ITEM_DEPTH = 8
MAX_ITEMS = 500

_WRAPPING = re.compile(r"\A[^{\[]*(?:\[CDATA\[[^{\[]*)?")
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "time": "datetime", "img": "src", "data": "value"}


def json_ld(root: HtmlElement, mentioning: str) -> Iterator[Any]:
    """The JSON-LD blocks that hold a word. Broken ones are repaired where that can be done."""
    for script in root.iter("script"):
        text = script.text or ""
        if mentioning in text and "ld+json" in script.get("type", "").lower():
            yield _decode(_WRAPPING.sub("", text, count=1))


def _decode(text: str) -> Any:
    try:
        try:
            return json.JSONDecoder(strict=False).raw_decode(text)[0]
        except ValueError:
            from json_repair import loads

            # A block that is cut short is not completed: "False" could be the start of anything.
            whole = text.rstrip("/*]>-; \t\r\n").endswith("}")
            return loads(text) if whole and len(text) <= MAX_REPAIRED_CHARS else None
    except (ValueError, RecursionError):
        return None


def microdata(root: HtmlElement, having: str) -> Iterator[dict[str, Any]]:
    """The items that have a property. In a fragment, the whole page stands for the item."""
    marked = root.xpath(
        "//*[@itemprop][contains(concat(' ', @itemprop, ' '), $name)]", name=f" {having} "
    )
    scopes = dict.fromkeys(
        next(iter(element.xpath("ancestor::*[@itemscope or @itemtype][1]")), root)
        for element in marked[:MAX_ITEMS]
    )
    return (_item(scope, 0) for scope in scopes)


def _item(scope: HtmlElement, depth: int) -> dict[str, Any]:
    found: dict[str, list[Any]] = {}
    pending = list(reversed(scope))
    while pending:
        element = pending.pop()
        nested = "itemscope" in element.attrib or "itemtype" in element.attrib
        if (names := element.get("itemprop")) and depth < MAX_ITEM_DEPTH:
            content = _item(element, depth + 1) if nested else _content(element)
            for name in names.split():
                found.setdefault(name, []).append(content)
        if not nested:
            pending.extend(reversed(element))
    return {
        name: contents[0] if len(contents) == 1 else contents for name, contents in found.items()
    }


def _content(element: HtmlElement) -> str:
    attribute = _VALUE_ATTRIBUTES.get(element.tag, "content")
    return element.get("content") or element.get(attribute) or text_of(element)
