"""What the collectors of rulings share: the recipe's choice, and the way into the tables."""

from collections.abc import Iterable
from itertools import islice

from rumorgraph.collectors.base import Collector, Job, OptionsT, Page
from rumorgraph.collectors.factchecks.candidates import CITED
from rumorgraph.collectors.factchecks.rows import Corrections, RulingRows
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.factchecks.wanted import Wanted, fingerprint
from rumorgraph.collectors.http import Refused, Reply
from rumorgraph.store import Database
from rumorgraph.urls import story_id

_BATCH = 2_000  # rulings
_KEY = ["claim_id", "story_id", "role"]
# The appearances that a source has given each ruling. A short link also has its `target`.
_NAMED = """
    SELECT factcheck_id, list({claim_id: claim_id, story_id: story_id, role: role, target: target})
    FROM appearances LEFT JOIN (
        SELECT story_id, links[1] AS target FROM stories WHERE kind = 'link') USING (story_id)
    WHERE role IN ('appearance', 'unresolved') AND source = ? GROUP BY ALL
"""


class Source(Collector[OptionsT]):
    _known: frozenset[str]
    _named: dict[str, list[dict[str, str]]]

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
        wanted, corrections = self.wanted(reply), Corrections(page.skipped)
        waiting, read, kept = iter(rulings), 0, []
        named: set[tuple[str, str]] = set()
        while some := list(islice(waiting, _BATCH)):
            rows = RulingRows(self.name, reply.at, wanted)
            rows.add(some)
            read += len(some)
            for name, table in corrections.settled(rows.batch()).items():
                page.add(name, table)
                if name == "factchecks":
                    kept += table["factcheck_id"].to_pylist()
                elif name == "appearances":
                    links = table.select(_KEY).to_pylist()
                    named |= {(x["claim_id"], x["story_id"]) for x in links if x["role"] != CITED}
        page.found += kept
        if whole:
            self._withdraw(page, kept, named)
        return read

    def _withdraw(self, page: Page, factchecks: list[str], named: set[tuple[str, str]]) -> None:
        """Remove the appearances that these rulings no longer name, even through a short link."""
        before = [row for key in dict.fromkeys(factchecks) for row in self._named.get(key, ())]
        named |= {
            (row["claim_id"], story_id(row["target"]))
            for row in before
            if row["target"] and (row["claim_id"], row["story_id"]) in named
        }
        for row in before:
            if (row["claim_id"], row["story_id"]) not in named:
                page.remove("appearances", **{name: row[name] for name in _KEY})
