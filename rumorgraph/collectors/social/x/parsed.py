"""Rows of `posts` and `users`, gathered from X's payloads of any API version."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.schema import TABLES
from rumorgraph.schema.table import COUNT, TIME

# A row is a tuple in this order. Its times are ISO 8601 text.
POST_COLUMNS = (
    "post_id", "user_id", "kind", "parent_id", "quoted_id", "root_id", "created_at", "text",
    "language", "urls", "mentions", "hashtags", "client", "like_count", "repost_count",
    "reply_count", "quote_count", "observed_at",
)  # fmt: skip
USER_COLUMNS = (
    "user_id", "handle", "name", "description", "location", "language", "created_at", "verified",
    "protected", "geo_enabled", "has_avatar", "follower_count", "following_count", "post_count",
    "like_count", "listed_count", "observed_at",
)  # fmt: skip

Row = tuple[Any, ...]

EPOCH_MS = 1_288_834_974_657  # 4 November 2010, from which ids count their time
_END_OF_TIME = 253_402_300_800_000_000  # microseconds
_FIRST_TIMED_ID = 10**14  # earlier ids were serial numbers


class Parsed:
    """One row for each post and user, however often the payloads repeat them."""

    def __init__(self) -> None:
        self.posts: dict[str, Row] = {}
        self.users: dict[str, Row] = {}

    def add_post(self, row: Row) -> None:
        if (known := self.posts.setdefault(row[0], row)) is not row:
            self.posts[row[0]] = _merged(known, row)

    def add_user(self, row: Row) -> None:
        if (known := self.users.setdefault(row[0], row)) is not row:
            self.users[row[0]] = _merged(known, row)

    def tables(self) -> dict[str, pa.Table]:
        """The rows by table, as the store takes them. Raises ValueError for a malformed time."""
        posts = _columns("posts", POST_COLUMNS, self.posts.values())
        if posts["created_at"].null_count:
            posts["created_at"] = pc.coalesce(posts["created_at"], id_times(posts["post_id"]))
        users = _columns("users", USER_COLUMNS, self.users.values())
        return {"posts": pa.table(posts), "users": pa.table(users)}


def id_times(ids: pa.Array) -> pa.Array:
    """When each post was made, from its id (`x:123` or a number). Null where it does not say."""
    if not pa.types.is_integer(ids.type):
        timed = pc.match_substring_regex(ids, r"^x:(\d{15,18}|[1-8]\d{18})$")
        ids = pc.if_else(timed, pc.utf8_slice_codeunits(ids, 2), None).cast(COUNT)
    milliseconds = pc.add(pc.shift_right(ids, 22), EPOCH_MS)
    timed = pc.greater_equal(ids, _FIRST_TIMED_ID)
    return pc.if_else(timed, pc.multiply(milliseconds, 1000), None).cast(TIME)


def unescaped(text: str | None) -> str | None:
    """X escapes these three characters in a post's text, and no others."""
    if text is None or "&" not in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _merged(known: Row, new: Row) -> Row:
    """As the store merges: the later observation wins wherever it has a value."""
    if new == known:
        return known
    if (new[-1] or "") < (known[-1] or ""):
        known, new = new, known
    return tuple([old if value is None else value for old, value in zip(known, new, strict=True)])


def _columns(table: str, names: tuple[str, ...], rows: Iterable[Row]) -> dict[str, pa.Array]:
    schema = TABLES[table].schema
    columns = {}
    for name, values in zip(names, list(zip(*rows, strict=True)) or [()] * len(names), strict=True):
        kind = schema.field(name).type
        column = _times(values) if kind == TIME else pa.array(values, kind)
        if kind == COUNT:  # a negative one would spoil every feature made from it
            column = pc.if_else(pc.less(column, 0), None, column)
        columns[name] = column
    return columns


def _times(texts: tuple[str | None, ...]) -> pa.Array:
    times = pa.array(texts, pa.string()).cast(TIME)
    ends = pc.min_max(times.cast(COUNT).fill_null(0)).as_py().values()
    if len(times) and not all(0 <= moment < _END_OF_TIME for moment in ends):
        raise pa.ArrowInvalid("a time is not from the years 1970 to 9999")
    return times
