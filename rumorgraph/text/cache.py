"""Model outputs on disk, found by the hashes of the texts that they were made from."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rumorgraph.progress import track

Floats = NDArray[np.float32]
Item = tuple[str, ...]  # one text, or a pair

FILE_NAME = "text.sqlite"
_CHUNK = 512  # items computed between two saves, and so the most that a kill can lose

_SCHEMA = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS outputs (
        first BLOB, second BLOB, model TEXT, output BLOB, PRIMARY KEY (first, second, model));
    CREATE INDEX IF NOT EXISTS by_second ON outputs (second);
"""


def cached(
    cache: Path | None, model: str, items: Sequence[Item], compute: Callable[[list[Item]], Floats]
) -> Floats:
    """One row for each item. `compute` sees only those that are not in the cache, once each."""

    def packed(chunk: list[Item]) -> list[bytes]:
        return [row.tobytes() for row in compute(chunk).astype(np.float32)]

    rows = [np.frombuffer(row, np.float32) for row in cached_bytes(cache, model, items, packed)]
    return np.stack(rows) if rows else np.zeros((0, 0), np.float32)


def cached_bytes(
    cache: Path | None,
    model: str,
    items: Sequence[Item],
    compute: Callable[[list[Item]], list[bytes]],
) -> list[bytes]:
    """As `cached`, for outputs of any length."""
    rows: dict[Item, bytes] = {}
    with _opened(cache) as db:
        missing = []
        for item in dict.fromkeys(items):
            found = db.execute(
                "SELECT output FROM outputs WHERE first = ? AND second = ? AND model = ?",
                [*_key(item), model],
            ).fetchone()
            if found:
                rows[item] = found[0]
            else:
                missing.append(item)
        missing.sort(key=lambda item: sum(map(len, item)))  # like lengths need little padding
        for start in track(range(0, len(missing), _CHUNK), "Reading texts"):
            chunk = missing[start : start + _CHUNK]
            rows.update(zip(chunk, compute(chunk), strict=True))
            with db:
                db.executemany(
                    "INSERT OR REPLACE INTO outputs VALUES (?, ?, ?, ?)",
                    [(*_key(item), model, rows[item]) for item in chunk],
                )
    return [rows[item] for item in items]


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


def _key(item: Item) -> tuple[bytes, bytes]:
    return _hash(item[0]), _hash(item[1]) if len(item) > 1 else b""


def _hash(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=16).digest()
