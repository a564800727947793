"""One verb's use of the network: the recipe's collectors, their scheduler, and Ctrl-C."""

import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rumorgraph.collectors.base import Collector, Context, Scope, Task
from rumorgraph.collectors.configured import platform_tables, source_tables
from rumorgraph.collectors.http import Http
from rumorgraph.collectors.http.guard import named_origins
from rumorgraph.collectors.scheduling.scheduler import Scheduler
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.errors import ServiceError
from rumorgraph.recipe import Recipe
from rumorgraph.store import Database, Store
from rumorgraph.store.sql import scalar


class Session:
    def __init__(self, recipe: Recipe, folder: Path, store: Store) -> None:
        named = named_origins(
            [recipe.sources, recipe.platforms, recipe.claims.model_dump(exclude_defaults=True)]
        )
        self.http = Http(recipe.collect, store.folder / "downloads", named)
        self.context = context = Context(recipe, self.http, folder)
        self.store = store
        self.sources: list[Collector] = [
            kind(name, options, context) for name, kind, options in source_tables(recipe, folder)
        ]
        self.platforms: list[Platform[Any]] = [
            kind(name, options, context) for name, kind, options in platform_tables(recipe, folder)
        ]
        self.labelled: list[str] | None = None  # the tables' state at the last labelling
        self.scheduler: Scheduler

    def pages(self, only: Sequence[Task] | None = None) -> Collector:
        """The collector of story pages, with its own plan or with `only` these tasks."""
        from rumorgraph.collectors.stories import StoryPages

        class Pages(StoryPages):
            def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
                return super().plan(db, scope) if only is None else only

        return Pages("pages", StoryPages.Options(), self.context)

    def check_credentials(self, collectors: Sequence[Collector]) -> None:
        for collector in collectors:
            collector.check_credentials()

    def close(self) -> None:
        self.http.close()

    @contextmanager
    def running(self, verb: str) -> Iterator[None]:
        """Hold the writer's lock and the journal, so that `run` can be called."""
        with closing(self), self.store.writing(verb), self.store.journal() as journal:
            self.scheduler = Scheduler(self.store, journal, verb)
            yield

    def run(self, collectors: Sequence[Collector], scope: Scope) -> None:
        if collectors:
            with stopping_on_interrupt(self.scheduler.interrupted):
                self.scheduler.run(collectors, scope)

    def recover(self) -> None:
        """Put into the tables whatever a crash left only in the journal."""
        for collector in (*self.sources, *self.platforms, self.pages()):
            if self.scheduler.replies.behind(collector.name):
                self.scheduler.recover(self.scheduler.service(collector))

    def requests(self) -> int:
        return sum(tally.requests for tally in self.scheduler.tallies.values())

    def result(self) -> dict[str, Any]:
        """What was done. Raises what stopped a service, now that the others have finished."""
        tallies = self.scheduler.tallies
        stops = {name: tally.stopped for name, tally in tallies.items() if tally.stopped}
        for collector in (*self.sources, *self.platforms):
            tally = tallies.get(collector.name)
            if tally and tally.last_failure and not tally.answered:
                cause = ServiceError(f"No request was answered: {tally.last_failure}.")
                stops.setdefault(collector.name, cause)
        if stops:
            causes = "\n".join(f"{name} stopped. {error}" for name, error in stops.items())
            kind = type(next(iter(stops.values())))
            raise kind(f"{causes}\nAll that was collected is kept; run again to go on from there.")
        services = {name: tally.summary() for name, tally in tallies.items()}
        for platform in self.platforms:
            if platform.name in services and (note := self._budget_note(platform)):
                services[platform.name]["notes"].append(note)
        return {
            "requests": self.requests(),
            "spent": round(sum(service["spent"] for service in services.values()), 6),
            "services": services,
        }

    def _budget_note(self, platform: Platform[Any]) -> str | None:
        if not platform.paid:
            return None
        where = f"[platforms.{platform.name}]"
        if platform.budget() == (None, None):
            return f"nothing was bought: set `budget` or `monthly_budget`, in dollars, in {where}"
        with self.store.reading() as db:
            query = "SELECT count(*) FROM fetches WHERE service = ? AND outcome = 'over_budget'"
            cut = scalar(db, query, [platform.name])
        return f"the budget cut {cut:,} of its fetches short; raise it in {where}" if cut else None


@contextmanager
def stopping_on_interrupt(interrupted: threading.Event) -> Iterator[None]:
    """The first Ctrl-C sets the event, so that work in flight is saved. A second ends at once."""
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return

    def handle(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
