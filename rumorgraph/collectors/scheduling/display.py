"""Progress on a terminal: done and left, rate, spend, time to go, and what is being waited for."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from rumorgraph.collectors.scheduling.service import Service
from rumorgraph.store.tasks.spend import MILLION


@contextmanager
def status() -> Iterator[Callable[[Callable[[], str]], None]]:
    """Gives a function to call often. On a terminal, it shows a text a few times a second."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    shown = 0.0

    def show(text: Callable[[], str]) -> None:
        nonlocal shown
        if time.monotonic() - shown > 0.25:
            shown = time.monotonic()
            live.update(Text(text()), refresh=True)

    with Live(console=Console(stderr=True), transient=True, auto_refresh=False) as live:
        yield show


class Display:
    def __init__(self, stage: str, services: Sequence[Service]) -> None:
        self.stage = stage
        self.services = services
        self._started = time.time()
        self._before = {s.name: (s.tally.requests, s.tally.outcomes.total()) for s in services}

    def text(self) -> str:
        return "\n".join(self.line(service, time.time()) for service in self.services)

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
