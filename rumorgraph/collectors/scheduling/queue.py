"""The order in which one service's jobs go out."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from rumorgraph.store.tasks.log import Entry
from rumorgraph.store.tasks.work import Job

_Ranked = tuple[int, int, Entry]  # a job's id is unique, so entries are never compared


@dataclass
class Lane:
    flying: int = 0
    paused_until: float = 0.0
    why: str = ""
    failures: int = 0  # in a row
    parked: list[_Ranked] = field(default_factory=list)


class FairQueue:
    """Classes take turns, and within a class stories do: each page sends a job further back."""

    def __init__(self, lane_of: Callable[[Job], str], width: int) -> None:
        self.lanes: defaultdict[str, Lane] = defaultdict(Lane)
        self._lane_of = lane_of
        self._width = width
        self._ready: defaultdict[str, list[_Ranked]] = defaultdict(list)
        self._timers: list[tuple[float, int, Entry | Lane]] = []
        self._served: Counter[str] = Counter()
        self._ticket = count()
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def lane(self, job: Job) -> Lane:
        return self.lanes[self._lane_of(job)]

    def put(self, entry: Entry, not_before: float = 0.0) -> None:
        self._size += 1
        if not_before:
            heapq.heappush(self._timers, (not_before, next(self._ticket), entry))
        else:
            self._make_ready(entry)

    def take(self, now: float, spent: Callable[[str], Any]) -> Entry | None:
        """The next job whose lane is free. Call `release` with its lane when it is over."""
        while self._timers and self._timers[0][0] <= now:
            due = heapq.heappop(self._timers)[2]
            if isinstance(due, Lane):
                self._unpark(due, now)
            else:
                self._make_ready(due)
        while labels := [label for label, ready in self._ready.items() if ready]:
            label = min(labels, key=lambda name: (spent(name), self._served[name]))
            ranked = heapq.heappop(self._ready[label])
            lane = self.lane(ranked[2].job)
            if lane.paused_until > now or lane.flying >= self._width:
                heapq.heappush(lane.parked, ranked)
                continue
            lane.flying += 1
            self._served[label] += 1
            self._size -= 1
            return ranked[2]
        return None

    def release(self, lane: Lane, now: float) -> None:
        lane.flying -= 1
        self._unpark(lane, now)

    def pause(self, lane: Lane, until: float, why: str) -> None:
        if until > lane.paused_until:
            lane.paused_until, lane.why = until, why
            heapq.heappush(self._timers, (until, next(self._ticket), lane))

    def next_timer(self) -> float | None:
        return self._timers[0][0] if self._timers else None

    def waits(self, now: float) -> Iterator[tuple[float, str]]:
        """What is being waited for, and until when."""
        for until, _, due in self._timers:
            if until > now:
                yield until, due.why if isinstance(due, Lane) else "another try"

    def _make_ready(self, entry: Entry) -> None:
        job = entry.job
        heapq.heappush(self._ready[job.task.label], (entry.turn + job.pages, job.id, entry))

    def _unpark(self, lane: Lane, now: float) -> None:
        if lane.paused_until <= now:
            for _ in range(min(len(lane.parked), self._width - lane.flying)):
                self._make_ready(heapq.heappop(lane.parked)[2])
