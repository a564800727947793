"""One service's tasks: what is to do, how far each got, and how each ended."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.store.tasks import tables
from rumorgraph.store.tasks.work import CHECKS, FAILED, LIMIT, OK, PASSING, Ending, Job, Task

_KEY = "service = ? AND kind = ? AND subject = ? AND part = ?"
_AMONG = "IN (SELECT value FROM json_each(?))"
_UNFINISHED = "outcome = NULL, detail = NULL, complete = NULL, finished_at = NULL"
_SCHEMA = pa.schema(
    dict.fromkeys(("kind", "subject", "part", "args", "story", "outcome", "detail"), pa.string())
    | dict.fromkeys(("job", "limit", "reported", "collected", "complete"), pa.int64())
    | {"finished_at": pa.float64()}
)


@dataclass
class Entry:
    """An open job, with what only the scheduler needs to know of it."""

    job: Job
    turn: int
    trail: list[int]
    empty: int = 0
    failures: int = 0  # of its next page, in this run


class TaskLog:
    """Methods that write expect the caller's transaction."""

    def __init__(self, journal: sqlite3.Connection, service: str) -> None:
        self.journal = journal
        self.service = service
        self._table: pa.Table | None = None
        self._ran: set[int] = set()  # jobs handed out since `_table` was read

    def add(self, tasks: Iterable[Task], fits: Callable[[Sequence[Task]], bool]) -> list[int]:
        """Record the tasks that are new, in jobs. Returns the jobs that now have work to do."""
        batches: list[list[Task]] = []
        filling: dict[tuple[str, str], list[Task]] = {}
        widened = []
        for task in {self._key(task): task for task in tasks}.values():
            known = self.journal.execute(
                f'SELECT job, "limit", detail FROM tasks WHERE {_KEY}', self._key(task)
            ).fetchone()
            if known:
                job, limit, detail = known
                if detail == LIMIT and limit is not None and (task.limit or 0) > limit:
                    update = f'UPDATE tasks SET "limit" = ? WHERE {_KEY}'
                    self.journal.execute(update, [task.limit, *self._key(task)])
                    widened.append(job)
                continue
            batch = filling.get((task.kind, task.label), [])
            batch.append(task)
            if len(batch) == 1 or not fits(batch):
                batches.append([batch.pop()])
                filling[task.kind, task.label] = batches[-1]
        self._reopen(widened)
        turns: Counter[str] = Counter()
        added = []
        for batch in batches:
            # Every story's first job comes before any story's second.
            added.append(self._new_job(batch[0].kind, turns[batch[0].story]))
            turns[batch[0].story] += bool(batch[0].story)
            self.journal.executemany(
                'INSERT INTO tasks (service, kind, subject, part, job, args, story, label, "limit",'
                " reported) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    (*self._key(t), added[-1], _text(t.args), t.story, t.label, t.limit, t.reported)
                    for t in batch
                ],
            )
        return [*dict.fromkeys(widened), *added]

    def entries(self, ids: Iterable[int] | None = None) -> list[Entry]:
        """These jobs, or all that are open."""
        query = (
            "SELECT id, jobs.kind, cursor, memo, pages, turn, trail, empty, found,"
            ' subject, args, part, story, label, "limit", reported'
            " FROM jobs CROSS JOIN tasks ON job = id WHERE {} ORDER BY id, tasks.rowid"
        )
        if ids is None:
            rows = self.journal.execute(query.format("open AND jobs.service = ?"), [self.service])
        else:
            rows = self.journal.execute(query.format(f"id {_AMONG}"), [_text(list(ids))])
        entries = []
        for head, group in groupby(rows, lambda row: row[:9]):
            number, kind, cursor, memo, pages, turn, trail, empty, found = head
            tasks = tuple(Task(kind, row[9], orjson.loads(row[10]), *row[11:]) for row in group)
            job = Job(kind, tasks, number, _value(cursor), pages, memo=_value(memo))
            entries.append(Entry(counted(job, found), turn, _value(trail) or [], empty))
        self._ran.update(entry.job.id for entry in entries)
        return entries

    def advance(
        self, entry: Entry, at: float, collected: Mapping[str, int], reported: int | None
    ) -> None:
        """Save where a job stands after a page that arrived at `at`."""
        job = entry.job
        blobs = map(_blob, (job.cursor, job.memo, entry.trail))
        self.journal.execute(
            "UPDATE jobs SET cursor = ?, memo = ?, trail = ?, pages = ?, empty = ?, found = ?,"
            " failed_runs = 0, started_at = coalesce(started_at, ?) WHERE id = ?",
            [*blobs, job.pages, entry.empty, job.collected, at, job.id],
        )
        self.journal.executemany(
            "UPDATE tasks SET collected = collected + ?, reported = coalesce(?, reported)"
            f" WHERE {_KEY}",
            [
                (collected.get(task.subject, 0), reported, *self._key(task))
                for task in job.tasks
                if reported is not None or collected.get(task.subject)
            ],
        )

    def finish(self, job: Job, endings: Mapping[str, Ending]) -> None:
        failed = any(ending.outcome == FAILED for ending in endings.values())
        now = time.time()
        unremarkable = (OK, "not_found", *PASSING) if job.kind in CHECKS else ()
        self.journal.execute(
            "UPDATE jobs SET open = 0, failed_runs = failed_runs + ? WHERE id = ?", [failed, job.id]
        )
        self.journal.executemany(
            "UPDATE tasks SET outcome = ?, detail = ?, complete = ?, finished_at = ?, written = ?"
            f" WHERE {_KEY}",
            [
                (
                    end.outcome,
                    end.detail,
                    end.complete,
                    now,
                    end.outcome in unremarkable,
                    *self._key(task),
                )
                for task in job.tasks
                for end in [endings[task.subject]]
            ],
        )

    def retry_passing(self) -> None:
        """Reopen what failed or lacked budget, where it stopped.

        What has failed in three runs waits an hour, and twice as long after each further run.
        """
        due = self.journal.execute(
            f"""SELECT job, jobs.kind, failed_runs, count(*) < (
                    SELECT count(*) FROM tasks AS member WHERE member.job = id)
                FROM tasks JOIN jobs ON job = id
                WHERE tasks.service = ? AND outcome IN {PASSING} AND (
                    failed_runs < 3 OR finished_at + (3600 << min(failed_runs - 3, 9)) < ?)
                GROUP BY job""",
            [self.service, time.time()],
        ).fetchall()
        self._table = None
        for job, kind, failed_runs, partly in due:
            if partly:  # the rest of its batch was answered
                alone = self._new_job(kind, 0, failed_runs)
                move = f"UPDATE tasks SET job = ? WHERE job = ? AND outcome IN {PASSING}"
                self.journal.execute(move, [alone, job])
                job = alone
            self._reopen([job])

    def renew(self, kinds: Collection[str]) -> None:
        """Ask again for every finished task of these kinds, from its first page."""
        jobs = [
            job
            for kind in kinds
            for (job,) in self.journal.execute(
                "UPDATE jobs SET cursor = NULL, trail = NULL, pages = 0, empty = 0, found = 0,"
                " started_at = NULL WHERE service = ? AND kind = ? AND NOT open RETURNING id",
                [self.service, kind],
            ).fetchall()
        ]
        self.journal.executemany("UPDATE tasks SET collected = 0 WHERE job = ?", zip(jobs))
        self._reopen(jobs)

    def drop_checks(self) -> None:
        for table in ("tasks", "jobs"):
            query = f"DELETE FROM {table} WHERE service = ? AND kind IN {CHECKS}"
            self.journal.execute(query, [self.service])

    def table(self) -> pa.Table:
        """The tasks, for planning in SQL. Later calls read only the jobs that have since run."""
        if not tables.exist(self.journal):
            return _SCHEMA.empty_table()
        query = "SELECT " + ", ".join(f'"{name}"' for name in _SCHEMA.names) + " FROM tasks WHERE "
        if self._table is None:
            parts = [_SCHEMA.empty_table()]
            found = self.journal.execute(query + "service = ?", [self.service])
        else:
            ran = pa.array(self._ran, pa.int64())
            parts = [self._table.filter(pc.invert(pc.is_in(self._table["job"], ran)))]
            found = self.journal.execute(f"{query} job {_AMONG}", [_text(list(self._ran))])
        while rows := found.fetchmany(50_000):
            parts.append(pa.table(list(zip(*rows, strict=True)), schema=_SCHEMA))
        self._table, self._ran = pa.concat_tables(parts), set()
        return self._table

    def unwritten(self) -> list[dict[str, Any]]:
        """Rows of `fetches` for the subjects whose tasks have ended since the last commit.

        Of several tasks about one subject, an unanswered one speaks for all, or else the latest.
        """
        rows = self.journal.execute(
            f"""SELECT subject, kind, service, outcome, detail, collected, reported, complete
                FROM (SELECT DISTINCT service, kind, subject FROM tasks
                      WHERE service = ? AND NOT written) CROSS JOIN tasks
                USING (service, kind, subject)
                WHERE outcome IS NOT NULL ORDER BY outcome IN {PASSING}, job""",
            [self.service],
        )
        names = [column[0] for column in rows.description]
        latest = {row[:2]: (*row[:-1], bool(row[-1])) for row in rows}
        return [dict(zip(names, row, strict=True)) for row in latest.values()]

    def written(self) -> tuple[str, list[str]]:
        """The statement to commit with the rows of `unwritten`."""
        return "UPDATE tasks SET written = 1 WHERE service = ? AND NOT written", [self.service]

    def _key(self, task: Task) -> tuple[str, str, str, str]:
        return self.service, task.kind, task.subject, task.part

    def _new_job(self, kind: str, turn: int, failed_runs: int = 0) -> int:
        insert = "INSERT INTO jobs (service, kind, turn, failed_runs) VALUES (?, ?, ?, ?)"
        return self.journal.execute(insert, [self.service, kind, turn, failed_runs]).lastrowid or 0

    def _reopen(self, jobs: list[int]) -> None:
        self.journal.executemany("UPDATE jobs SET open = 1 WHERE id = ?", zip(jobs))
        self.journal.executemany(f"UPDATE tasks SET {_UNFINISHED} WHERE job = ?", zip(jobs))


def counted(job: Job, collected: int) -> Job:
    """The job with this many items collected, and the room that its limits then leave."""
    limits = [task.limit for task in job.tasks if task.limit is not None]
    room = sum(limits) - collected if len(limits) == len(job.tasks) else None
    return replace(job, collected=collected, room=room)


def _text(value: Any) -> str:
    return orjson.dumps(value).decode()


def _blob(value: Any) -> bytes | None:
    return None if value is None else orjson.dumps(value)


def _value(blob: bytes | None) -> Any:
    return None if blob is None else orjson.loads(blob)
