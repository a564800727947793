"""Columns of text as typed values. Clean columns are converted whole, the rest value by value."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.tables.layout import Column
from rumorgraph.collectors.archives.tables.times import date_order, parse_time
from rumorgraph.schema.table import COUNT, FLAG, NUMBER, TEXT, TEXTS, TIME

TYPES = {
    "text": TEXT, "word": TEXT, "id": TEXT, "ids": TEXTS, "url": TEXT, "time": TIME, "count": COUNT,
    "number": NUMBER, "flag": FLAG, "list": TEXTS,
}  # fmt: skip

Converted = tuple[pa.Array, dict[int, str]]  # the values, and what is wrong by row

_UNKNOWN = pa.array(
    [
        "",
        "NA",
        "N/A",
        "n/a",
        "#N/A",
        "<NA>",
        "NaN",
        "nan",
        "NaT",
        "null",
        "NULL",
        "None",
        "\\N",
        "-",
    ]
)
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), False
)
_SCIENTIFIC = r"\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+"
_GROUPED = r"\d{1,3}(?:[,.' \xa0]\d{3})+"
_RUINED = (
    "a spreadsheet has rounded the id {!r}, and its digits are lost. "
    "Export the original data again, with this column formatted as text"
)


def convert(cells: pa.ChunkedArray, column: Column, dates: str | None) -> Converted:
    texts = pc.utf8_trim_whitespace(cells).combine_chunks()
    is_prose = column.kind in ("text", "word")
    texts = pc.if_else(pc.is_in(texts, _UNKNOWN[:1] if is_prose else _UNKNOWN), None, texts)
    if column.choices:
        return _each(pc.utf8_lower(texts), partial(_choice, column), TEXT)
    match column.kind:
        case "text":
            return pc.replace_substring(texts, "\r\n", "\n"), {}
        case "word":
            return pc.utf8_lower(texts), {}
        case "id":
            return _ids(texts)
        case "time":
            return _times(texts, dates)
        case "count" if _all(texts, r"\d{1,18}"):
            return texts.cast(COUNT), {}
        case "ids":
            return _each(texts, _numbers, TEXTS)
    parse = {"url": _url, "count": _count, "number": _number, "flag": _flag, "list": _list}
    return _each(texts, parse[column.kind], TYPES[column.kind])


def _each(texts: pa.Array, parse: Callable[[str], Any], kind: pa.DataType) -> Converted:
    """Parse each distinct value once."""
    encoded = texts.dictionary_encode()
    values: list[Any] = []
    problems = {}
    for code, text in enumerate(encoded.dictionary.to_pylist()):
        try:
            values.append(parse(text))
        except ValueError as error:
            values.append(None)
            problems[code] = str(error)
    codes = encoded.indices.fill_null(-1).to_numpy()
    rows = np.flatnonzero(np.isin(codes, list(problems))).tolist()
    return pa.array(values, kind).take(encoded.indices), {row: problems[codes[row]] for row in rows}


def _all(texts: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(texts, f"^(?:{pattern})$"), min_count=0).as_py() is True


def _ids(texts: pa.Array) -> Converted:
    problems: dict[int, str] = {}
    if not _all(texts, r"\d+|[^\d='\"].*"):
        texts, problems = _each(texts, _id, TEXT)
    # Shown as a number, a rounded id has 15 digits and then zeros. One alone could be chance.
    is_long = pc.match_substring_regex(texts, r"^\d{17,}$")
    long = pc.unique(texts.filter(is_long))
    if len(long) >= 3 and _all(long, r"\d{15}0+") and not _all(long, r"\d{1,10}0+"):
        for row in pc.indices_nonzero(is_long).to_pylist():
            problems[row] = _RUINED.format(texts[row].as_py())
    return texts, problems


def _id(text: str) -> str:
    # ="123" and '123 are how people keep a spreadsheet from rounding; 123.0 is from pandas.
    if match := re.fullmatch(r"""="(.*)"|'(\d+)|(\d{1,15})[.,]00?""", text):
        return match[match.lastindex or 0]
    if re.fullmatch(rf"{_SCIENTIFIC}|\d{{16,}}[.,]0+", text):
        raise ValueError(_RUINED.format(text))
    if re.fullmatch(r"\d{1,3}(?:[,. \xa0]\d{3}){4,}|\d{1,3}(?:,\d{3})+", text):
        raise ValueError(
            f"the id {text!r} has been formatted as a number. Format this column as text"
        )
    return text


def _numbers(text: str) -> list[str]:
    """Numeric ids with white space between."""
    ids = [word if word.isdigit() else _id(word) for word in text.split()]
    for word in ids:
        if not word.isdigit():
            raise ValueError(f"{word[:60]!r} is not a numeric id")
    return ids


def _times(texts: pa.Array, dates: str | None) -> Converted:
    for kind in (TIME, pa.timestamp("us")):  # with zones, then without
        with suppress(pa.ArrowInvalid):
            return texts.cast(kind).cast(TIME), {}
    order = dates or date_order(pc.unique(texts).drop_null().to_pylist())
    return _each(texts, partial(parse_time, order=order), TIME)


def _choice(column: Column, text: str) -> str:
    choices = column.choices or {}
    if text not in choices:
        raise ValueError(f"{text[:60]!r} is not one of {', '.join(choices)}")
    return choices[text]


def _url(text: str) -> str:
    if re.match(r"https?://[^\s/]", text, re.IGNORECASE):
        return text
    if re.match(r"(//)?[\w-]+(\.[\w-]+)*\.[^\W\d_][\w-]+(:\d+)?([/?#]|$)", text):
        return f"http://{text.lstrip('/')}"
    raise ValueError(f"{text[:60]!r} is not a web address. Write it as https://example.org/page")


def _count(text: str) -> int:
    if match := re.fullmatch(r"(\d{1,18})([.,]00?)?", text):
        return int(match[1])
    if re.fullmatch(r"\d{1,3}\.000", text):
        raise ValueError(f"{text!r} could have decimals or thousands. Write it in digits alone")
    if len(text) < 20 and re.fullmatch(_GROUPED, text.replace("\u202f", " ").replace("’", "'")):
        return int(re.sub(r"\D", "", text))
    raise ValueError(f"{text[:60]!r} is not a count. Write it in digits alone")


def _number(text: str) -> float:
    with suppress(ValueError):
        if not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):  # decimals or thousands
            number = float(text.replace(",", "."))
            if math.isfinite(number):
                return number
    raise ValueError(f"{text[:60]!r} is not a plain number. Write it as 1234.5")


def _flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError(f"{text[:60]!r} is not true or false")
    return _FLAGS[text.lower()]


def _list(text: str) -> list[str]:
    """From JSON, Python's own spelling, or items with commas, semicolons, bars or tabs between."""
    if text.startswith("[") and text.endswith("]"):
        items = [
            a or b or c for a, b, c in re.findall(r""""([^"]*)"|'([^']*)'|([^,\s]+)""", text[1:-1])
        ]
    else:
        # A web address can hold any of the separators but the space.
        items = re.split(r"[,;|]?\s+|[,;|](?=https?:)" if "://" in text else r"[,;|\t]", text)
    return [item.strip() for item in items if item.strip()]
