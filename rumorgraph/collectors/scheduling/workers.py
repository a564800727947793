"""Threads for requests. Daemons, so that a stalled request cannot keep the process from ending."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

K = TypeVar("K")
T = TypeVar("T")


class Workers(Generic[K, T]):
    """As many threads as there are calls under way. Use it from one thread."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[K, Callable[[], T]] | None] = SimpleQueue()
        self._results: SimpleQueue[tuple[K, T | Exception]] = SimpleQueue()
        self._threads = self._busy = 0

    def start(self, key: K, call: Callable[[], T]) -> None:
        self._calls.put((key, call))
        self._busy += 1
        if self._busy > self._threads:
            self._threads += 1
            threading.Thread(target=self._serve, daemon=True).start()

    def results(self, patience: float) -> list[tuple[K, T | Exception]]:
        """What each finished call returned or raised. Waits up to `patience` seconds for one."""
        finished = []
        with suppress(Empty):
            finished.append(self._results.get(timeout=patience))
            while True:
                finished.append(self._results.get_nowait())
        self._busy -= len(finished)
        return finished

    def close(self) -> None:
        for _ in range(self._threads):
            self._calls.put(None)

    def _serve(self) -> None:
        for key, call in iter(self._calls.get, None):
            try:
                self._results.put((key, call()))
            except Exception as error:
                self._results.put((key, error))
