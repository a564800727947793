"""What a table definition consists of."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

TEXT = pa.string()
TEXTS = pa.list_(pa.string())
COUNT = pa.int64()
NUMBER = pa.float64()
VECTOR = pa.list_(pa.float64())
BYTES = pa.binary()
FLAG = pa.bool_()
TIME = pa.timestamp("us", tz="UTC")

# The store adds these to every observed row. `deleted` is true in a tombstone, false where the
# source showed the thing, and null where it only named it.
BOOKKEEPING = {"commit": COUNT, "observed_at": TIME, "deleted": FLAG}


@dataclass(frozen=True)
class Table:
    """Observed tables merge what is said about one key; derived tables are replaced whole."""

    name: str
    key: tuple[str, ...]
    columns: dict[str, pa.DataType]
    derived: bool = False

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema(self.columns if self.derived else self.columns | BOOKKEEPING)


@dataclass(frozen=True)
class View:
    """A public table that is a query over stored ones."""

    name: str
    reads: tuple[str, ...]
    query: str
