"""The Data Commons feed: one JSON file of ClaimReview, which needs no key."""

from collections.abc import Iterable

from rumorgraph.collectors.base import Job, Page, Scope, Task
from rumorgraph.collectors.factchecks.sources.base import Source
from rumorgraph.collectors.http import Reply, Retry
from rumorgraph.errors import ServiceError
from rumorgraph.recipe import Section
from rumorgraph.recipe.values import WebAddress
from rumorgraph.store import Database


class DataCommonsOptions(Section):
    url: WebAddress = (
        "https://storage.googleapis.com/datacommons-feeds/claimreview/latest/data.json"
    )
    """The feed, or any other JSON file of ClaimReview."""


class DataCommons(Source[DataCommonsOptions]):
    Options = DataCommonsOptions
    renewed = frozenset({"feed"})
    attempts = 4  # each is a download of the whole file

    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        return [Task("feed", self.options.url, part=self.choice)]

    def fetch(self, job: Job) -> Reply:
        self.refuse_outdated(job, job.task.subject == self.options.url)
        reply = self.http.get(job.task.subject, headers=job.memo, to_file=True)
        if not reply.ok and reply.status != 304:
            raise ServiceError(
                f"The feed at {reply.url} answered HTTP {reply.status}. "
                f"Check `url` in [sources.{self.name}]."
            )
        return reply

    def parse(self, job: Job, reply: Reply) -> Page:
        from rumorgraph.collectors.factchecks.records import find_rulings
        from rumorgraph.collectors.factchecks.streaming import json_pieces, parse_piece
        from rumorgraph.collectors.web.polite import validators

        if reply.file is None:
            return Page()  # it has not changed
        page = Page()
        try:
            with reply.file.open("rb") as file:
                pieces = map(parse_piece, json_pieces(file))
                rulings = (one for records in pieces for one in find_rulings(records))
                page.reported = self.add_rulings(page, reply, rulings, whole=True)
        except ValueError as error:
            raise Retry(f"the feed cannot be read: {error}") from None
        page.memo = validators(reply) if page.reported else {}
        if not page.reported:
            page.end(job.task.subject, "no_verdicts", "the feed holds no ClaimReview")
        return page
