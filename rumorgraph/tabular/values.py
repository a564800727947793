"""Columns of text as typed values. Clean columns are converted whole, the rest value by value."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.schema.table import COUNT, FLAG, NUMBER, TEXT, TEXTS, TIME
from rumorgraph.tabular import spellings
from rumorgraph.tabular.cells import Cells, as_array, as_text
from rumorgraph.tabular.layout import Column
from rumorgraph.tabular.times import date_order, is_numeric, parse_time, usual_times

TYPES = {
    "text": TEXT, "word": TEXT, "id": TEXT, "ids": TEXTS, "url": TEXT, "time": TIME, "count": COUNT,
    "number": NUMBER, "flag": FLAG, "list": TEXTS,
}  # fmt: skip

Converted = tuple[pa.Array, dict[int, str]]  # the values, and what is wrong by row

_UNKNOWN = (
    "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL", "None", "\\N", "-",
    "[deleted]",  # Reddit's word for any author who has gone
)  # fmt: skip
_FIRST_MOMENT, _LAST_MOMENT = -62_135_596_800_000_000, 253_402_300_799_999_999  # microseconds


class Converter:
    """Converts one column, a batch at a time. `whole` reads all of it again, which is rare."""

    def __init__(
        self, column: Column, dates: str | None, whole: Callable[[], Iterable[Cells]]
    ) -> None:
        self.column = column
        self.dates = dates
        self.whole = whole

    def convert(self, cells: Cells) -> Converted:
        kind, values = self.column.kind, as_array(cells)
        if (ready := _already_typed(values, kind)) is not None:
            return _within_calendar(ready) if kind == "time" else (ready, {})
        texts = self._texts(values)
        if self.column.choices or kind == "word":
            return _each(texts, partial(spellings.as_word, self.column), TEXT)
        match kind:
            case "text":
                return pc.replace_substring(texts, "\r\n", "\n"), {}
            case "id":
                return self._ids(texts)
            case "time":
                return self._times(texts)
            case "url":
                return _some(
                    texts, pc.invert(_matches(texts, r"https?://[!-.0-~](?s:.*)")), spellings.as_url
                )
            case "count" if _all(texts, r"\d{1,18}"):
                return texts.cast(COUNT), {}
        parse = {
            "ids": spellings.as_numbers,
            "count": spellings.as_count,
            "number": spellings.as_number,
            "flag": spellings.as_flag,
            "list": spellings.as_list,
        }
        return _each(texts, parse[kind], TYPES[kind])

    def _texts(self, cells: Cells) -> pa.Array:
        """Trimmed, and null where they say that the value is unknown."""
        values = as_array(cells)
        if pa.types.is_integer(values.type):
            return values.cast(TEXT)
        texts = pc.utf8_trim_whitespace(as_text(values))
        is_prose = self.column.kind in ("text", "word")
        unknown = pc.equal(texts, "") if is_prose else pc.is_in(texts, pa.array(_UNKNOWN))
        return pc.if_else(unknown, None, texts) if unknown.true_count else texts

    def _ids(self, texts: pa.Array) -> Converted:
        texts, problems = _cleaned_ids(texts)
        is_long = _is_long(texts)
        if is_long.true_count and _end_in_zeros(texts.filter(is_long)) and self._is_rounded:
            for row in pc.indices_nonzero(is_long).to_pylist():
                problems[row] = spellings.RUINED.format(texts[row].as_py())
        return texts, problems

    @cached_property
    def _is_rounded(self) -> bool:
        """Shown as a number, a rounded id has 15 digits and then zeros. One could be chance."""
        seen: set[str] = set()
        are_round = True  # as ids that were made up are
        for cells in self.whole():
            ids, _ = _cleaned_ids(self._texts(cells))
            long = ids.filter(_is_long(ids))
            if not _end_in_zeros(long):
                return False
            seen.update(long.unique()[:3].to_pylist())
            are_round = are_round and _all(long, r"\d{1,10}0+")
        return len(seen) >= 3 and not are_round

    def _times(self, texts: pa.Array) -> Converted:
        for kind in (TIME, pa.timestamp("us")):  # with zones, then without
            with suppress(pa.ArrowInvalid):
                texts.drop_null()[:20].cast(kind)  # a cast that fails on every value is slow
                return _within_calendar(texts.cast(kind).cast(TIME))
        order = self.dates or (self._order if is_numeric(texts) else None)
        times = usual_times(texts, order)
        rest = pc.and_(times.is_null(), texts.is_valid())
        return _some(texts, rest, partial(parse_time, order=order), times)

    @cached_property
    def _order(self) -> str | None:
        return date_order(map(self._texts, self.whole()))


def _already_typed(values: pa.Array, kind: str) -> pa.Array | None:
    if kind == "time" and pa.types.is_timestamp(values.type):
        return values.cast(TIME, safe=False)
    if kind == "count" and pa.types.is_signed_integer(values.type):
        return values.cast(COUNT) if (pc.min(values).as_py() or 0) >= 0 else None
    if kind == "list" and values.type in (TEXTS, pa.large_list(pa.large_string())):
        items = pc.utf8_trim_whitespace(values.flatten().cast(TEXT))
        kept = pc.not_equal(items, "").fill_null(False)
        owners = pc.list_parent_indices(values).filter(kept).to_numpy()
        offsets = pa.array(np.searchsorted(owners, np.arange(len(values) + 1)), pa.int32())
        return pa.ListArray.from_arrays(offsets, items.filter(kept), mask=values.is_null())
    return None


def _within_calendar(times: pa.Array) -> Converted:
    """Arrow holds years that Python cannot, and every later step would fail on them."""
    moments = times.cast(COUNT)
    outside = pc.or_(pc.less(moments, _FIRST_MOMENT), pc.greater(moments, _LAST_MOMENT))
    rows = pc.indices_nonzero(outside).to_pylist()
    return times, dict.fromkeys(rows, "its year is not from 1 to 9999. Correct it")


def _some(
    texts: pa.Array, chosen: pa.Array, parse: Callable[[str], Any], others: pa.Array | None = None
) -> Converted:
    """Parse the chosen values. The rest are those of `others`, or stay as they are."""
    others = texts if others is None else others
    if not chosen.true_count:
        return others, {}
    chosen = chosen.fill_null(False)
    values, problems = _each(texts.filter(chosen), parse, others.type)
    rows = pc.indices_nonzero(chosen).to_pylist() if problems else []
    wrong = {rows[at]: problem for at, problem in problems.items()}
    return pc.replace_with_mask(others, chosen, values), wrong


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


def _matches(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$")


def _all(texts: pa.Array, pattern: str) -> bool:
    return not _matches(texts, pattern).false_count


def _cleaned_ids(texts: pa.Array) -> Converted:
    if not pc.ascii_is_decimal(texts).false_count:
        return texts, {}
    return _some(texts, _matches(texts, r"[='{].*|\d+[.,eE \xa0][\d.,eE+ \xa0]*"), spellings.as_id)


def _is_long(ids: pa.Array) -> pa.Array:
    return pc.and_(pc.ascii_is_decimal(ids), pc.greater_equal(pc.binary_length(ids), 17))


def _end_in_zeros(ids: pa.Array) -> bool:
    return not pc.ends_with(ids, "00").false_count and _all(ids, r"\d{15}0+")
