"""What one reply says: rows, outcomes, and what to ask next."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import orjson
import pyarrow as pa

from rumorgraph.collectors.payloads import MALFORMED, count
from rumorgraph.schema import TABLES
from rumorgraph.store import Rows
from rumorgraph.store.tasks.work import Task

Row = dict[str, Any]

UNREADABLE = "items of an unexpected shape"
_CHANGED_SHAPE = 5  # this many unreadable items, with no good one, are a fault of the whole reply


@dataclass
class Page:
    rows: dict[str, list[Row]] = field(default_factory=dict)
    tables: list[tuple[str, pa.Table]] = field(default_factory=list)
    cursor: Any = None  # JSON; the job goes on while there is one
    token: Any = None  # the service's own cursor, if `cursor` holds more; repeats are told by it
    found: list[str] = field(default_factory=list)  # ids of the listed items on this page
    reported: int | None = None  # how many items the service says the whole list has
    cut: str | None = None  # why the list ends before its true end
    tasks: list[Task] = field(default_factory=list)  # further work for the same collector
    outcomes: dict[str, tuple[str, str]] = field(default_factory=dict)
    collected: dict[str, int] | None = None  # `found` by subject, where a job has several
    aliases: dict[str, str] = field(default_factory=dict)  # subject -> the id it turned out to have
    skipped: Counter[str] = field(default_factory=Counter)  # items left out, by reason
    cost: float | None = None  # dollars; None keeps the whole reservation
    memo: Any = None  # JSON, such as an ETag; comes back as `job.memo`
    empty: bool = False  # it says nothing that the tables lack, so the journal need not keep it
    dropped: set[str] = field(default_factory=set)  # ids that the reply holds and the rows do not

    def add(self, table: str, rows: Rows | Row) -> None:
        """Rows that the service showed. A row that it only named carries `deleted=None`.

        Large replies give Arrow tables, which take far less memory than dicts.
        """
        if isinstance(rows, pa.Table):
            self.tables += [(table, rows)] if len(rows) else []
        else:
            self.rows.setdefault(table, []).extend(
                [rows] if isinstance(rows, dict) else map(dict, rows)
            )

    def follow(self, follower: str, followee: str) -> None:
        self.add("follows", {"follower_id": follower, "followee_id": followee})

    def remove(self, table: str, **key: str) -> None:
        """A tombstone. Only for what the service says is gone, never for silence or a failure."""
        self.add(table, key | {"deleted": True})

    def end(self, subject: str, outcome: str, detail: str = "") -> None:
        """Give a task an outcome other than `ok`, such as `deleted` or `not_found`."""
        self.outcomes[subject] = outcome, detail

    @contextmanager
    def item(self) -> Iterator[None]:
        """Around the reading of one item of a list: a malformed one is left out and counted."""
        lists: list[list[Any]] = [self.found, self.tasks, *self.rows.values()]
        sizes, tables = [len(each) for each in lists], set(self.rows)
        try:
            yield
        except MALFORMED:
            for each, size in zip(lists, sizes, strict=True):
                del each[size:]
            self.rows = {name: rows for name, rows in self.rows.items() if name in tables}
            self.skipped[UNREADABLE] += 1

    def drop(self, posts: set[str]) -> None:
        """Leave these posts out of the tables, and their authors unless another post is theirs."""
        self.dropped |= self.ids()
        kept = [row for row in self.rows.get("posts", ()) if row["post_id"] not in posts]
        authors = {row.get("user_id") for row in kept}
        users = [row for row in self.rows.get("users", ()) if row["user_id"] in authors]
        self.rows |= {"posts": kept, "users": users}

    def screen(self) -> None:
        """Make unknown whatever value does not fit its column, or else raise one of MALFORMED.

        Found only at the commit, one such value would hold up the rows of every other reply.
        """
        if self.skipped[UNREADABLE] >= _CHANGED_SHAPE and not self.found:
            raise ValueError("no item can be read")
        orjson.dumps([self.cursor, self.token, self.memo])
        self.reported = count(self.reported)
        for name, rows in self.rows.items():
            table = TABLES[name]
            try:
                pa.array(rows, pa.struct(table.schema))
            except MALFORMED:
                rows[:] = [_fitting(row, table.schema) for row in rows]
            if any(row.get(column) is None for row in rows for column in table.key):
                raise ValueError(f"a row of {name} lacks part of its key")

    def ids(self) -> set[str]:
        """The users and posts that the reply tells of."""
        named = {
            row.get(column)
            for table, columns in _ID_COLUMNS.items()
            for row in self.rows.get(table, ())
            for column in columns
        }
        return {name for name in named if name} | self.dropped


def _fitting(row: Row, schema: pa.Schema) -> Row:
    fitting = dict(row)
    for name, value in row.items():
        try:
            pa.array([value], schema.field(name).type)
        except MALFORMED:
            fitting[name] = None
    return fitting


_ID_COLUMNS = {
    "posts": ("post_id", "user_id", "parent_id", "quoted_id"),
    "users": ("user_id",),
    "follows": ("follower_id", "followee_id"),
}
