"""Reading JSON that others wrote, in which any value can be missing or of another type."""

import re
from collections.abc import Iterable
from typing import Any

import orjson

Json = dict[str, Any]

# What reading raises when a value is not of the documented shape.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError, ArithmeticError)
MAX_COUNT = 1 << 40  # so that no sum of counts overflows

_SURROGATE = re.compile(
    rb"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F][0-9a-fA-F]{2}))"
)


class TooLarge(ValueError):
    """Input past a stated limit. The message names the limit."""


def without_half_characters(body: bytes) -> bytes:
    """A text that was cut within an emoji makes a parser refuse all the JSON around it."""
    if b"\\ud" in body or b"\\uD" in body:
        return _SURROGATE.sub(lambda match: b"" if match[1] else match[0], body)
    return body


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any) -> list[Any]:
    """A list that must be there. Anything else would be read as a list without good items."""
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value


def items(value: Any) -> list[Any]:
    """A list that may be absent."""
    return value if isinstance(value, list) else []


def texts(values: Iterable[Any]) -> list[str]:
    """The distinct texts among the values, in their order."""
    return list(dict.fromkeys(value for value in values if isinstance(value, str) and value))


def count(value: Any) -> int | None:
    """None for what is no count, such as the -1 that some servers send for a hidden one."""
    return value if type(value) is int and 0 <= value < MAX_COUNT else None


def texts_under(key: str, body: bytes) -> set[str]:
    """Every text that valid JSON has under this key, at any depth."""
    found = re.findall(rb'"%b"\s*:\s*("(?:[^"\\]++|\\.)*+")' % key.encode(), body)
    return {orjson.loads(without_half_characters(text)) for text in set(found)}
