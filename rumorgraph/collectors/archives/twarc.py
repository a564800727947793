"""Dumps of X's API as twarc writes them: v2 pages, flattened v2 posts, and v1.1 tweets."""

import re
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from rumorgraph import urls
from rumorgraph.collectors.archives.cascades import Cascades, links
from rumorgraph.collectors.archives.dumps import Piece, in_parallel, pieces
from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.tables import BadRow
from rumorgraph.collectors.social.x import v1, v2
from rumorgraph.collectors.social.x.parsed import Parsed
from rumorgraph.progress import track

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
class _Result:
    path: Path
    digest: bytes
    lines: int = 0
    tables: dict[str, pa.Table] = field(default_factory=dict)
    placing: pa.Table | None = None  # what `Cascades` needs
    counted: Counter[str] = field(default_factory=Counter)
    bad: list[BadRow] = field(default_factory=list)


def read(job: Job) -> None:
    paths = [path.absolute() for path in job.files("*.json*", "*.ndjson*")]
    job.begin_own()
    lines: Counter[Path] = Counter()
    found = 0
    todo = (p for path in paths for p in pieces(path, lambda: job.count("gzip files cut short")))
    with closing(Cascades(job, explicit=False)) as cascades:
        for result in track(in_parallel(_parse, todo), "Reading the dump"):
            job.remember(result.digest)
            for row in result.bad:
                row.line += lines[result.path]
            lines[result.path] += result.lines
            job.reject(result.bad)
            job.counted += result.counted
            job.add_tables(result.tables)
            cascades.add(result.placing)
            found += sum(map(len, result.tables.values()))
        if not found:
            raise job.not_found("JSON lines with posts or users of X's API")
        cascades.finish()


def _parse(piece: Piece) -> _Result:
    content = piece.read()
    with suppress(pa.ArrowInvalid, OverflowError):
        return _parse_lines(piece, content, careful=False)
    return _parse_lines(piece, content, careful=True)


def _parse_lines(piece: Piece, content: bytes, *, careful: bool) -> _Result:
    """`careful` tries each line alone, to find one with a value that no column can hold."""
    result, parsed = _Result(piece.path, xxhash.xxh3_128_digest(content)), Parsed()
    stream = BytesIO(content)
    for result.lines, line in enumerate(stream, 1):
        line = line.removeprefix(b"\xef\xbb\xbf").lstrip()
        try:
            if careful and line:
                _add_line(alone := Parsed(), line, Counter())
                alone.tables()
            if line:
                _add_line(parsed, line, result.counted)
        except (ValueError, OverflowError, RecursionError) as error:
            if not line.startswith((b"{", b"[{")):
                result.counted["error lines skipped"] += 1
            elif piece.is_last and _is_cut(line) and not content[stream.tell() :].strip():
                result.counted["cut last lines skipped"] += 1
            else:
                problem = f"it is not a page or a post of X's API ({error})"
                cells = {"content": line.decode(errors="backslashreplace").strip()}
                result.bad.append(BadRow(piece.path, result.lines, None, problem, cells))
    result.tables = parsed.tables()
    result.placing = _placing(result.tables["posts"])
    return result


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
    if first.text is not None:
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
    tops = tops.select(["post_id", "text", "created_at"]).append_column("link", links(pages))
    others = posts.select(["post_id", "parent_id", "root_id"]).filter(pc.invert(is_top))
    return pa.concat_tables([tops, others], promote_options="default")


def _is_page(url: str) -> bool:
    kinds = (urls.LinkKind.PAGE, urls.LinkKind.POST, urls.LinkKind.SHORT)
    return not _ON_X.match(url) and urls.link_kind(url) in kinds
