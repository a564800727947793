"""FakeHealth and CoAID: health news, with the ids of the tweets that spread it."""

import re
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.job import Job, Published
from rumorgraph.collectors.archives.part import WEAK
from rumorgraph.collectors.archives.sets.articles import TweetIds, read_article
from rumorgraph.collectors.archives.sets.trees import add_shares
from rumorgraph.collectors.social.x.parsed import id_times
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular import Column, Layout

FAKEHEALTH = Published(
    "fakehealth",
    "FakeHealth",
    'Dai, Sun, Wang, "Ginger Cannot Cure Cancer: Battling Fake Health News with a Comprehensive '
    'Data Repository", ICWSM 2020',
    "none stated",
    2020,
)
COAID = Published(
    "coaid",
    "CoAID",
    'Cui, Lee, "CoAID: COVID-19 Healthcare Misinformation Dataset". arXiv:2006.00885',
    "none stated",
    2021,
)
_PASS_MARK = 3  # of 5; the set's paper calls a story with a lower rating fake

_COAID_FILE = re.compile(r"(news|claim)(fake|real)covid-19(_tweets|_tweets_replies)?\.csv")
_ITEMS = Layout({
    "id": Column("id", "(unnamed) index", required=True),
    "title": Column(required=True),
    "url": Column("url", "news_url", lenient=True),
    "text": Column("text", "content"),
    "published_at": Column("time", "publish_date", lenient=True),
})  # fmt: skip
_TWEETS = Layout({
    "id": Column("id", "index news_id", required=True),
    "tweet_id": Column("id", required=True),
    "reply_id": Column("id"),
})  # fmt: skip


class _Review(msgspec.Struct):
    news_id: str
    rating: float | None = None


class _Engagements(msgspec.Struct):
    tweets: list[int | str] = []
    replies: list[int | str] = []
    retweets: list[int | str] = []


def read_fakehealth(job: Job) -> None:
    paths = [path.absolute() for path in job.find("*.json")]
    articles = [path for path in paths if path.parent.name in ("HealthRelease", "HealthStory")]
    articles = [path for path in articles if path.parent.parent.name == "content"]
    engagements = [path for path in paths if path.parent.name == "engagements"]
    reviews = [path for path in paths if path.parent.name == "reviews"]
    if not (articles or engagements or reviews):
        raise job.not_found("content/, engagements/ and reviews/")
    job.begin(FAKEHEALTH)
    stories = [read_article(job, path, f"fakehealth:{path.stem}") for path in articles]
    named, tweet_ids = [], TweetIds(job)
    for path in engagements:
        for name, found in job.json(path, dict[str, _Engagements]).items():
            named.append(story := f"fakehealth:{name}")
            tweet_ids.add(story, found.tweets)
            tweet_ids.add(story, found.replies, "reply")
            tweet_ids.add(story, found.retweets, "repost")
    tweet_ids.finish()
    labels = [
        (f"fakehealth:{review.news_id}", "fake" if review.rating < _PASS_MARK else "real")
        for path in reviews
        for review in job.json(path, list[_Review])
        if review.rating is not None
    ]
    bare = sorted({*named, *dict(labels)} - {story["story_id"] for story in stories})
    job.count("stories without an article file, kept", len(bare))
    job.add_stories(stories + [{"story_id": story, "kind": "article"} for story in bare])
    job.add_labels("veracity", labels)
    if not reviews:
        job.notes.append("There is no reviews/ folder, so the stories have no labels.")


def read_coaid(job: Job) -> None:
    files = {p: m for p in job.find("*.csv") if (m := _COAID_FILE.fullmatch(p.name.lower()))}
    if all(match[3] for match in files.values()):
        raise job.not_found("files such as NewsFakeCOVID-19.csv")
    job.begin(COAID)
    stories: list[dict[str, Any]] = []
    labels = []
    for path, match in files.items():
        for row in [] if match[3] else job.table(path, _ITEMS, "month-first").to_pylist():
            story = {"story_id": _coaid_id(match, row["id"]), "title": row["title"]}
            if match[1] == "news":
                story |= {name: row[name] for name in ("url", "text", "published_at")}
            # A claim's address is that of the page that judges it, which is no story.
            stories.append(story | {"kind": "article" if match[1] == "news" else "statement"})
            labels.append((story["story_id"], match[2]))
    job.add_stories(stories)
    job.add_labels("veracity", labels)
    _read_coaid_tweets(job, {p: m for p, m in files.items() if m[3]}, set(dict(labels)))


def _coaid_id(file: re.Match[str], number: str) -> str:
    return f"coaid:{file[1]}-{file[2]}/{number}"  # each kind of file counts on its own


def _read_coaid_tweets(job: Job, files: dict[Path, re.Match[str]], known: set[str]) -> None:
    rows: list[tuple[str, str, str | None]] = []  # story, post, parent
    answered = []
    for path, match in files.items():
        for row in job.table(path, _TWEETS).to_pylist():
            story, tweet = _coaid_id(match, row["id"]), f"x:{row['tweet_id']}"
            if story not in known:
                job.count("tweet rows without a story dropped")
            elif row["reply_id"]:
                rows.append((story, f"x:{row['reply_id']}", tweet))
                answered.append((story, tweet))
            else:
                rows.append((story, tweet, None))
    unlisted = sorted(set(answered) - {row[:2] for row in rows})
    job.count("tweets named only by their replies added", len(unlisted))
    rows += [(story, tweet, None) for story, tweet in unlisted]
    if not rows:
        return
    stories, posts, parents = (pa.array(column, TEXT) for column in zip(*rows, strict=True))
    times = id_times(posts)
    add_shares(job, stories, posts, parents, times)
    kinds = pc.if_else(parents.is_valid(), "reply", None)
    job.add("posts", pa.table({"post_id": posts, "kind": kinds, "created_at": times}), WEAK)
