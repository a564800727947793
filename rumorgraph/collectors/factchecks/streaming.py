"""Reads a JSON file of any size one record at a time."""

import codecs
import re
from collections.abc import Iterator
from typing import IO, Any

import ijson
import numpy as np

MAX_RECORD_BYTES = 32 << 20
MAX_NESTING = 64

_CHUNK = 1 << 18
_FEED = re.compile(rb'\{[^\[]*?(?:\[[^\[\]]*\][^\[]*?)?"(dataFeedElement|claims)"\s*:\s*\[').match
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_STEP = np.zeros(256, np.int32)
_STEP[list(b"[{")], _STEP[list(b"]}")] = 1, -1
# Half of an emoji, left where a publisher cut a text. The parser would refuse the whole file.
_SURROGATE = re.compile(
    rb"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F][0-9a-fA-F]{2}))"
)


def json_records(file: IO[bytes]) -> Iterator[Any]:
    """The items of a feed or array, or else each top-level value, as in JSON Lines.

    Raises ValueError for a file that is cut short, is not JSON or is past a limit.
    """
    source = _Checked(file)
    head = source.head.lstrip()
    if head.startswith(b"["):
        prefix = "item"
    else:
        feed = _FEED(head)
        prefix = f"{feed[1].decode()}.item" if feed else ""
    try:
        for record in ijson.items(
            source, prefix, multiple_values=True, allow_comments=True, use_float=True
        ):
            source.since_record = 0
            yield record
    except ijson.JSONError as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)
        raise ValueError(f"it is not whole, valid JSON ({reason.splitlines()[0]})") from None


class _Checked:
    """Holds the stream to the limits before the parser, which has none, sees it."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.since_record = 0
        self.depth = 0
        self.quotes = 0
        self.head = self._next().removeprefix(codecs.BOM_UTF8)

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        chunk, self.head = self.head or self._next(), b""
        return chunk

    def _next(self) -> bytes:
        chunk = bytearray(self.file.read(_CHUNK))
        self._count(len(chunk))
        while b"\\" in chunk[-6:] and (more := self.file.read(64)):  # never end within an escape
            self._count(len(more))
            chunk += more
        self._check_nesting(chunk)
        if b"\\ud" in chunk or b"\\uD" in chunk:
            return _SURROGATE.sub(lambda match: b"" if match[1] else match[0], bytes(chunk)) or b" "
        return bytes(chunk)

    def _count(self, size: int) -> None:
        self.since_record += size
        if self.since_record > MAX_RECORD_BYTES:
            raise ValueError(f"one record is over the limit of {MAX_RECORD_BYTES >> 20} MB")

    def _check_nesting(self, chunk: bytearray) -> None:
        if b"\\" in chunk:
            chunk = chunk.replace(b"\\\\", b"").replace(b'\\"', b"")
        marks = np.frombuffer(chunk.translate(None, _NOT_STRUCTURE).replace(b'""', b""), np.uint8)
        if not len(marks):
            return
        quotes = self.quotes + np.cumsum(marks == ord('"'))
        depths = self.depth + np.cumsum(_STEP[marks] * (quotes % 2 == 0))
        if depths.max() > MAX_NESTING:
            raise ValueError(f"it is nested deeper than the limit of {MAX_NESTING} levels")
        self.quotes, self.depth = int(quotes[-1]) % 2, int(depths[-1])
