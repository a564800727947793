"""Dates as pages and feeds write them."""

import re
from datetime import UTC, datetime
from functools import lru_cache

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_IN_WORDS = re.compile(
    rf"\b(?:{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}})"
    r"(?: \d\d:\d\d(?::\d\d)? (?:[+-]\d{4}|GMT|UTC))?",
    re.IGNORECASE,
).search
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})").match
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})").match
_FIRST_YEAR = 1971  # before it are the placeholders 0001-01-01 and 1970-01-01
_LAST_YEAR = datetime.now(UTC).year + 1
_FIRST_SECOND = datetime(_FIRST_YEAR, 1, 1, tzinfo=UTC).timestamp()
_LAST_SECOND = datetime(_LAST_YEAR + 1, 1, 1, tzinfo=UTC).timestamp()


def read_date(value: object) -> datetime | None:
    """A time in UTC. None for what is no date, a placeholder, or ambiguous, like 03/04/2020."""
    return _read(value[:300]) if isinstance(value, str) else None


def read_epoch(seconds: object) -> datetime | None:
    """As `read_date`, for seconds since 1970."""
    if isinstance(seconds, int | float) and _FIRST_SECOND <= seconds < _LAST_SECOND:
        return datetime.fromtimestamp(seconds, UTC)
    return None


@lru_cache(maxsize=8192)
def _read(value: str) -> datetime | None:
    try:
        try:
            found = datetime.fromisoformat(value)
        except ValueError:
            found = _loosely(" ".join(value.split()))
        found = found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return found if _FIRST_YEAR <= found.year <= _LAST_YEAR else None


def _loosely(text: str) -> datetime:
    if match := _YEAR_FIRST(text):
        year, month, day = map(int, match.groups())
    elif match := _YEAR_LAST(text):
        month, day = sorted(map(int, match.groups()[:2]))
        year = int(match[3])
        if day <= 12 and day != month:
            raise ValueError("day and month cannot be told apart")
    elif match := _IN_WORDS(text):
        from dateutil.parser import parse

        return parse(match[0])
    else:
        raise ValueError("no date")
    return datetime(year, month, day, tzinfo=UTC)
