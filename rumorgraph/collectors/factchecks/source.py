"""What the collectors of rulings share: the recipe's choice, and the way into the tables."""

from collections.abc import Iterable

from rumorgraph.collectors.base import Collector, Job, OptionsT, Page
from rumorgraph.collectors.factchecks.rows import RulingRows
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.factchecks.wanted import Wanted, fingerprint
from rumorgraph.collectors.http import Refused, Reply
from rumorgraph.store import Database


class Source(Collector[OptionsT]):
    _known: frozenset[str] = frozenset()

    @property
    def choice(self) -> str:
        """The `part` of every task, so that a wider recipe asks again."""
        return fingerprint(self.context.recipe.claims, self.chosen_by())

    def chosen_by(self) -> str:
        """Those of the source's own options that change what a reply yields."""
        return ""

    def prepare(self, db: Database) -> None:
        stored = db.execute("SELECT factcheck_id FROM factchecks").fetchall()
        self._known = frozenset(key for (key,) in stored)

    def refuse_outdated(self, job: Job, current: bool = True) -> None:
        """A refresh reopens the tasks of earlier recipes too."""
        if job.task.part != self.choice or not current:
            raise Refused("superseded", "the recipe no longer asks for it")

    def wanted(self, reply: Reply) -> Wanted:
        return Wanted(self.context.recipe.claims, reply.at, self._known)

    def add_rulings(self, page: Page, reply: Reply, rulings: Iterable[Ruling]) -> int:
        """Adds those that the recipe wants. Returns how many there were in all."""
        rows = RulingRows(self.name, page.add, page.skipped, reply.at, self.wanted(reply))
        count = rows.add_all(rulings)
        page.found += rows.kept
        return count
