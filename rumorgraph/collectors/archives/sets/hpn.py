"""FakeNewsNet's hierarchical propagation networks: a JSON tree for each story."""

import re
from pathlib import Path
from typing import Annotated

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.job import Job, Published
from rumorgraph.collectors.archives.part import WEAK, Part, blaming, cut, size_of
from rumorgraph.collectors.archives.sets.articles import news_id
from rumorgraph.collectors.archives.sets.trees import add_shares
from rumorgraph.collectors.social.x.parsed import id_times
from rumorgraph.schema.table import COUNT, TEXT, TIME

_CITATION = (
    'Shu, Mahudeswaran, Wang, Liu, "Hierarchical Propagation Networks for Fake News Detection: '
    'Investigation and Exploitation", ICWSM 2020'
)
_LAST_SECOND = 2.5e11  # before the year 10000
_KINDS = {2: "post", 3: "repost", 4: "reply"}

_Row = tuple[str, str, str, str, str | None, str | None, float | None]


class _Node(msgspec.Struct, gc=False):
    type: int
    tweet_id: int | str
    user: int | str
    time: Annotated[float, msgspec.Meta(ge=0, lt=_LAST_SECOND)] | None = None
    children: "tuple[_Node, ...]" = ()


def read(job: Job) -> None:
    by_source: dict[str, list[Path]] = {}
    for path in job.find("*.json"):
        if match := re.fullmatch(r"([a-z]+)_(fake|real)", path.absolute().parent.name):
            by_source.setdefault(match[1], []).append(path.absolute())
    if not by_source:
        raise job.not_found("JSON trees in folders such as politifact_fake/")
    for source, paths in by_source.items():
        title = f"FakeNewsNet hierarchical propagation networks ({source})"
        job.begin(Published(f"hpn-{source}", title, _CITATION, "none stated", 2019))
        runs = cut(paths, size_of, story=lambda path: path.stem)
        job.add_shards(read_trees, runs, "Reading trees")
        job.add_stories([{"story_id": news_id(path.stem), "kind": "article"} for path in paths])
        job.add_labels("veracity", ((news_id(path.stem), path.parent.name[-4:]) for path in paths))


def read_trees(part: Part, paths: list[Path]) -> None:
    rows: list[_Row] = []
    for path in paths:
        with blaming(path):
            rows += _flattened(news_id(path.stem), part.json(path, _Node))
    if rows:
        _add(part, rows)


def _flattened(story: str, root: _Node) -> list[_Row]:
    """Each post's story, id, user, kind, parent in the tree, parent on X, and time."""
    rows = []
    pending: list[tuple[_Node, str | None, str | None]] = [(root, None, None)]
    while pending:
        node, parent, original = pending.pop()
        for child in node.children:
            if child.type not in _KINDS:
                raise ValueError(f"a node has the unknown type {child.type}")
            post, kind = f"x:{child.tweet_id}", _KINDS[child.type]
            on_x = {"post": None, "repost": original, "reply": parent}[kind]
            rows.append((story, post, f"hpn:{child.user}", kind, parent, on_x, child.time))
            if child.children:
                pending.append((child, post, original if kind == "repost" else post))
    return rows


def _add(part: Part, rows: list[_Row]) -> None:
    *texts, seconds = zip(*rows, strict=True)
    stories, posts, users, kinds, parents, on_x = (pa.array(column, TEXT) for column in texts)
    given = pc.multiply(pa.array(seconds, pa.float64()), 1e6).cast(COUNT, safe=False).cast(TIME)
    # The published retweets' times are hours late, as if a local time had been taken for UTC.
    times = pc.coalesce(id_times(posts), given)
    wrong = pc.greater(pc.abs(pc.seconds_between(times, given)), 60)
    part.count("times that disagree with their tweet's id corrected", pc.sum(wrong).as_py() or 0)
    add_shares(part, stories, posts, parents, times)
    table = {"post_id": posts, "user_id": users, "kind": kinds, "parent_id": on_x}
    # The users are anonymised, so a source that knows a post's real author overrides them.
    part.add("posts", pa.table(table | {"created_at": times}), WEAK)
    part.add("users", pa.table({"user_id": users.unique()}))
