"""Keyed pseudonyms: the same in every export of one workspace, and meaningless without its key."""

import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.errors import WorkspaceError
from rumorgraph.files import sync
from rumorgraph.store.sql import Database, arrow, database

_DIGITS = 20  # hexadecimal, after a "p" that keeps spreadsheets from reading a number
_PSEUDONYM = f"'p' || left(sha256($key || id), {_DIGITS})"
_EXPORTED = (  # the smaller tables first
    "SELECT story_id FROM stories",
    "SELECT user_id FROM users",
    "SELECT unnest([source_id, target_id]) FROM given_edges",
    "SELECT post_id FROM shares",
    "SELECT unnest([post_id, user_id]) FROM posts",
)
_MENTION = re.compile(r"@\w[\w.@-]*\w|@\w|https?://\S+")


@dataclass
class Pseudonyms:
    key: str = field(repr=False)
    _db: Database = field(default_factory=database, repr=False)

    @classmethod
    def load(cls, path: Path) -> "Pseudonyms":
        """Reads the key, or makes it. Call it under the writer's lock unless the file exists."""
        if not path.exists():
            draft = path.with_suffix(".draft")
            draft.touch(0o600)
            draft.write_text(secrets.token_hex(16), "ascii")
            sync(draft)
            draft.replace(path)
            sync(path.parent)
        key = path.read_text("ascii", "replace").strip()
        if not re.fullmatch("[0-9a-f]{32}", key):
            raise WorkspaceError(
                f"The key {path} is damaged. Restore it, or delete it to get other pseudonyms."
            )
        return cls(key)

    def of(self, ids: pa.Array | pa.ChunkedArray) -> pa.Array:
        """SHA-256 of the key and the id, cut short. The cut rules out length extension."""
        query = f"SELECT {_PSEUDONYM} FROM ids"
        with self._db.cursor() as db:
            db.register("ids", pa.table({"id": ids.cast(pa.string())}))
            return arrow(db, query, {"key": self.key})[0].combine_chunks().cast(pa.string())

    def identify(self, db: Database, pseudonyms: list[str]) -> dict[str, str]:
        """The ids in the workspace's tables that have these pseudonyms."""
        found: dict[str, str] = {}
        for ids in _EXPORTED:
            query = f"""
                SELECT DISTINCT * FROM (SELECT {_PSEUDONYM} AS name, id FROM ({ids}) AS ids (id))
                SEMI JOIN unnest($asked) AS asked (name) USING (name)
            """
            found.update(db.execute(query, {"key": self.key, "asked": pseudonyms}).fetchall())
            if found.keys() >= set(pseudonyms):
                break
        return found

    def in_words(self, words: pa.ChunkedArray) -> pa.ChunkedArray:
        """The words, with a pseudonym for each handle and link, since these name users."""
        suspects = words.filter(pc.match_substring_regex(words, "@|://")).unique()
        if not len(suspects):
            return words
        texts = suspects.to_pylist()
        found = sorted({mention for text in texts for mention in _MENTION.findall(text)})
        names = dict(zip(found, self.of(pa.array(found, pa.string())).to_pylist(), strict=True))
        masked = pa.array([_MENTION.sub(lambda match: names[match[0]], text) for text in texts])
        return pc.coalesce(masked.take(pc.index_in(words, suspects)), words)


def as_numbers(pseudonyms: pa.Array) -> np.ndarray:
    """Their first 64 bits, which is all that the workspace keeps of what an export held."""
    fixed = pseudonyms.drop_null().cast(pa.binary(_DIGITS + 1))
    if not len(fixed):
        return np.empty(0, "<u8")
    letters = np.frombuffer(fixed.buffers()[1], np.uint8).reshape(-1, _DIGITS + 1)
    digits = letters[fixed.offset : fixed.offset + len(fixed), 1:17].tobytes()
    return np.frombuffer(bytes.fromhex(digits.decode()), "<u8")
