"""A module for each format of table. A file's content says which it is."""

import re
from codecs import BOM_UTF8

from rumorgraph.errors import InputError
from rumorgraph.tabular.formats import delimited, objects, parquet, workbook
from rumorgraph.tabular.grid import Sheet
from rumorgraph.tabular.layout import Layout
from rumorgraph.tabular.source import Source

_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_OPENING = 200_000  # bytes from which the separator is told


def open_sheet(source: Source, layout: Layout) -> Sheet:
    if source.start.startswith(b"PAR1"):
        return parquet.read(source)
    if source.start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return workbook.read(source, layout)
    start = next(source.chunks(), b"")[:_OPENING].removeprefix(BOM_UTF8)
    if not start.strip():
        raise InputError(f"{source.path} is empty. Check the path.")
    if start[:200].count(0) > 5:
        raise InputError(
            f"{source.path} is not a table, or it is UTF-16 and needs --encoding utf-16-le."
        )
    if set(source.path.suffixes) & _JSON_SUFFIXES or re.match(rb'\s*+\[?\s*+\{\s*+"', start):
        return objects.read(source, is_list=start.lstrip().startswith(b"["))
    return delimited.read(source, layout, start.decode(errors="surrogateescape"))
