"""Rate limits in fixed windows."""

import math
import threading
import time
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Limit:
    requests: int
    seconds: float


class Allowance(NamedTuple):
    limit: Limit
    remaining: int  # below 0: this request is refused
    reset: float  # seconds since 1970

    @property
    def wait(self) -> int:
        return max(math.ceil(self.reset - time.time()), 0)


class Windows:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[str, tuple[int, float]] = {}

    def spend(self, bucket: str, limit: Limit) -> Allowance:
        with self._lock:
            used, reset = self._open.get(bucket, (0, 0.0))
            if (now := time.time()) >= reset:
                # Headers give whole seconds, so a window ends on one.
                used, reset = 0, max(round(now + limit.seconds), math.ceil(now))
            self._open[bucket] = used + 1, reset
        return Allowance(limit, limit.requests - used - 1, reset)
