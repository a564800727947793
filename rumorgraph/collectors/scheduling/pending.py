"""Rows of replies that are in the journal and not yet in the tables."""

from collections import defaultdict
from datetime import datetime

import pyarrow as pa

from rumorgraph.collectors.page import Page, Row
from rumorgraph.store import Transaction


class Pending:
    def __init__(self) -> None:
        self.size = 0
        self.last_reply = 0
        self._rows: defaultdict[str, list[Row]] = defaultdict(list)
        self._tables: list[tuple[str, pa.Table, datetime]] = []

    def add(self, page: Page, at: datetime, reply: int = 0) -> None:
        shown = {"observed_at": at, "deleted": False}
        for name, rows in page.rows.items():
            self._rows[name] += [shown | row for row in rows]
            self.size += len(rows)
        for name, table in page.tables:
            if "deleted" not in table.column_names:
                table = table.append_column("deleted", pa.repeat(False, len(table)))
            self._tables.append((name, table, at))
            self.size += len(table)
        self.last_reply = max(self.last_reply, reply)

    def write(self, change: Transaction) -> None:
        for name, table, at in self._tables:
            change.observe(name, table, at)
        for name, rows in self._rows.items():
            change.observe(name, rows)
