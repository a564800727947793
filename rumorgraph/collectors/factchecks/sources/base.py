"""What the collectors of rulings share: the recipe's choice, and the way into the tables."""

from collections.abc import Iterable

from rumorgraph.collectors.base import Collector, Job, OptionsT, Page
from rumorgraph.collectors.factchecks.rows import Named, RulingRows
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.factchecks.wanted import Wanted, fingerprint
from rumorgraph.collectors.http import Refused, Reply
from rumorgraph.store import Database

_NAMED = """
    SELECT factcheck_id, list({claim_id: claim_id, story_id: story_id, role: role, source: source})
    FROM appearances
    WHERE role IN ('appearance', 'unresolved') AND (source = ? OR source IS NULL) GROUP BY ALL
"""


class Source(Collector[OptionsT]):
    _known: frozenset[str]
    _named: Named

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
        self._named = dict(db.execute(_NAMED, [self.name]).fetchall())

    def refuse_outdated(self, job: Job, current: bool = True) -> None:
        """A refresh reopens the tasks of earlier recipes too."""
        if job.task.part != self.choice or not current:
            raise Refused("superseded", "the recipe no longer asks for it")

    def wanted(self, reply: Reply) -> Wanted:
        return Wanted(self.context.recipe.claims, reply.at, self._known)

    def add_rulings(
        self, page: Page, reply: Reply, rulings: Iterable[Ruling], *, whole: bool = False
    ) -> int:
        """Adds those that the recipe wants. Returns how many there were in all.

        `whole` rulings come with all their appearances, so one that is missing was withdrawn.
        """
        named = self._named if whole else None
        rows = RulingRows(self.name, page.add, page.skipped, reply.at, self.wanted(reply), named)
        count = rows.add_all(rulings)
        page.found += rows.kept
        for key in rows.withdrawn():
            page.remove("appearances", **key)
        return count
