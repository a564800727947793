"""Rate limits, as each service announces them in its headers."""

import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from rumorgraph.collectors.http.failures import Wait

_PREFIXES = ("x-rate-limit-", "ratelimit-", "x-ratelimit-")  # X; Bluesky; Mastodon and Reddit
_SHORT_WAIT = 1.0  # longer ones go back to the scheduler, which has other work for the thread
_EPOCH = 1e9  # a larger number is a moment, a smaller one a count of seconds


class Limiter:
    """One allowance of requests. Until a reply has said what is left, one goes at a time."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._changed = threading.Condition()
        self._flying = 0
        self._left: float | None = None  # as last announced, not counting those in flight
        self._reset = 0.0  # as announced
        self._renewal = math.inf  # when the allowance is surely new
        self._window = 0.0  # the longest that a reset was ever away
        self._next = 0.0  # the earliest start of the next request

    def acquire(self, interval: float) -> None:
        with self._changed:
            while True:
                now = time.time()
                if now >= self._renewal:
                    self._left, self._renewal = None, math.inf
                free = (1 if self._left is None else self._left) - self._flying > 0
                if free and now >= self._next:
                    self._flying += 1
                    self._next = now + interval
                    return
                if not free and self._flying:
                    self._changed.wait(_SHORT_WAIT)
                    continue
                until = self._next if free else max(self._next, self._renewal)
                if until - now > _SHORT_WAIT:
                    raise Wait(f"the rate limit of {self.name}", until)
                self._changed.wait(until - now)

    def release(self, status: int | None, headers: Mapping[str, str]) -> float | None:
        """Learn from a reply, or from the lack of one. Returns when a 429 says to come back."""
        now = time.time()
        left, reset = _announced(headers, now)
        back = None
        with self._changed:
            self._flying -= 1
            if left is not None and reset is not None:
                self._learn(left, reset, now)
            elif self._left is not None:
                self._left -= 1  # it may have been counted
            elif status is not None and status < 400:
                self._left = math.inf
            if status == 429 or (status == 503 and "retry-after" in headers):
                back = _moment(headers.get("retry-after"), headers, now)
                if back is None and left == 0 and reset is not None:
                    back = min(self._renewal, max(reset, now) + _SHORT_WAIT)
                if back is not None:
                    self._next = max(self._next, back)
            self._changed.notify_all()
        return back

    def _learn(self, left: float, reset: float, now: float) -> None:
        rounding = min(1.5, self._window / 2)
        if reset < self._reset - rounding or (reset <= now and left > 0):
            return  # news of a window that has ended
        if self._left is not None and reset <= self._reset + rounding:
            left = min(self._left, left)  # replies overtake each other; the lowest is the latest
        self._left = left
        self._reset = reset
        # Services round the moment down to a second, and clocks differ a little.
        self._window = max(self._window, reset - now)
        self._renewal = reset + min(1.0, self._window / 50) if reset > now else now + _SHORT_WAIT


def _announced(headers: Mapping[str, str], now: float) -> tuple[float | None, float | None]:
    for prefix in _PREFIXES:
        with suppress(KeyError, ValueError, OverflowError):
            left = max(0, int(float(headers[f"{prefix}remaining"])))
            return left, _moment(headers[f"{prefix}reset"], headers, now)
    return None, None


def _moment(text: str | None, headers: Mapping[str, str], now: float) -> float | None:
    """Seconds left, epoch seconds, or a date, as epoch seconds on this machine's clock."""
    moment = _seconds(text)
    if moment is None:
        return None
    if moment < _EPOCH:
        return now + max(moment, 0)
    ahead = (_seconds(headers.get("date")) or now) - now
    return moment - ahead if abs(ahead) > 5 else moment  # Date is too coarse for less


def _seconds(text: str | None) -> float | None:
    if not text:
        return None
    with suppress(ValueError):
        return float(text) if math.isfinite(float(text)) else None
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
