"""Runs collectors side by side, each in rounds: plan, ask, commit, and plan again.

Plans are made from the tables alone, and only when nothing is left to ask. So the result does not
depend on the order in which replies arrive, nor on where a run was killed.
"""

import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from rumorgraph.collectors.base import Collector, Scope
from rumorgraph.collectors.http import Refused, Retry
from rumorgraph.collectors.scheduling.display import Display, status
from rumorgraph.collectors.scheduling.exchange import Answer, exchange, read_again
from rumorgraph.collectors.scheduling.pending import Pending
from rumorgraph.collectors.scheduling.service import Flight, Service, Tally
from rumorgraph.collectors.scheduling.workers import Workers
from rumorgraph.errors import RumorgraphError
from rumorgraph.store import Database, Store
from rumorgraph.store.journal import atomic
from rumorgraph.store.tasks import tables
from rumorgraph.store.tasks.log import TaskLog
from rumorgraph.store.tasks.replies import SET_PARSED, Replies

COMMIT_ROWS = 200_000
COMMIT_SECONDS = 60.0
GRACE_SECONDS = 3.0  # for the requests in flight at Ctrl-C

_Departure = tuple[Service, Flight]
_Landing = tuple[_Departure, Answer | Exception]


class Scheduler:
    """Only the thread that calls `run` touches the journal. The caller holds the writer's lock."""

    def __init__(self, store: Store, journal: sqlite3.Connection, verb: str = "collect") -> None:
        tables.create(journal)
        self.store = store
        self.journal = journal
        self.verb = verb
        self.replies = Replies(journal, store.folder)
        self.tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self.interrupted = threading.Event()
        self._logs: dict[str, TaskLog] = {}
        self._retried: set[str] = set()

    def run(self, collectors: Sequence[Collector], scope: Scope) -> None:
        """Return when each collector has nothing more to ask, or has had to stop."""
        services = [self.service(collector) for collector in collectors]
        # A kill loses nothing either way. Only a reservation must also outlast a power cut.
        paid = any(cap for collector in collectors for cap in collector.budget())
        self.journal.execute(f"PRAGMA synchronous = {'FULL' if paid else 'NORMAL'}")
        self.replies.sweep()
        for service in services:
            self.recover(service)
            with atomic(self.journal):
                if service.name not in self._retried:
                    self._retried.add(service.name)
                    service.log.retry_passing()
            service.enqueue()
        workers: Workers[_Departure, Answer] = Workers()
        display = Display(scope.stage, services)
        with status() as show, closing(workers):
            self._work(services, scope, workers, partial(show, display.text))
        for service in services:
            if not service.done:
                self.conclude(service, replace(scope, finished=False))
        self.replies.sweep()
        for service in services:
            if (fault := service.tally.stopped) and not isinstance(fault, RumorgraphError):
                raise fault
        if self.interrupted.is_set():
            raise KeyboardInterrupt

    def service(self, collector: Collector) -> Service:
        name = collector.name
        log = self._logs.setdefault(name, TaskLog(self.journal, name))
        return Service(collector, log, self.replies, self.tallies[name])

    def recover(self, service: Service) -> None:
        """Bring the tables up to the journal."""
        with self.store.reading() as db:
            service.collector.prepare(db)
        behind = self.replies.behind(service.name)
        for stored in self.replies.unparsed(service.name) if behind else ():
            service.pending.last_reply = stored.id
            # It was readable when it came, but its job may be gone, or the recipe another.
            with suppress(Retry, Refused, IndexError):
                job = service.log.entries([stored.job])[0].job
                service.pending.add(*read_again(service.collector, job, stored))
        self.commit(service)

    def commit(self, service: Service, *statements: tuple[str, Sequence[object]]) -> None:
        fetches, pending = service.log.unwritten(), service.pending
        if not (fetches or pending.size or pending.last_reply or statements):
            return
        with self.store.transaction(self.verb) as change:
            pending.write(change)
            change.observe("fetches", [row | {"deleted": False} for row in fetches])
            change.execute(*service.log.written())
            if pending.last_reply:
                change.execute(SET_PARSED, [service.name, pending.last_reply])
            for statement in statements:
                change.execute(*statement)
        service.pending = Pending()

    @contextmanager
    def planning(self, service: Service) -> Iterator[Database]:
        with self.store.reading() as db:
            db.register("tasks", service.log.table())
            yield db

    def _work(
        self,
        services: list[Service],
        scope: Scope,
        workers: Workers[_Departure, Answer],
        show: Callable[[], None],
    ) -> None:
        committed = time.monotonic()
        landed: list[_Landing] = []
        deadline = None
        while True:
            if self.interrupted.is_set():
                deadline = deadline or time.monotonic() + GRACE_SECONDS
            for service, flight in self._turn_over(services, landed, sending=not deadline):
                ask = partial(exchange, service.collector, flight.job, self.replies)
                workers.start((service, flight), ask)
            if deadline and (time.monotonic() > deadline or not any(s.flying for s in services)):
                return
            active = [s for s in services if s.flying or not (s.done or s.tally.stopped)]
            if not active:
                return
            idle = [s for s in active if not (s.flying or s.queue or deadline)]
            for service in idle:
                self._next_round(service, scope)
            overdue = time.monotonic() - committed > COMMIT_SECONDS
            for service in services:
                if overdue or service.pending.size > COMMIT_ROWS:
                    self.commit(service)
                    committed = time.monotonic()
            show()
            landed = workers.results(0 if idle else _patience(active))

    def _turn_over(
        self, services: list[Service], landed: list[_Landing], sending: bool
    ) -> list[_Departure]:
        """Save the answers and the next reservations together. Only then may requests go."""
        departures = []
        with atomic(self.journal):
            for (service, flight), result in landed:
                service.land(flight, result)
            for service in services:
                while sending and (following := service.next_flight()):
                    departures.append((service, following))
        return departures

    def _next_round(self, service: Service, scope: Scope) -> None:
        self.commit(service)
        with self.planning(service) as db:
            tasks = list(service.collector.plan(db, scope))
            with atomic(self.journal):
                jobs = service.log.add(tasks, service.collector.fits)
            if not jobs:
                service.pending.add(service.collector.conclude(db, scope), datetime.now(UTC))
                service.done = True
        service.enqueue(jobs)
        self.commit(service)

    def conclude(self, service: Service, scope: Scope) -> None:
        """Leave the tables usable although the service's work is unfinished."""
        self.commit(service)
        with self.planning(service) as db:
            service.pending.add(service.collector.conclude(db, scope), datetime.now(UTC))
        self.commit(service)


def _patience(services: list[Service]) -> float:
    """How long the scheduler can wait for an answer before a pause ends or progress is due."""
    timers = [timer - time.time() for s in services if (timer := s.next_timer())]
    return max(0.005, min([0.25, *timers]))
