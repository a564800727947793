"""X's daily snapshots of Community Notes: first which notes are helpful, then what those say."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from rumorgraph.collectors.base import Job, Page, Scope, Task
from rumorgraph.collectors.factchecks.sources.base import Source
from rumorgraph.collectors.http import Reply, Retry
from rumorgraph.recipe import Section
from rumorgraph.recipe.values import WebAddress
from rumorgraph.store import Database
from rumorgraph.store.sql import scalar
from rumorgraph.store.tasks.work import FAILED

DAYS_BACK = 10
MAX_PARTS = 200
_FILES = {"statuses": "noteStatusHistory", "notes": "notes"}
_NO_SNAPSHOT = (
    f"no snapshot of the last {DAYS_BACK} days is there. Download the notes and their status "
    "history from x.com/i/communitynotes/download-data and run "
    "`rumorgraph import community-notes`"
)


class NotesOptions(Section):
    url: WebAddress = "https://ton.twimg.com/birdwatch-public-data"
    """The folder of the daily snapshots. X does not document it, so it may move."""


class CommunityNotes(Source[NotesOptions]):
    Options = NotesOptions
    renewed = frozenset({"statuses"})
    attempts = 4

    _helpful: dict[str, bool]

    def prepare(self, db: Database) -> None:
        super().prepare(db)
        self._helpful = dict(db.execute("SELECT note_id, helpful FROM notes").fetchall())

    def plan(self, db: Database, scope: Scope) -> Iterable[Task]:
        yield Task("statuses", self.options.url, part=self.choice)
        if day := self._whole_day(db):
            self.prepare(db)
            yield Task("notes", day, part=self.choice)

    def fetch(self, job: Job) -> Reply:
        self.refuse_outdated(job, job.kind == "notes" or job.task.subject == self.options.url)
        day, part = self._place(job)
        name = _FILES[job.kind]
        folder = f"{self.options.url.rstrip('/')}/{day.replace('-', '/')}/{name}"
        reply = self.http.get(f"{folder}/{name}-{part:05d}.zip", to_file=True)
        reply.meta = {"day": day, "part": part}
        return reply

    def parse(self, job: Job, reply: Reply) -> Page:
        page, day, part = Page(), reply.meta["day"], reply.meta["part"]
        if reply.file:
            try:
                read = self._statuses if job.kind == "statuses" else self._notes
                read(reply.file, reply, page)
            except ValueError as error:
                raise Retry(f"cannot read {reply.url}: {error}") from None
            page.cursor = [day, part + 1] if part + 1 < MAX_PARTS else None
            page.cut = None if page.cursor else f"more than {MAX_PARTS} parts"
        elif reply.status not in (403, 404) or (part == 0 and job.kind == "notes"):
            raise Retry(f"HTTP {reply.status} for {reply.url}")
        elif part == 0 and (reply.at.date() - date.fromisoformat(day)).days >= DAYS_BACK:
            page.end(job.task.subject, FAILED, _NO_SNAPSHOT)
        elif part == 0:
            page.cursor = [str(date.fromisoformat(day) - timedelta(1)), 0]
        return page

    def conclude(self, db: Database, scope: Scope) -> Page:
        """A note that its author deleted keeps its status, and only leaves the file of notes."""
        page, day = Page(), self._whole_day(db)
        read = "SELECT count(*) FROM tasks WHERE kind = 'notes' AND subject = ? AND complete = 1"
        if day and db.execute(read, [day]).fetchall()[0][0]:
            gone = """SELECT factcheck_id FROM factchecks JOIN notes
                ON factcheck_id = 'note:' || note_id WHERE text_day < ?"""
            for (key,) in db.execute(gone, [day]).fetchall():
                page.remove("factchecks", factcheck_id=key)
        return page

    def _whole_day(self, db: Database) -> str | None:
        """The day of the statuses in the tables, if all of them are there."""
        unread = """SELECT count(*) FROM tasks
            WHERE kind = 'statuses' AND complete IS DISTINCT FROM 1
            AND outcome IS DISTINCT FROM 'superseded'"""
        day = db.execute("SELECT max(status_day) FROM notes").fetchall()[0][0]
        return None if scalar(db, unread) else day

    def _place(self, job: Job) -> tuple[str, int]:
        """The day and the part to ask for."""
        if job.kind == "notes":
            return job.cursor or (job.task.subject, 0)
        today = datetime.now(UTC).date()
        if job.cursor and job.cursor[0] >= str(today - timedelta(DAYS_BACK)):
            return job.cursor
        return str(today), 0  # also for a run that stopped long ago

    def _statuses(self, file: Path, reply: Reply, page: Page) -> None:
        from rumorgraph.collectors.factchecks import notes

        for note, helpful in notes.read_statuses(file, self._helpful, page.skipped):
            page.add(
                "notes", {"note_id": note, "helpful": helpful, "status_day": reply.meta["day"]}
            )
            if not helpful and notes.factcheck_id(note) in self._known:
                page.remove("factchecks", factcheck_id=notes.factcheck_id(note))

    def _notes(self, file: Path, reply: Reply, page: Page) -> None:
        from rumorgraph.collectors.factchecks import notes

        wanted = self.wanted(reply)
        helpful = {note for note, is_helpful in self._helpful.items() if is_helpful}
        for note, ruling in notes.read_notes(file, helpful, page.skipped):
            key = notes.factcheck_id(note)
            if reason := wanted.refusal(ruling, key, None):
                page.skipped[reason] += 1
                continue
            page.found.append(key)
            page.add("notes", {"note_id": note, "text_day": reply.meta["day"]})
            for table, row in notes.note_rows(note, ruling, self.name).items():
                page.add(table, row)
