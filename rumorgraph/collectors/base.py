"""The interface under every source of fact-checks, pages and posts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from rumorgraph.collectors.http import Http, Reply
from rumorgraph.collectors.page import Page
from rumorgraph.recipe import Recipe, Section
from rumorgraph.store import Database
from rumorgraph.store.tasks.spend import Ledger
from rumorgraph.store.tasks.work import Job, Task

OptionsT = TypeVar("OptionsT", bound=Section)


@dataclass(frozen=True)
class Context:
    recipe: Recipe
    http: Http
    folder: Path  # the workspace


@dataclass(frozen=True)
class Scope:
    """What one pass of collection is about."""

    # claims, stories, terms, counts, posts or follows; in a refresh also revisit and deletions;
    # or restore
    stage: str
    stories: Mapping[str, str] = field(default_factory=dict)  # id -> class, most wanted first
    sample: float = 0.0  # in a pilot, the share of the budget that it may use
    finished: bool = True  # false when concluding a pass that had to stop
    visit: str = ""  # names the refresh under way, in which finished work may be asked for again
    due: frozenset[str] = frozenset()  # the stories that this refresh looks at again
    hot: frozenset[str] = frozenset()  # those of them that were spreading at the last one
    now: datetime = field(default_factory=lambda: datetime.now(UTC))


class Collector(ABC, Generic[OptionsT]):
    """Says what to ask for, makes one request, and reads one reply.

    The scheduler does the rest: order, concurrency, retries, paging, budget, journal and tables.
    """

    Options: ClassVar[type[Section]] = Section
    batch_sizes: ClassVar[Mapping[str, int]] = {}  # kind -> the most tasks in one request
    renewed: ClassVar[frozenset[str]] = frozenset()  # kinds that every refresh asks for again
    lane_width: ClassVar[int | None] = None  # the most requests at once in one lane
    attempts: ClassVar[int | None] = None  # fewer tries than the recipe's, for dead hosts

    def __init__(self, name: str, options: OptionsT, context: Context) -> None:
        """Must be cheap, and must work without credentials or a network."""
        self.name = name
        self.options = options
        self.context = context
        self.http = context.http
        self.ledger: Ledger | None = None  # set while the scheduler runs it

    def check_credentials(self) -> None:
        """Raise CredentialsError, with the remedy, if they are missing or refused."""

    def prepare(self, db: Database) -> None:
        """Load what `parse` needs to know of the tables. Called before any reply is parsed."""

    @abstractmethod
    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        """Every task that the tables call for now. Those already known are ignored.

        Called again each time that all tasks are done and their rows committed, until it gives
        nothing new. `db` also has `tasks`: this service's, with their outcomes.
        """

    @abstractmethod
    def fetch(self, job: Job) -> Reply:
        """Ask for the job's next page. Runs in a worker thread."""

    @abstractmethod
    def parse(self, job: Job, reply: Reply) -> Page:
        """Read a reply, with no network: after a crash it is read again from the journal."""

    def read(self, job: Job, reply: Reply) -> Page:
        """`parse`, and whatever a family of collectors does to every page."""
        page = self.parse(job, reply)
        page.screen()
        return page

    def conclude(self, db: Database, scope: Scope) -> Page:
        """Rows that follow from all that a pass has collected."""
        return Page()

    def fits(self, tasks: Sequence[Task]) -> bool:
        """Whether these tasks of one kind can share a request."""
        return len(tasks) <= self.batch_sizes.get(tasks[0].kind, 1)

    def lane(self, job: Job) -> str:
        """Jobs in one lane wait together for a rate limit; other lanes go on."""
        return job.kind

    def budget(self) -> tuple[float | None, float | None]:
        """The caps on spend, in dollars: in total, and for a calendar month."""
        return None, None

    def cost(self, job: Job) -> float:
        """The most, in dollars, that the job's next request can cost."""
        return 0.0
