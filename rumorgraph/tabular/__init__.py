"""The one reader of tables as people save them: CSV, TSV, workbooks, JSON Lines and Parquet."""

from rumorgraph.tabular.layout import Column, Layout
from rumorgraph.tabular.reader import BadRow, Read, read_batches, read_table, refusal
from rumorgraph.tabular.source import Reading

__all__ = [
    "BadRow",
    "Column",
    "Layout",
    "Read",
    "Reading",
    "read_batches",
    "read_table",
    "refusal",
]
