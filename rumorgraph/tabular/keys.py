"""Finds the rows that repeat a key with another value, in a table of any length."""

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.store.sql import Database, arrow, database, quoted
from rumorgraph.tabular.layout import Layout

NO_CLASHES = pa.table({})

# Values are compared by their hashes, and only where a key's hash repeats.
_CLASHES = """
    WITH repeated AS MATERIALIZED (
        FROM seen WHERE hashed IN (SELECT hashed FROM seen GROUP BY ALL HAVING count(*) > 1)),
    cells AS NOT MATERIALIZED (
        FROM (SELECT line, hashed, salted, unnest([{values}]) AS value,
            unnest(range({count})) AS "column" FROM repeated)
        WHERE value IS NOT NULL),
    firsts AS (
        SELECT hashed, salted, "column", min(line) AS first, arg_min(value, line) AS value
        FROM cells GROUP BY ALL HAVING min(cells.value) <> max(cells.value))
    SELECT line, arg_min(first, "column") AS first, min("column") AS "column"
    FROM cells JOIN firsts USING (hashed, salted, "column")
    WHERE cells.value <> firsts.value GROUP BY line ORDER BY line
"""


class Keys:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._first: pa.Table | None = None  # most tables are one batch, and need no database
        self._db: Database | None = None

    def add(self, rows: pa.Table) -> None:
        if not self.layout.key or rows[self.layout.key].null_count == len(rows):
            return
        rows = rows.select(["line", self.layout.key, *self.layout.fixed])
        if self._first is None:
            self._first = rows
        else:
            self._insert(self._opened(), rows)

    def clashes(self) -> pa.Table:
        """By line: the `first` line of its key, and which of the fixed columns differs from it."""
        if self._first is None:
            return NO_CLASHES
        keys = self._first[1]
        if not self._db and pc.count_distinct(keys).as_py() == len(keys) - keys.null_count:
            return NO_CLASHES
        values = ", ".join(map(quoted, self.layout.fixed))
        return arrow(self._opened(), _CLASHES.format(values=values, count=len(self.layout.fixed)))

    def close(self) -> None:
        if self._db:
            self._db.close()

    def _opened(self) -> Database:
        if not self._db:
            self._db = database(share=1 / 5)
            columns = "".join(f", {quoted(name)} UBIGINT" for name in self.layout.fixed)
            self._db.execute(
                f"CREATE TABLE seen (line BIGINT, hashed UBIGINT, salted UBIGINT{columns})"
            )
            self._insert(self._db, self._first)
        return self._db

    def _insert(self, db: Database, rows: pa.Table) -> None:
        _, key, *fixed = map(quoted, rows.column_names)
        values = ", ".join(f"if({name} IS NULL, NULL, hash({name}))" for name in fixed)
        db.register("batch", rows)
        # With a second hash of the key, two keys are never taken for one.
        db.execute(f"""
            INSERT INTO seen SELECT line, hash({key}), hash('.' || {key}), {values}
            FROM batch WHERE {key} IS NOT NULL
        """)
