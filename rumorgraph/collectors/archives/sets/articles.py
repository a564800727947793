"""What the sets in FakeNewsNet's style share: index files, articles, and tweets known by id."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.part import WEAK, Part, blaming
from rumorgraph.collectors.social.x.parsed import id_times
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular import Column, Layout

_INDEX = Layout({
    "id": Column("id", required=True),
    "url": Column("url", "news_url", lenient=True),
    "title": Column(),
    "tweet_ids": Column("ids"),
}, needed=("tweet_ids",))  # fmt: skip


class _Article(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    text: str | None = None
    authors: list[str] | None = None
    top_img: str | None = None
    publish_date: float | dict[str, float] | None = None  # seconds, or {"$date": milliseconds}


def news_id(name: str, otherwise: str = "fakenewsnet") -> str:
    """Several sets took stories from FakeNewsNet, and they are one story in a workspace."""
    from_there = re.fullmatch(r"(politifact|gossipcop-)\d+", name)
    return f"{'fakenewsnet' if from_there else otherwise}:{name}"


def read_article(part: Part, path: Path, story: str) -> dict[str, Any]:
    """The story in a file that the newspaper library wrote."""
    article = part.json(path, _Article)
    date = article.publish_date
    seconds = date.get("$date", 0) / 1000 if isinstance(date, dict) else date
    with blaming(path):
        published = datetime.fromtimestamp(seconds, UTC) if seconds else None
    part.count("articles without text, kept", not article.text)
    return {
        "story_id": story,
        "kind": "article",
        "url": article.url or None,
        "title": article.title or None,
        "text": article.text or None,
        "author": ", ".join(article.authors or ()) or None,
        "image_url": article.top_img or None,
        "published_at": published,
    }


class TweetIds:
    """Tweets known only by id. They become posts without content, which `collect` can fetch."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._shared: list[tuple[str, str]] = []
        self._kinds: dict[str, str] = {}

    def add(self, story: str, ids: Iterable[str | int], kind: str | None = None) -> None:
        posts = [f"x:{tweet}" for tweet in ids]
        self._shared += [(story, post) for post in posts]
        if kind:
            self._kinds |= dict.fromkeys(posts, kind)

    def read_index(self, path: Path, prefix: str) -> list[dict[str, Any]]:
        """Take the tweets of an index file, and return its stories."""
        stories = []
        for row in self.job.table(path, _INDEX).to_pylist():
            story = {"story_id": news_id(row["id"], prefix), "kind": "article"}
            stories.append(story | {"url": row["url"], "title": row["title"]})
            self.add(story["story_id"], row["tweet_ids"] or ())
        return stories

    def finish(self) -> None:
        job, distinct = self.job, dict.fromkeys(self._shared)
        job.count("tweet ids repeated within a story dropped", len(self._shared) - len(distinct))
        ids = pa.array([post for _, post in distinct], TEXT)
        job.add("shares", pa.table({"story_id": [story for story, _ in distinct], "post_id": ids}))
        posts = ids.unique()
        job.count("tweet ids that are also in another story", len(ids) - len(posts))
        kinds = pa.array(map(self._kinds.get, posts.to_pylist()), TEXT)
        rows = {"post_id": posts, "kind": kinds, "created_at": id_times(posts)}
        job.add("posts", pa.table(rows), WEAK)
