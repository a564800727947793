"""Progress on a terminal: done and left, rate, spend, time to go, and what is being waited for."""

import sys
import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Self

from rumorgraph.collectors.service import Service
from rumorgraph.store.tasks.spend import MILLION

if TYPE_CHECKING:
    from rich.live import Live


class Display:
    def __init__(self, stage: str, services: Sequence[Service]) -> None:
        self.stage = stage
        self.services = services
        self._started = time.time()
        self._before = {s.name: (s.tally.requests, s.tally.outcomes.total()) for s in services}
        self._shown = 0.0
        self._live: Live | None = None

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            console = Console(stderr=True, markup=False, highlight=False)
            self._live = Live(console=console, transient=True, auto_refresh=False)
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def update(self) -> None:
        now = time.time()
        if self._live and now - self._shown > 0.25:
            self._shown = now
            self._live.update("\n".join(self.line(s, now) for s in self.services), refresh=True)

    def line(self, service: Service, now: float) -> str:
        """What is left is what is known so far: answers lead to further questions."""
        requests, done = self._before[service.name]
        rate = (service.tally.requests - requests) / max(now - self._started, 0.001)
        left = len(service.queue) + service.flying
        parts = [
            f"{service.name} {self.stage}: {service.tally.outcomes.total() - done:,} done",
            f"{left:,} left",
            f"{rate:.1f} requests/s",
        ]
        if spent := service.ledger.spent:
            parts.append(
                f"${spent / MILLION:.2f} of ${(spent + service.ledger.left) / MILLION:.2f}"
            )
        if left and rate:
            parts.append(f"about {timedelta(seconds=round(left / rate))} to go")
        if service.tally.stopped:
            parts.append("stopped")
        elif wait := max(service.queue.waits(now), default=None):
            until = datetime.fromtimestamp(wait[0]).astimezone()
            parts.append(f"waiting for {wait[1]} until {until:%H:%M:%S}")
        return ", ".join(parts)
