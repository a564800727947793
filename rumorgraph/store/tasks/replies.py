"""Raw replies, compressed, and an index of the users and posts in them."""

import shutil
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Any
from uuid import uuid4

import orjson
import pyarrow as pa

from rumorgraph.files import sync
from rumorgraph.store.tasks import tables

SET_PARSED = "INSERT OR REPLACE INTO parsed VALUES (?, ?)"
_UNPARSED = """SELECT id FROM replies WHERE service = ?1
    AND id > coalesce((SELECT reply FROM parsed WHERE service = ?1), 0) ORDER BY id"""


@dataclass(frozen=True)
class Packed:
    """A reply that is ready to save. Packing needs no journal, so worker threads do it."""

    at: float
    head: bytes
    body: bytes
    file: str | None
    names: list[int]


@dataclass(frozen=True)
class Stored:
    id: int
    job: int
    head: dict[str, Any]
    body: bytes
    file: Path | None  # a temporary copy


def digest(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


class Replies:
    def __init__(self, journal: sqlite3.Connection, store: Path) -> None:
        self.journal = journal
        self.folder = store / "replies"
        self.downloads = store / "downloads"

    def pack(
        self, at: float, head: Any, body: bytes, file: Path | None, ids: Iterable[str]
    ) -> Packed:
        name = None
        if file:
            name = f"{uuid4().hex}.zst"
            self.folder.mkdir(exist_ok=True)
            with file.open("rb") as source, pa.output_stream(self.folder / name, "zstd") as target:
                shutil.copyfileobj(source, target, 1 << 20)
            sync(self.folder / name)
            sync(self.folder)
        packed = zlib.compress(orjson.dumps(head), 1), zlib.compress(body, 3)
        return Packed(at, *packed, name, [digest(each) for each in ids])

    def save(self, service: str, job: int, reply: Packed) -> int:
        number = self.journal.execute(
            "INSERT INTO replies (service, job, at, head, body, file) VALUES (?, ?, ?, ?, ?, ?)",
            [service, job, reply.at, reply.head, reply.body, reply.file],
        ).lastrowid
        self.journal.executemany(
            "INSERT OR IGNORE INTO mentions VALUES (?, ?)", [(n, number) for n in reply.names]
        )
        return number or 0

    def behind(self, service: str) -> bool:
        """Whether it has unparsed replies. If not, no later search reads those of others again."""
        if self.journal.execute(f"{_UNPARSED} LIMIT 1", [service]).fetchone():
            return True
        if last := self.journal.execute("SELECT max(id) FROM replies").fetchone()[0]:
            self.journal.execute(SET_PARSED, [service, last])
        return False

    def unparsed(self, service: str) -> Iterator[Stored]:
        """Replies whose rows a crash kept from the tables."""
        for (number,) in self.journal.execute(_UNPARSED, [service]).fetchall():
            job, head, body, name = self.journal.execute(
                "SELECT job, head, body, file FROM replies WHERE id = ?", [number]
            ).fetchone()
            file = self._unpack(name) if name else None
            yield Stored(
                number, job, orjson.loads(zlib.decompress(head)), zlib.decompress(body), file
            )
            if file:
                file.unlink()

    def sweep(self) -> None:
        """Remove what a crash left, and downloads that a later one of the same job replaces."""
        self.journal.execute(
            """DELETE FROM replies WHERE id IN (
                SELECT old.id FROM replies AS old JOIN jobs ON jobs.id = old.job
                JOIN parsed ON parsed.service = old.service
                WHERE old.file IS NOT NULL AND old.id <= parsed.reply AND old.at < started_at
                AND EXISTS (SELECT 1 FROM replies AS new WHERE new.file IS NOT NULL
                            AND new.job = old.job AND new.at >= started_at))"""
        )
        kept = self.journal.execute("SELECT file FROM replies WHERE file IS NOT NULL")
        listed = {name for (name,) in kept}
        for path in self.folder.glob("*.zst"):
            if path.name not in listed:
                path.unlink()
        shutil.rmtree(self.downloads, ignore_errors=True)

    def _unpack(self, name: str) -> Path:
        self.downloads.mkdir(exist_ok=True)
        file = self.downloads / uuid4().hex
        with pa.input_stream(self.folder / name, "zstd") as source, file.open("wb") as target:
            shutil.copyfileobj(source, target, 1 << 20)
        return file


def purge(journal: sqlite3.Connection, ids: Collection[str]) -> int:
    """Delete every reply that tells of these users or posts, in the caller's transaction."""
    if not tables.exist(journal):
        return 0
    names = orjson.dumps([digest(name) for name in ids]).decode()
    holding = "SELECT reply FROM mentions WHERE name IN (SELECT value FROM json_each(?))"
    purged = journal.execute(f"DELETE FROM replies WHERE id IN ({holding})", [names]).rowcount
    journal.execute("DELETE FROM mentions WHERE name IN (SELECT value FROM json_each(?))", [names])
    return purged
