"""Times in their usual spellings. One without a zone is UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

_NUMERIC = re.compile(r"(?:[^\W\d]+,? )?(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d),?(.*)")
_EPOCH = re.compile(r"\d{9,19}(\.\d*)?")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_ZONES = {
    "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "EST": -5,
    "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_DEFAULTS = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC)


def date_order(texts: Iterable[str]) -> str | None:
    """What dates such as 25/03/2020 in a column say about those such as 03/04/2020."""
    orders = set()
    for text in texts:
        if match := _NUMERIC.fullmatch(text):
            if int(match[3]) <= 12 < int(match[1]) <= 31:
                orders.add("day-first")
            elif int(match[1]) <= 12 < int(match[3]) <= 31:
                orders.add("month-first")
    return orders.pop() if len(orders) == 1 else None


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
