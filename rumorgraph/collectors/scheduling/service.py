"""One collector at work: which request goes next, and what each answer means for its job."""

import time
import zlib
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from rumorgraph.collectors.base import Collector
from rumorgraph.collectors.http import Refused, Retry, Wait, scrub
from rumorgraph.collectors.http.failures import pause
from rumorgraph.collectors.page import Page
from rumorgraph.collectors.scheduling.exchange import Answer
from rumorgraph.collectors.scheduling.pending import Pending
from rumorgraph.collectors.scheduling.queue import FairQueue, Lane
from rumorgraph.errors import CredentialsError, ServiceError
from rumorgraph.store.tasks.log import Entry, TaskLog, counted
from rumorgraph.store.tasks.replies import Replies
from rumorgraph.store.tasks.spend import MILLION, Ledger, millionths
from rumorgraph.store.tasks.work import FAILED, LIMIT, OK, OVER_BUDGET, Ending, Job

MAX_EMPTY_PAGES = 300
REPEATS = 3  # tries before a cursor that comes back is believed to be the end
DEAD_LANE = 60  # failures in a row, after which each job there gets one try
_TRAIL = 32


@dataclass
class Tally:
    """What one service did in this run."""

    requests: int = 0
    answered: int = 0
    spent: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    last_failure: str | None = None
    stopped: Exception | None = None

    def summary(self) -> dict[str, Any]:
        failed = f"what failed is tried again in the next run ({self.last_failure})"
        return {
            "requests": self.requests,
            "outcomes": dict(sorted(self.outcomes.items())),
            "skipped": dict(sorted(self.skipped.items())),
            "spent": self.spent / MILLION,
            "notes": self.notes + [failed] * bool(self.last_failure),
        }


@dataclass(frozen=True)
class Flight:
    entry: Entry
    job: Job  # as asked: the budget may have made its page smaller
    lane: Lane
    reservation: int | None
    reserved: int


class Service:
    """Its methods run in the scheduler's thread, inside the scheduler's journal transaction."""

    def __init__(self, collector: Collector, log: TaskLog, replies: Replies, tally: Tally) -> None:
        self.collector = collector
        self.name = collector.name
        self.settings = collector.context.recipe.collect
        self.log = log
        self.ledger = collector.ledger = Ledger(log.journal, self.name, *collector.budget())
        self.replies = replies
        self.tally = tally
        self.queue = FairQueue(collector.lane, collector.lane_width or self.settings.concurrency)
        self.pending = Pending()
        self.flying = 0
        self.done = False
        self._attempts = min(collector.attempts or self.settings.attempts, self.settings.attempts)

    def enqueue(self, jobs: list[int] | None = None) -> None:
        for entry in self.log.entries(jobs):
            self.queue.put(entry)

    def next_timer(self) -> float | None:
        """When a pause ends, if a request could then go."""
        busy = self.tally.stopped or self.flying >= self.settings.concurrency
        return None if busy else self.queue.next_timer()

    def next_flight(self) -> Flight | None:
        while self.flying < self.settings.concurrency and not self.tally.stopped:
            now = time.time()
            entry = self.queue.take(now, self.ledger.by_label.__getitem__)
            if entry is None:
                return None
            job, lane = entry.job, self.queue.lane(entry.job)
            cost = millionths(self.collector.cost(job))
            if cost and cost > self.ledger.left:
                if self.flying:  # what they do not use of their reservations comes back
                    self.queue.release(lane, now)
                    self.queue.put(entry)
                    return None
                job, cost = self._affordable(job)
            if cost and cost > self.ledger.left:
                self.queue.release(lane, now)
                self._end(job, Ending(OVER_BUDGET, "the budget does not cover it"))
                continue
            reservation = self.ledger.reserve(job.task.label, job.id, cost) if cost else None
            self.flying += 1
            return Flight(entry, job, lane, reservation, cost)
        return None

    def land(self, flight: Flight, result: Answer | Exception) -> None:
        self.flying -= 1
        self._charge(flight, result)
        self.tally.requests += not isinstance(result, Wait) or result.refused
        entry = flight.entry
        match result:
            case Answer():
                self._answered(flight, result)
            case Wait():
                self._wait(flight, result)
            case Retry():
                self._failed(flight, str(result))
            case Refused():
                self._end(entry.job, Ending(result.outcome, scrub(result.detail)))
            case CredentialsError() | ServiceError():
                self.tally.stopped = self.tally.stopped or type(result)(scrub(str(result)))
                self.queue.put(entry)
            case _:
                self.tally.stopped = result  # a fault of ours, raised once the rest is saved
                self.queue.put(entry)
        self.queue.release(flight.lane, time.time())

    def _affordable(self, job: Job) -> tuple[Job, int]:
        """The job with the largest page that the budget covers, or else its smallest."""
        room = min(job.room or 1024, 1024)
        while True:
            job = replace(job, room=room)
            cost = millionths(self.collector.cost(job))
            if cost <= self.ledger.left or room == 1:
                return job, cost
            room = room * 3 // 4

    def _charge(self, flight: Flight, result: Answer | Exception) -> None:
        if flight.reservation is None:
            return
        cost = flight.reserved  # a reply that was lost on the way may have been charged in full
        if isinstance(result, Answer) and result.page.cost is not None:
            cost = millionths(result.page.cost)
        elif isinstance(result, Wait | CredentialsError | ServiceError) or (
            isinstance(result, Retry | Refused) and result.free
        ):
            cost = 0
        self.ledger.settle(flight.reservation, cost)
        self.tally.spent += cost

    def _answered(self, flight: Flight, answer: Answer) -> None:
        entry, page = flight.entry, answer.page
        mark = zlib.crc32(orjson.dumps(page.token or page.cursor, option=orjson.OPT_SORT_KEYS))
        repeated = page.cursor is not None and mark in entry.trail
        if repeated and entry.failures < min(REPEATS, self._attempts - 1):
            self._failed(flight, "the cursor repeats")
            return
        flight.lane.failures = entry.failures = 0
        self.tally.answered += 1
        self.tally.skipped += page.skipped
        if answer.packed:
            number = self.replies.save(self.name, entry.job.id, answer.packed)
            self.pending.add(page, answer.at, number)

        job = entry.job
        collected = page.collected
        if collected is None:
            alone = len(job.tasks) == 1
            collected = {job.task.subject: len(page.found)} if alone else Counter(page.found)
        memo = job.memo if page.memo is None else page.memo
        job = replace(job, cursor=page.cursor, pages=job.pages + 1, memo=memo)
        # Hits that belong to no task count too, or a loose search could go on without end.
        entry.job = job = counted(job, job.collected + len(page.found))
        entry.trail = [*entry.trail[-_TRAIL:], mark] if page.cursor is not None else []
        entry.empty = 0 if page.found or page.rows or page.tables else entry.empty + 1
        self.log.advance(entry, answer.at.timestamp(), collected, page.reported)
        if page.tasks:
            inherited: dict[str, Any] = {"story": job.task.story, "label": job.task.label}
            tasks = [task if task.story else replace(task, **inherited) for task in page.tasks]
            self.enqueue(self.log.add(tasks, self.collector.fits))

        if page.cursor is None or page.cut == LIMIT:
            cut = page.cut
        elif repeated:
            cut = "the service's cursor repeats"
        elif entry.empty >= MAX_EMPTY_PAGES:
            cut = "the service's pages stay empty"
        elif job.room is not None and job.room <= 0:
            cut = LIMIT
        else:
            self.queue.put(entry)
            return
        self._end(job, Ending(OK, cut or "", complete=not cut), page)

    def _wait(self, flight: Flight, wait: Wait) -> None:
        entry, now = flight.entry, time.time()
        entry.failures += wait.refused
        until = max(wait.until, now + pause(self.settings, entry.failures) * (not wait.until))
        # Others who share the allowance can use it up first, so a 429 is given more tries.
        if until - now > self.settings.max_wait or entry.failures >= 2 * self._attempts:
            self._end(entry.job, Ending(FAILED, f"held up by {wait}"))
        else:
            self.queue.pause(flight.lane, until, str(wait))
            self.queue.put(entry)

    def _failed(self, flight: Flight, why: str) -> None:
        entry = flight.entry
        entry.failures += 1
        flight.lane.failures += 1
        if entry.failures >= self._attempts or flight.lane.failures >= DEAD_LANE:
            self._end(entry.job, Ending(FAILED, scrub(why)))
        else:
            self.queue.put(entry, time.time() + pause(self.settings, entry.failures))

    def _end(self, job: Job, ending: Ending, page: Page | None = None) -> None:
        endings = dict.fromkeys(job.subjects, ending)
        for subject, (outcome, detail) in (page.outcomes if page else {}).items():
            if subject in endings:
                endings[subject] = Ending(outcome, scrub(detail), complete=outcome == OK)
        self.log.finish(job, endings)
        self.tally.outcomes.update(each.outcome for each in endings.values())
        if ending.outcome == FAILED:
            self.tally.last_failure = ending.detail
