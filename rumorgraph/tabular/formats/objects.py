"""JSON Lines, or one JSON list, of objects. The header is every key that any row has."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, repeat
from typing import Any

import msgspec
import numpy as np

from rumorgraph import resources
from rumorgraph.errors import InputError
from rumorgraph.progress import track
from rumorgraph.tabular.cells import whole_characters
from rumorgraph.tabular.grid import Grid, Sheet, check_width, rows_at_once
from rumorgraph.tabular.source import Source

_UNREADABLE = "(unreadable)"  # the column for a line that cannot be parsed
_AT_ONCE = 50_000  # rows
_LIST_MEMORY = 10  # bytes for each of a list's text, once it is Python's objects

_decode = msgspec.json.Decoder(dict[str, Any]).decode


@dataclass
class _Batch:
    rows: list[dict[str, Any]]
    first: int  # line
    broken: dict[int, str] = field(default_factory=dict)


def read(source: Source, *, is_list: bool) -> Sheet:
    batches: Callable[[], Iterator[_Batch]] = partial(_lines, source)
    if is_list:
        batches = partial(iter, [_listed(source)])
    keys: dict[str, None] = {}
    problem, count = None, 0
    for batch in track(batches(), f"Finding the columns of {source.path.name}"):
        keys |= dict.fromkeys(chain.from_iterable(batch.rows))
        check_width(source, len(keys))
        problem = problem or next(iter(batch.broken.items()), None)
        count += 1
        if problem and list(keys) == [_UNREADABLE]:
            raise InputError(f"{source.path}, line {problem[0]}: {problem[1]}.")

    def grids() -> Iterator[Grid]:
        step = rows_at_once(len(keys))
        for batch in batches():
            for start in range(0, len(batch.rows), step):
                rows = batch.rows[start : start + step]
                columns = [list(map(dict.get, rows, repeat(key))) for key in keys]
                yield Grid(list(columns), batch.first + start + np.arange(len(rows)), batch.broken)

    return Sheet([whole_characters(key).strip() for key in keys], grids, count)


def _lines(source: Source) -> Iterator[_Batch]:
    first = 1
    for block in source.blocks():
        lines = block.split(b"\n")[:-1]
        for start in range(0, len(lines), _AT_ONCE):
            yield _parsed(source, lines[start : start + _AT_ONCE], first + start)
        first += len(lines)


def _parsed(source: Source, lines: list[bytes], first: int) -> _Batch:
    with suppress(ValueError, RecursionError):
        return _Batch(list(map(_decode, lines)), first)
    batch = _Batch([], first)
    for number, line in enumerate(lines, first):
        text = _decoded(source, line, number)
        try:  # Python's own parser also takes the NaN that pandas writes
            batch.rows.append(_as_object(json.loads(text)) if text.strip() else {})
        except (ValueError, RecursionError) as error:
            batch.broken[number] = f"it is not one JSON object ({error}). Put each on one line"
            batch.rows.append({_UNREADABLE: text})
    return batch


def _listed(source: Source) -> _Batch:
    content = bytearray()
    for chunk in source.chunks():
        content += chunk
        resources.require(
            len(content) * _LIST_MEMORY, f"The JSON list {source.path}", "save it as JSON Lines"
        )
    text = _decoded(source, content, 1).removeprefix("\ufeff")
    try:
        return _Batch(list(map(_as_object, json.loads(text))), 1)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source.path} is not a JSON list of objects: {error}. Save it as one, or as CSV."
        ) from None


def _decoded(source: Source, content: bytes | bytearray, line: int) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        lines = re.split(rb"\r\n?|\n", content[: error.start])
        raise source.undecodable(line + len(lines) - 1, str(len(lines[-1]) + 1)) from None


def _as_object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("a row must be in braces")
    return value
