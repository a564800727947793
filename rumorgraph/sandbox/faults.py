"""Passing failures, drawn from a seed."""

import random
import threading
from collections import Counter
from dataclasses import dataclass, field

from rumorgraph.errors import InputError
from rumorgraph.registry import unknown_name
from rumorgraph.sandbox.server import Request

FAULTS = ("429", "5xx", "reset", "stall", "cut", "garbage", "repeat_cursor", "empty_page")


@dataclass
class Faults:
    """Whether a request fails depends on what it asks and how often it has, not on timing."""

    rate: float = 0.0
    kinds: tuple[str, ...] = FAULTS
    seed: int = 0
    stall: float = 2.0
    """Seconds of silence before a stalled connection is dropped."""
    services: tuple[str, ...] | None = None
    in_a_row: int = 2
    """The most times running that one request fails."""

    _asked: Counter[str] = field(default_factory=Counter, init=False, repr=False)
    _failed: Counter[str] = field(default_factory=Counter, init=False, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    def __post_init__(self) -> None:
        for kind in self.kinds:
            if kind not in FAULTS:
                raise InputError(unknown_name("fault", kind, FAULTS))

    def draw(self, request: Request) -> str | None:
        if not self.rate or (self.services and request.service not in self.services):
            return None
        key = f"{request.service} {request.path} {sorted(request.query.items())}"
        with self._lock:
            self._asked[key] += 1
            dice = random.Random(f"{self.seed} {key} {self._asked[key]}")
            if dice.random() >= self.rate or self._failed[key] >= self.in_a_row:
                del self._failed[key]
                return None
            self._failed[key] += 1
        return dice.choice(self.kinds)
