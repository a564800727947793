"""Counts that take seconds in a large workspace, kept in the cache until their source changes."""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from rumorgraph.files import replace_file
from rumorgraph.schema import VIEWS
from rumorgraph.store.sql import scalar
from rumorgraph.store.tasks import tables
from rumorgraph.store.tasks.summary import summary
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

SLOW = 0.1  # CPU seconds; a quicker count is not worth a file
COUNTED = (
    "claims", "factchecks", "stories", "links", "labels", "posts", "shares", "users", "follows",
    "stances", "fetches",
)  # fmt: skip

# Every change to the tasks moves one of these, or else the table `fetches`. Each has an index.
_TASKS_STATE = """SELECT (SELECT max(rowid) FROM tasks), (SELECT count(*) FROM jobs WHERE open),
    (SELECT count(*) FROM tasks WHERE NOT written), (SELECT max(id) FROM replies),
    (SELECT max(id) FROM spend)"""


def table_sizes(ws: "Workspace", names: Iterable[str] = COUNTED) -> dict[str, int]:
    sizes = {}
    with ws.store.snapshot() as snapshot, snapshot.connect() as db:
        for name in names:
            files = snapshot.fingerprint(*(VIEWS[name].reads if name in VIEWS else [name]))
            count = partial(scalar, db, f"SELECT count(*) FROM {name}")
            sizes[name] = _remembered(ws, name, files, count) if snapshot.has(name) else 0
    return sizes


def collection(ws: "Workspace") -> Result:
    """For each service: tasks by outcome, tasks still to do, and dollars spent."""
    with ws.store.snapshot() as snapshot, ws.store.journal() as journal:
        if not tables.exist(journal):
            return {}
        state = [*journal.execute(_TASKS_STATE).fetchone(), *snapshot.fingerprint("fetches")]
        return dict(_remembered(ws, "collection", state, partial(summary, journal)))


def count_ahead(ws: "Workspace") -> None:
    """For the end of a long verb, so that the next `status` has nothing slow to do."""
    table_sizes(ws)
    collection(ws)


def _remembered(ws: "Workspace", name: str, state: list[Any], count: Callable[[], Any]) -> Any:
    path = ws.cache / "counts" / f"{name}.json"
    with suppress(OSError, ValueError):
        then, value = json.loads(path.read_bytes())
        if then == state:
            return value
    start = time.process_time()
    value = count()
    if time.process_time() - start >= SLOW:
        with suppress(OSError):  # a reader may lack the right to write
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, json.dumps([state, value]).encode())
    return value
