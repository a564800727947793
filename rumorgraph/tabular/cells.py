"""Cells that come with a type, from Parquet, JSON or a workbook, as they would stand in CSV."""

import json
from contextlib import suppress
from datetime import date
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.schema.table import COUNT, FLAG, NUMBER, TEXT, TEXTS
from rumorgraph.tabular.source import ESCAPED

Cells: TypeAlias = pa.Array | list[Any]  # values of JSON stay a list until they are needed

_EXACT = 1e15  # a spreadsheet keeps 15 digits, so a longer number must not pass for an exact one
_TYPES = {str: TEXT, int: COUNT, float: NUMBER, bool: FLAG, list: TEXTS}


def as_array(cells: Cells) -> pa.Array:
    """With one type: their own if they share it, or else text."""
    if not isinstance(cells, list):
        return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells
    kinds = set(map(type, cells)) - {type(None)} or {str}
    if len(kinds) == 1 and (kind := _TYPES.get(kinds.pop())):
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(cells, kind)
    return pa.array([whole_characters(spelt(value)) for value in cells], TEXT)


def as_text(cells: Cells) -> pa.Array:
    """Never null: what is missing is the empty text."""
    values = as_array(cells)
    if pa.types.is_nested(values.type):
        return pa.array(map(spelt, values.to_pylist()), TEXT)
    if pa.types.is_floating(values.type):
        return _numbers(values.cast(NUMBER))
    if pa.types.is_timestamp(values.type):
        values = values.cast(pa.timestamp("us"), safe=False)  # UTC, and without its zone
    if pa.types.is_binary(values.type) or pa.types.is_large_binary(values.type):
        with suppress(pa.ArrowInvalid):
            return values.cast(TEXT).fill_null("")
        return pa.array([(raw or b"").decode(errors="replace") for raw in values.to_pylist()], TEXT)
    return values.cast(TEXT).fill_null("")


def _numbers(values: pa.Array) -> pa.Array:
    """Whole numbers are the usual case: pandas turns ids and counts with gaps into these."""
    values = pc.if_else(pc.is_nan(values), None, values)
    is_whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), _EXACT))
    texts = pc.if_else(is_whole, values, None).cast(COUNT).cast(TEXT).fill_null("")
    rest = pc.invert(is_whole).fill_null(False)
    others = pa.array(map(spelt, values.filter(rest).to_pylist()), TEXT)
    return pc.replace_with_mask(texts, rest, others)


def spelt(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        if abs(value) >= _EXACT:
            return f"{value:.14E}"
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def whole_characters(text: str) -> str:
    """Platforms cut long texts in the middle of an emoji, and JSON can spell the half."""
    return ESCAPED.sub("\ufffd", text)
