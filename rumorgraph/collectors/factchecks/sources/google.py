"""Google's Fact Check Tools API. It names no appearances: those come from the review pages."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Self

from pydantic import Field, model_validator

from rumorgraph.collectors.base import Job, Page, Scope, Task
from rumorgraph.collectors.factchecks.records import find_rulings
from rumorgraph.collectors.factchecks.sources.base import Source
from rumorgraph.collectors.factchecks.wanted import Wanted
from rumorgraph.collectors.http import Reply, credential
from rumorgraph.errors import CredentialsError
from rumorgraph.recipe import Section
from rumorgraph.recipe.values import Domain, Variable, WebAddress
from rumorgraph.store import Database

PAGE_SIZE = 100
_HOW = "Enable the Fact Check Tools API in a Google Cloud project and create an API key there"
_PARAMETERS = {"query": "query", "publisher": "reviewPublisherSiteFilter"}


class GoogleOptions(Section):
    publishers: tuple[Domain, ...] = ()
    """Fact-checkers whose rulings are listed, such as `politifact.com`."""
    queries: tuple[str, ...] = ()
    """Searches across all fact-checkers."""
    max_results: int = Field(default=10_000, ge=1)
    """The most rulings to keep from each publisher or search."""
    key_env: Variable = "GOOGLE_API_KEY"
    """The environment variable that holds the API key."""
    url: WebAddress = "https://factchecktools.googleapis.com"
    """Where the API is."""

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.publishers or self.queries):
            raise ValueError("name some `publishers` or `queries`: the API cannot list everything")
        return self


class Google(Source[GoogleOptions]):
    Options = GoogleOptions
    renewed = frozenset(_PARAMETERS)

    def check_credentials(self) -> None:
        credential(self.options.key_env, _HOW)

    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        return [
            Task(kind, subject, part=self.choice, limit=self.options.max_results)
            for kind in _PARAMETERS
            for subject in self._subjects(kind)
        ]

    def fetch(self, job: Job) -> Reply:
        self.refuse_outdated(job, job.task.subject in self._subjects(job.kind))
        # A page token is valid only with the parameters that it came from.
        asked = job.cursor or self._first_page(job)
        reply = self.http.get(
            f"{self.options.url.rstrip('/')}/v1alpha1/claims:search",
            params=asked | {"key": credential(self.options.key_env, _HOW)},
            follow=False,
        )
        if reply.status in (401, 403) or (reply.status == 400 and b"API key" in reply.body):
            raise CredentialsError(
                f"Google refused the key in {self.options.key_env} (HTTP {reply.status}). {_HOW}."
            )
        reply.meta["asked"] = asked
        return reply

    def parse(self, job: Job, reply: Reply) -> Page:
        page = Page()
        if not reply.ok:
            page.end(job.task.subject, "refused", f"HTTP {reply.status}")
            return page
        answer = reply.json()
        count = self.add_rulings(page, reply, find_rulings(answer.get("claims")))
        if not (count or job.pages):
            page.end(job.task.subject, "no_verdicts", "Google has no ruling for it in the period")
        if token := answer.get("nextPageToken"):
            page.cursor = reply.meta["asked"] | {"pageToken": token}
        return page

    def _subjects(self, kind: str) -> tuple[str, ...]:
        return self.options.queries if kind == "query" else self.options.publishers

    def _first_page(self, job: Job) -> dict[str, Any]:
        claims, now = self.context.recipe.claims, datetime.now(UTC)
        asked = {
            _PARAMETERS[job.kind]: job.task.subject,
            "pageSize": PAGE_SIZE,
            "maxAgeDays": max(1, (now - Wanted(claims, now).since).days + 1),
        }
        return asked | ({"languageCode": claims.languages[0]} if len(claims.languages) == 1 else {})
