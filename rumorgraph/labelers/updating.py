"""Replaces derived tables, unless nothing that they come from has changed."""

import json
import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rumorgraph.files import replace_file
from rumorgraph.labelers.memo import BATCH, code_version
from rumorgraph.schema import TABLES
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database, Store
from rumorgraph.text.hub import FOLDER_VARIABLE

Summary = dict[str, Any]


def update(
    store: Store,
    mark: Path,
    settings: str,
    reads: Collection[str],
    queries: Mapping[str, str],
    derive: Callable[[Database], tuple[Summary, bool]],
) -> Summary:
    """Call `derive`, and then give each table the rows of its query, in one commit.

    `derive` returns a summary, and whether it had all that it needs. If so, the file `mark` keeps
    the summary for as long as the settings and the tables that it reads stay as they are.
    """

    def inputs() -> str:
        with store.snapshot() as snapshot:
            files = snapshot.fingerprint(*reads, *queries)
        return content_id("", code_version(), os.getenv(FOLDER_VARIABLE, ""), settings, *files)

    with store.writing("label"):
        with suppress(OSError, ValueError, KeyError):
            return dict(json.loads(mark.read_bytes())[inputs()])
        with store.transaction("label") as change, change.before.connect() as db:
            summary, complete = derive(db)
            for name, query in queries.items():
                rows = db.sql(f"FROM ({query}) ORDER BY {', '.join(TABLES[name].key)}")
                change.replace(name, rows.to_arrow_reader(20 * BATCH))
        if complete:
            mark.parent.mkdir(parents=True, exist_ok=True)
            replace_file(mark, json.dumps({inputs(): summary}).encode())
        return summary
