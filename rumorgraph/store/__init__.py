"""The journal, the Parquet tables and the locks. Nothing here knows where rows come from."""

from rumorgraph.store.snapshot import Snapshot
from rumorgraph.store.sql import Database
from rumorgraph.store.store import Store
from rumorgraph.store.transaction import Rows, Transaction

__all__ = ["Database", "Rows", "Snapshot", "Store", "Transaction"]
