"""Times in their usual spellings. One without a zone is UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.schema.table import COUNT, TIME
from rumorgraph.store.sql import arrow, database

_NUMERIC = re.compile(r"(?:[^\W\d]+,? )?(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d),?(.*)")
_EPOCH = re.compile(r"\d{9,19}(\.\d*)?")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_ZONES = {
    "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "EST": -5,
    "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_DEFAULTS = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC)

_DAY_AND_MONTH = r"^(?:\pL+,? )?(?P<a>\d\d?)[/.-] ?(?P<b>\d\d?)[/.-] ?(?:\d{4}|\d\d)(?:\D|$)"

_LONG = 500  # values, from which a database is quicker than Python
_MOST_SPELLINGS = 8  # in one batch
_SHORT_EPOCH = r"[1-9]\d{8,9}(\.\d{0,6})?|[1-9]\d{11,12}(\.0)?"  # seconds or milliseconds
_AS_ON_X = "%a %b %d %H:%M:%S %z %Y"
_DATES = ["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%a, %d %b %Y"]
_NUMERIC_DATES: dict[str | None, list[str]] = {
    order: [mark.join((*fields, year)) for mark in "/.-" for year in ("%Y", "%y")]
    for order, fields in (("day-first", ("%d", "%m")), ("month-first", ("%m", "%d")))
}
_CLOCKS = [""] + [
    gap + clock + zone
    for gap in (" ", "T", ", ")
    for clock in ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p")
    for zone in ("", "Z", "%z", " %z", " UTC", " GMT")
]
_SHAPES = {
    "Y": r"[12]\d{3}", "y": r"\d\d", "m": r"\d\d?", "d": r"\d\d?", "H": r"\d\d?", "I": r"\d\d?",
    "M": r"\d\d", "S": r"\d\d", "f": r"\d{1,6}", "p": "[AaPp][Mm]", "a": "[A-Z][a-z]{2}",
    "b": "[A-Z][a-z]{2}", "B": "[A-Z][a-z]{3,8}", "z": r"[+-][01]\d:?[0-5]\d",
}  # fmt: skip


def is_numeric(texts: pa.Array) -> bool:
    """Whether any is a date such as 03/04/2020."""
    return bool(pc.match_substring_regex(texts, _DAY_AND_MONTH).true_count)


def date_order(column: Iterable[pa.Array]) -> str | None:
    """What dates such as 25/03/2020 in a column say about those such as 03/04/2020."""
    orders = set()
    for texts in column:
        starts = pc.list_element(pc.split_pattern(texts, ":", max_splits=1), 0).unique()
        found = pc.extract_regex(starts, _DAY_AND_MONTH).drop_null()
        first, second = (found.field(at).cast(COUNT).to_numpy() for at in (0, 1))
        for order, day, month in (("day-first", first, second), ("month-first", second, first)):
            if ((month <= 12) & (day > 12) & (day <= 31)).any():
                orders.add(order)
    return orders.pop() if len(orders) == 1 else None


def usual_times(texts: pa.Array, order: str | None) -> pa.Array:
    """What `parse_time` gives for the spellings that a long column is likely to have, else null."""
    times = pa.nulls(len(texts), TIME)
    if len(texts) < _LONG:
        return times
    with database(share=1 / 8) as db:
        for _ in range(_MOST_SPELLINGS):
            pending = pc.and_(times.is_null(), texts.is_valid())
            rest = texts.filter(pending)
            spellings = (_spelling(text, order) for text in rest[:5].to_pylist())
            if not (spelling := next(filter(None, spellings), None)):
                break
            db.register("rest", pa.table({"text": rest}))
            found = arrow(db, f"SELECT {spelling} FROM rest")[0].cast(TIME).combine_chunks()
            if found.null_count == len(found):
                break
            times = pc.replace_with_mask(times, pending, found)
    return times


def _spelling(text: str, order: str | None) -> str | None:
    """SQL that reads `text`, if it is spelt like this one."""
    if re.fullmatch(_SHORT_EPOCH, text):
        return f"""
            CASE WHEN regexp_full_match(text, '{_SHORT_EPOCH}') THEN make_timestamp(
                round(text::DOUBLE * if(text::DOUBLE < 1e10, 1e6, 1e3))::BIGINT) END
        """
    dates = [
        date for date in _DATES + _NUMERIC_DATES.get(order, []) if re.match(_shape(date), text)
    ]
    for form in [_AS_ON_X] + [date + clock for date in dates for clock in _CLOCKS]:
        if re.fullmatch(shape := _shape(form), text):
            # By itself, DuckDB's parser would also take years of fewer digits, and more.
            return f"if(regexp_full_match(text, '{shape}'), try_strptime(text, '{form}'), NULL)"
    return None


def _shape(form: str) -> str:
    return re.sub("%(.)", lambda code: _SHAPES[code[1]], form.replace(".", r"\."))


def parse_time(text: str, order: str | None) -> datetime:
    """Raises ValueError, with the remedy, for what is not certainly one time."""
    spelt = text
    if match := _NUMERIC.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if order is None and first != second and max(first, second) <= 12:
            raise ValueError(
                f"{text!r} could be day-first or month-first. "
                "Say which with --dates day-first or --dates month-first"
            )
        day_first = order == "day-first" if order else first > 12
        day, month = (first, second) if day_first else (second, first)
        if month > 12:
            raise ValueError(f"{text!r} is not a {order or 'real'} date. Write it as 2020-03-25")
        if year < 100:
            year += 2000 if year < 69 else 1900
        spelt = f"{year:04}-{month:02}-{day:02}{match[5]}"
    try:
        time = _parse(spelt)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text[:60]!r} is not a whole date with a known zone. "
            "Write it as 2020-03-25 or 2020-03-25T14:30:00+01:00"
        ) from None


def _parse(text: str) -> datetime:
    if len(text) > 80:
        raise ValueError
    if re.fullmatch(r"(19|20)\d{12}", text):
        text = f"{text[:8]}T{text[8:]}"
    if _EPOCH.fullmatch(text):
        digits = len(text.partition(".")[0])
        if digits not in (9, 10, 12, 13, 16, 19):  # seconds, or a thousandth of the unit before
            raise ValueError
        seconds = float(text) / 1000 ** ((digits - 8) // 3)
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if _PLAIN_NUMBER.fullmatch(text):
        raise ValueError
    from dateutil import parser

    # dateutil takes GMT+2 for two hours behind, where people and JavaScript mean ahead.
    text = re.sub(r"(GMT|UTC) ?(?=[+-]\d)| \([\w ]+\)$", "", text)
    # It also fills what is missing from a default, so two defaults show an incomplete date.
    one, other = (parser.parse(text, default=default, tzinfos=_offset) for default in _DEFAULTS)
    if one != other:
        raise ValueError
    return one


def _offset(name: str | None, seconds: int | None) -> int:
    if seconds is None and name and name not in _ZONES:
        raise ValueError
    return seconds if seconds is not None else _ZONES[name or "UTC"] * 3600
