"""Model outputs on disk, found by the hashes of the texts that they were made from.

Several processes may share the file. Each chunk of outputs is one SQLite transaction, so a process
that is killed leaves all of a chunk or none, and no lock is held while a model runs.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from hashlib import blake2b
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rumorgraph.progress import track
from rumorgraph.resources import MB, run_shards

Floats = NDArray[np.float32]
Item = tuple[str, ...]  # one text, or a pair
Compute = Callable[[list[Item]], list[bytes]]
_Key = tuple[bytes, bytes]

FILE_NAME = "text.sqlite"
# The most that is computed between two saves, and so the most that a kill can lose.
_CHUNK, _CHUNK_CHARACTERS = 256, 60_000
_LOOKUP = 900  # hashes in one query
_THREAD_MEMORY = 100 * MB  # threads share their model
_WORTH_A_PROCESS = 300_000  # characters: a process takes seconds to load a model

_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS outputs (
        first BLOB, second BLOB, model TEXT, output BLOB, PRIMARY KEY (first, second, model));
    CREATE INDEX IF NOT EXISTS by_second ON outputs (second);
"""


def cached(
    cache: Path | None, model: str, items: Sequence[Item], compute: Callable[[list[Item]], Floats]
) -> Floats:
    """One row for each item. `compute` sees only those that are not in the cache, once each.

    It is a shard function, and runs on this machine's cores or on the cluster.
    """
    rows = np.zeros((0, 0), np.float32)
    for place, output in _outputs(cache, model, items, partial(_packed, compute)):
        row = np.frombuffer(output, np.float32)
        if not len(rows):
            rows = np.empty((len(items), len(row)), np.float32)
        rows[place] = row
    return rows


def cached_bytes(
    cache: Path | None, model: str, items: Sequence[Item], compute: Compute, each: int
) -> list[bytes]:
    """As `cached`, for outputs of any length, from a model that needs processes of `each` bytes."""
    outputs = dict(_outputs(cache, model, items, compute, each))
    return [outputs[place] for place in range(len(items))]


def _packed(compute: Callable[[list[Item]], Floats], items: list[Item]) -> list[bytes]:
    return [row.tobytes() for row in compute(items).astype(np.float32)]


def _outputs(
    cache: Path | None, model: str, items: Sequence[Item], compute: Compute, each: int = 0
) -> Iterator[tuple[int, bytes]]:
    """Each item's place and output, in any order."""
    wanted: dict[_Key, list[int]] = {}
    for place, item in enumerate(items):
        wanted.setdefault(_key(item), []).append(place)
    with _opened(cache) as db:
        for key, output in _stored(db, model, sorted({first for first, _ in wanted})):
            yield from zip(wanted.pop(key, ()), repeat(output))
        sizes = {key: sum(map(len, items[places[0]])) for key, places in wanted.items()}
        chunks = list(_chunks(sizes))
        calls = (([items[wanted[key][0]] for key in chunk],) for chunk in chunks)
        forking = bool(each) and sum(sizes.values()) > _WORTH_A_PROCESS
        computed = run_shards(compute, calls, processes=forking, each=each or _THREAD_MEMORY)
        for chunk, outputs in zip(
            chunks, track(computed, "Reading texts", len(chunks)), strict=True
        ):
            made = list(zip(chunk, outputs, strict=True))
            with db:
                rows = [(*key, model, output) for key, output in made]
                db.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?, ?, ?)", rows)
            yield from ((place, output) for key, output in made for place in wanted[key])


def _stored(
    db: sqlite3.Connection, model: str, firsts: list[bytes]
) -> Iterator[tuple[_Key, bytes]]:
    for start in range(0, len(firsts), _LOOKUP):
        some = firsts[start : start + _LOOKUP]
        marks = ", ".join("?" * len(some))
        query = f"SELECT first, second, output FROM outputs WHERE first IN ({marks}) AND model = ?"
        for first, second, output in db.execute(query, [*some, model]).fetchall():
            yield (first, second), output


def _chunks(sizes: dict[_Key, int]) -> Iterator[list[_Key]]:
    """Items of like length together, since they need little padding."""
    chunk: list[_Key] = []
    characters = 0
    for key in sorted(sizes, key=lambda key: (sizes[key], key)):
        chunk.append(key)
        characters += sizes[key]
        if len(chunk) == _CHUNK or characters > _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def forget(cache: Path, texts: Iterable[str]) -> int:
    """Remove, and overwrite on disk, all that was computed from these texts. Returns how much."""
    if not (cache / FILE_NAME).exists():
        return 0
    with _opened(cache) as db, db:
        hashes = ([_hash(text)] for text in texts)
        return db.executemany(
            "DELETE FROM outputs WHERE first = ?1 OR second = ?1", hashes
        ).rowcount


def producers(cache: Path) -> list[str]:
    """The names that outputs are cached under, the latest to write coming last."""
    if not (cache / FILE_NAME).exists():
        return []
    with _opened(cache) as db:
        query = "SELECT model FROM outputs GROUP BY model ORDER BY max(rowid)"
        return [model for (model,) in db.execute(query)]


@contextmanager
def _opened(cache: Path | None) -> Iterator[sqlite3.Connection]:
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache / FILE_NAME if cache else ":memory:", timeout=600)) as db:
        db.executescript(_SCHEMA)
        yield db


def _key(item: Item) -> _Key:
    return _hash(item[0]), _hash(item[1]) if len(item) > 1 else b""


def _hash(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()
