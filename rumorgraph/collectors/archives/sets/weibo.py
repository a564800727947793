"""The CED set of Weibo posts, each with its tree of reposts."""

import re
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.job import Job, Published
from rumorgraph.collectors.archives.part import Part, blaming, cut, size_of
from rumorgraph.collectors.archives.sets.trees import add_shares
from rumorgraph.errors import InputError
from rumorgraph.schema.table import TEXT, TIME

CED = Published(
    "weibo-ced",
    "CED: Chinese rumour dataset",
    'Song, Tu, Yang, Liu, Sun, "CED: Credible Early Detection of Social Media Rumors". '
    "arXiv:1811.04175",
    "none stated",
    2018,
)
_LABELS = {"rumor-repost": "rumour", "non-rumor-repost": "non-rumour"}
_CHINA = timezone(timedelta(hours=8))  # the reposts' times name no zone
_YEARLESS = re.compile(r"(\d\d)月(\d\d)日 (\d\d:\d\d)")


class _User(msgspec.Struct):
    verified: bool | None = None
    location: str | None = None
    time: float | None = None
    messages: int | None = None
    followers: int | None = None
    friends: int | None = None


class _Source(msgspec.Struct):
    text: str
    time: float | str
    user: _User | str
    source: str | None = None
    likes: int | None = None
    reposts: int | None = None
    comments: int | None = None


class _Repost(msgspec.Struct, gc=False):
    mid: str
    uid: str
    date: str
    text: str = ""
    parent: str = ""


class _Sources(NamedTuple):
    posts: list[dict[str, Any]]
    users: list[dict[str, Any]]
    labels: list[tuple[str, str]]


def read(job: Job) -> None:
    paths = [path.absolute() for path in job.find("*_*_*.json")]
    sources = [path for path in paths if path.parent.name == "original-microblog"]
    if not sources:
        raise job.not_found("original-microblog/, rumor-repost/ and non-rumor-repost/")
    job.begin(CED)
    runs = cut(sources, lambda path: sum(size_of(file) for file, _ in _trees(path)))
    found = list(job.in_shards(_read_run, runs, "Reading posts"))
    posts = [post for run in found for post in run.posts]
    labels = [label for run in found for label in run.labels]
    job.add("posts", posts)  # last, since a source can also be a repost in another's tree
    job.add("users", [user for run in found for user in run.users])
    job.add_stories([
        {"story_id": post["post_id"], "kind": "post", "published_at": post["created_at"]}
        | {"post_id": post["post_id"], "text": post["text"], "language": "zh"}
        for post in posts
    ])  # fmt: skip
    job.add_labels("rumour", labels)
    job.count("posts without a file of reposts, so without a label", len(posts) - len(dict(labels)))


def _trees(source: Path) -> list[tuple[Path, str]]:
    """Where a post's reposts may be, and the label that each place gives."""
    return [(source.parent.parent / name / source.name, label) for name, label in _LABELS.items()]


def _read_run(part: Part, paths: list[Path]) -> _Sources:
    sources, batch = _Sources([], [], []), []
    for path in paths:
        with blaming(path):
            post, user = _source(part, path)
        sources.posts.append(post)
        sources.users.append(user)
        reposts = []
        for file, label in _trees(path):
            if file.is_file():
                sources.labels.append((post["post_id"], label))
                reposts += part.json(file, list[_Repost])
        batch.append((post, reposts))
    _add_reposts(part, batch)
    return sources


def _source(part: Part, path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    _, mid, uid = path.stem.split("_", 2)
    source = part.json(path, _Source)
    if isinstance(source.time, str):
        created = datetime.strptime(source.time, "%a %b %d %H:%M:%S %z %Y")
    else:
        created = datetime.fromtimestamp(source.time, UTC)
    part.count("source posts without a profile", isinstance(source.user, str))
    profile = _User() if isinstance(source.user, str) else source.user
    post = {
        "post_id": f"weibo:{mid}",
        "user_id": f"weibo:{uid}",
        "kind": "post",
        "created_at": created,
        "text": source.text,
        "client": source.source,
        "like_count": source.likes,
        "repost_count": source.reposts,
        "reply_count": source.comments,
    }
    user = {
        "user_id": post["user_id"],
        "verified": profile.verified,
        "location": profile.location,
        "created_at": datetime.fromtimestamp(profile.time, UTC) if profile.time else None,
        "post_count": profile.messages,
        "follower_count": profile.followers,
        "following_count": profile.friends,
    }
    return post, user


def _add_reposts(part: Part, batch: list[tuple[dict[str, Any], list[_Repost]]]) -> None:
    reposts = [repost for _, tree in batch for repost in tree]
    stories = pa.array([source["post_id"] for source, tree in batch for _ in tree], TEXT)
    dates = [
        repost.date
        if len(repost.date) == 19
        else _with_year(part, repost.date, source["created_at"])
        for source, tree in batch
        for repost in tree
    ]
    try:
        times = pc.binary_join_element_wise(pa.array(dates, TEXT), "+08:00", "").cast(TIME)
        pc.min_max(times).as_py()  # raises for a year that Python cannot hold
    except (pa.ArrowInvalid, OverflowError) as error:
        raise InputError(
            f"A repost's date is not as the CED set writes them: {error}. Get a whole copy."
        ) from None
    ids = pa.array([f"weibo:{repost.mid}" for repost in reposts], TEXT)
    parents = pa.array([f"weibo:{r.parent}" if r.parent else None for r in reposts], TEXT)
    users = pa.array([f"weibo:{repost.uid}" for repost in reposts], TEXT)
    posts = {
        "post_id": ids,
        "user_id": users,
        "kind": pa.repeat("repost", len(ids)),
        "parent_id": stories,
        "created_at": times,
        "text": pa.array([repost.text for repost in reposts], TEXT),
    }
    part.add("posts", pa.table(posts))
    part.add("users", pa.table({"user_id": users.unique()}))
    sources = pa.array([source["post_id"] for source, _ in batch])
    add_shares(
        part,
        pa.concat_arrays([sources, stories]),
        pa.concat_arrays([sources, ids]),
        pa.concat_arrays([pa.nulls(len(batch), TEXT), pc.coalesce(parents, stories)]),
        pa.concat_arrays([pa.array([source["created_at"] for source, _ in batch], TIME), times]),
    )


def _with_year(part: Part, date: str, source_time: datetime) -> str:
    """The first such day that is not before the source's."""
    if not (match := _YEARLESS.fullmatch(date)):
        return date
    part.count("dates without a year completed from their source's")
    start = source_time.astimezone(_CHINA)
    year = start.year + ((int(match[1]), int(match[2])) < (start.month, start.day))
    return f"{year}-{match[1]}-{match[2]} {match[3]}:00"
