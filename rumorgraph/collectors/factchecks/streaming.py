"""Cuts a JSON file of any size into pieces of whole records, which can be parsed apart."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from rumorgraph.collectors.payloads import TooLarge

MAX_RECORD_BYTES = 32 << 20
MAX_NESTING = 64
PIECE_BYTES = 2 << 20

_PREAMBLE = re.compile(rb"\A(?:\xef\xbb\xbf)?(?:\s*+//.*)*+\s*")  # a byte order mark, and comments
_FEED = re.compile(rb'\{[^\[]*?(?:\[[^\[\]]*\][^\[]*?)?"(?:dataFeedElement|claims)"\s*:\s*\[').match
_QUOTE = 2
_MARKS = np.zeros(256, np.int8)
_MARKS[list(b"[{")], _MARKS[list(b"]}")], _MARKS[ord('"')] = 1, -1, _QUOTE


def json_pieces(file: IO[bytes]) -> Iterator[bytes]:
    """Arrays of a feed's or an array's items, or else of the top-level values, as in JSON Lines.

    Raises ValueError for a file that is cut short or is past a limit.
    """
    chunk = _PREAMBLE.sub(b"", _next_chunk(file))
    if not chunk.startswith((b"{", b"[")):
        what = "a web page" if chunk.startswith(b"<") else "something else" if chunk else "empty"
        raise ValueError(f"it is not JSON, but {what}")
    level = 1 if chunk.startswith(b"[") else 2 if _FEED(chunk) else 0  # of the records
    brackets, begun = _Brackets(), b""
    while chunk:
        places, steps, depths = brackets.scan(chunk)
        starts = places[(steps > 0) & (depths == level + 1)].tolist()
        ends = (places[(steps < 0) & (depths == level)] + 1).tolist()
        if begun:
            starts.insert(0, 0)
        records = [chunk[start:end] for start, end in zip(starts, [*ends, None], strict=False)]
        if records:
            records[0] = begun + records[0]
            if len(records[0]) > MAX_RECORD_BYTES:
                raise TooLarge(f"one record is over the limit of {MAX_RECORD_BYTES >> 20} MB")
        begun = records.pop() if len(starts) > len(ends) else b""
        yield b"[%b]" % b",".join(records)
        chunk = _next_chunk(file)
    if brackets.depth:
        raise ValueError("it is not whole, valid JSON (it ends early)")


def parse_piece(piece: bytes) -> list[Any]:
    """Python's own parser is the one that bears with odd numbers, line breaks and half emojis."""
    try:
        return list(json.loads(piece.decode(), strict=False))
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; an import can be given its --encoding") from None
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - 30, 0) : error.pos + 30]
        raise ValueError(f"it is not whole, valid JSON ({error.msg} in {near!r})") from None


def _next_chunk(file: IO[bytes]) -> bytes:
    chunk = file.read(PIECE_BYTES)
    # An odd run of backslashes ends within an escape.
    return chunk + file.read(1) if (len(chunk) - len(chunk.rstrip(b"\\"))) % 2 else chunk


class _Brackets:
    """Finds the brackets that stand outside strings."""

    def __init__(self) -> None:
        self.depth = 0
        self.quotes = 0

    def scan(self, chunk: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their places, whether each opens (1) or closes (-1), and the depth after it."""
        plain = chunk.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        marks = np.frombuffer(plain.translate(_MARKS.tobytes()), np.int8)
        places = np.flatnonzero(marks != 0)
        is_quote = marks[places] == _QUOTE
        places = places[~is_quote & ((self.quotes + np.cumsum(is_quote)) % 2 == 0)]
        steps = marks[places]
        depths = self.depth + np.cumsum(steps)
        if depths.max(initial=0) > MAX_NESTING:
            raise TooLarge(f"it is nested deeper than the limit of {MAX_NESTING} levels")
        if depths.min(initial=0) < 0:
            raise ValueError("it is not whole, valid JSON (a bracket closes that never opened)")
        self.quotes += int(is_quote.sum())
        self.depth += int(steps.sum())
        return places, steps, depths
