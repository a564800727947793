"""Dumps of X's API as twarc writes them: v2 pages, flattened v2 posts, and v1.1 tweets."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph import urls
from rumorgraph.collectors.archives.cascades import Cascades
from rumorgraph.collectors.archives.dumps import Piece, pieces
from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.part import Shard, taken
from rumorgraph.collectors.social.x import v1, v2
from rumorgraph.collectors.social.x.parsed import Parsed
from rumorgraph.errors import InputError
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular import BadRow

_MEMORY = "300MB"  # the rest spills to disk, so that a dump of any length takes under 1 GB
_MOST_BAD = 20_000  # lines of one piece
_ON_X = re.compile(r"https?://(\w+\.)?(twitter\.com|x\.com|t\.co)/")
# X cuts long texts in the middle of an emoji, which leaves half of its escape.
_HALF_EMOJI = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


class _Fetched(msgspec.Struct, frozen=True):
    retrieved_at: str | None = None


class _Line(v2.Post, gc=False):
    """A page, or a flattened post, or enough of anything else to tell what it is."""

    data: list[v2.Post] | v2.Post | None = None
    includes: v2.Includes = v2.Includes()
    fetched: _Fetched = msgspec.field(default=_Fetched(), name="__twarc")
    errors: tuple[msgspec.Raw, ...] = ()
    title: str | None = None  # of an error
    id_str: str | None = None


_decode = msgspec.json.Decoder(_Line).decode


@dataclass
class _Lines:
    """What the lines of a piece held."""

    count: int = 0
    tables: dict[str, pa.Table] = field(default_factory=dict)
    counted: Counter[str] = field(default_factory=Counter)
    bad: list[BadRow] = field(default_factory=list)


def read(job: Job) -> None:
    paths = [path.absolute() for path in job.files("*.json*", "*.ndjson*")]
    job.begin_own()
    lines: Counter[Path] = Counter()
    todo = (piece for path in paths for piece in pieces(job, path))
    with closing(Cascades(job, explicit=False)) as cascades:
        for piece, found, placing in job.in_shards(parse_piece, todo, "Reading the dump"):
            piece.discard()
            for row in found.bad:
                row.line += lines[piece.path]
            lines[piece.path] += found.count
            job.reject(found.bad)
            cascades.add(taken(placing))
        if not job.has_added("posts", "users"):
            raise job.not_found("JSON lines with posts or users of X's API")
        job.db.execute(f"SET memory_limit = '{_MEMORY}'")
        cascades.finish()


def parse_piece(shard: Shard, piece: Piece) -> tuple[Piece, _Lines, Path]:
    try:
        found = _parse_lines(shard, piece, careful=False)
    except (pa.ArrowInvalid, OverflowError):
        found = _parse_lines(shard, piece, careful=True)
    shard.add_tables(found.tables)
    shard.counted += found.counted
    placing = shard.hand_over(_placing(found.tables["posts"]))
    return piece, _Lines(found.count, bad=found.bad), placing


def _parse_lines(shard: Shard, piece: Piece, *, careful: bool) -> _Lines:
    """`careful` tries each line alone, to find one with a value that no column can hold."""
    found, parsed = _Lines(), Parsed()
    last, is_bad = b"", False
    for found.count, line in enumerate(piece.lines(), 1):
        shard.remember(line)
        if not (line := line.removeprefix(b"\xef\xbb\xbf").lstrip()):
            continue
        last, is_bad = line, False
        if not line.startswith((b"{", b"[{")):
            found.counted["error lines skipped"] += 1
            continue
        try:
            if careful:
                _add_line(alone := Parsed(), line, Counter())
                alone.tables()
            _add_line(parsed, line, found.counted)
        except (ValueError, OverflowError, RecursionError) as error:
            is_bad = True
            problem = f"it is not a page or a post of X's API ({str(error)[:200]})"
            cells = {"content": line.decode(errors="backslashreplace").strip()}
            found.bad.append(BadRow(piece.path, found.count, None, problem, cells))
            if len(found.bad) > _MOST_BAD:
                raise InputError(
                    f"{piece.path} has many lines that are not of X's API ({error}). "
                    "Check the format: a dump has one page or one post on each line."
                ) from None
    if piece.is_last and is_bad and _is_cut(last):
        found.bad.pop()
        found.counted["cut last lines skipped"] += 1
    found.tables = parsed.tables()
    return found


def _is_cut(line: bytes) -> bool:
    try:
        msgspec.json.decode(line.rstrip(b"\r\n-+.eE"), type=msgspec.Raw)  # even within a number
    except (ValueError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def _add_line(parsed: Parsed, line: bytes, counted: Counter[str]) -> None:
    try:
        _add_json(parsed, line, counted)
    except msgspec.DecodeError:
        _add_json(parsed, _HALF_EMOJI.sub(lambda half: half[1] or rb"\ufffd", line), counted)


def _add_json(parsed: Parsed, line: bytes, counted: Counter[str]) -> None:
    try:
        found = _decode(line)
    except msgspec.ValidationError:
        if not re.search(rb'"(id_str|screen_name)"\s*:', line):
            raise
        found = _Line(id_str="")

    if found.id_str is not None:
        v1.add_line(parsed, line)
        return
    listed = [found.data] if isinstance(found.data, v2.Post) else found.data or [found]
    first = listed[0]
    # Without twarc's note of the time, the page is known only to be no older than this.
    seen = found.fetched.retrieved_at or first.created_at
    if any(post.text is not None for post in listed):
        v2.add_includes(parsed, found.includes, seen)
        for post in listed:
            v2.add_post(parsed, post, seen)
    elif first.username and found.data:
        v2.add_users(parsed, v2.decode_users(line), seen)
    elif first.username:
        v2.add_user(parsed, msgspec.json.decode(line, type=v2.User), seen)
    elif found.errors or found.title:
        counted["error lines skipped"] += 1
    else:
        counted["lines without posts or users skipped"] += 1


def _placing(posts: pa.Table) -> pa.Table:
    """A post that answers no other carries the story at its first link to an outside page."""
    is_top = pc.and_(posts["parent_id"].is_null(), pc.equal(posts["kind"], "post"))
    tops = posts.filter(is_top)
    pages = [next(filter(_is_page, found or ()), None) for found in tops["urls"].to_pylist()]
    tops = tops.select(["post_id", "text", "created_at"]).append_column(
        "url", pa.array(pages, TEXT)
    )
    others = posts.select(["post_id", "parent_id", "root_id"]).filter(pc.invert(is_top))
    return pa.concat_tables([tops, others], promote_options="default")


@lru_cache(maxsize=1 << 14)
def _is_page(url: str) -> bool:
    kinds = (urls.LinkKind.PAGE, urls.LinkKind.POST, urls.LinkKind.SHORT)
    return not _ON_X.match(url) and urls.link_kind(url) in kinds
