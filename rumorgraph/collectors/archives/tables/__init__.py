"""One reader for tables as people save them: CSV, TSV, spreadsheets, JSON Lines and Parquet."""

from rumorgraph.collectors.archives.tables.layout import Column, Layout
from rumorgraph.collectors.archives.tables.reader import BadRow, Read, read_table, refusal

__all__ = ["BadRow", "Column", "Layout", "Read", "read_table", "refusal"]
