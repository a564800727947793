"""FakeNewsNet: its index files, its collector's folders, and its first version of 2018."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from rumorgraph.collectors.archives.job import Job, Published
from rumorgraph.collectors.archives.part import Part, blaming, cut, json_files, size_of
from rumorgraph.collectors.archives.sets.articles import TweetIds, news_id, read_article
from rumorgraph.collectors.social.x import v1
from rumorgraph.collectors.social.x.parsed import Parsed
from rumorgraph.errors import InputError
from rumorgraph.schema.table import TEXT
from rumorgraph.tabular import Column, Layout

LICENCE = "none stated; (C) 2019 Arizona Board of Regents"
_CITATION = (
    'Shu, Mahudeswaran, Wang, Lee, Liu, "FakeNewsNet: A Data Repository with News Content, Social '
    'Context and Spatiotemporal Information for Studying Fake News on Social Media", '
    "Big Data 2020. arXiv:1809.01286"
)
_FIRST_CITATION = "Shu, Wang, Liu, arXiv:1712.07709"
_CLASSES = ("fake", "real")
_PAGE = 5000  # the collector asks for one page of followers or friends
_TWEET_BYTES = 3000
_NUMBER = Column("count", required=True)


class _Retweets(msgspec.Struct):
    retweets: list[v1.Tweet]


class _Follows(msgspec.Struct):
    user_id: int | str
    following: list[int | str] = []
    followers: list[int | str] = []


def read(job: Job) -> None:
    indexes: dict[str, list[Path]] = defaultdict(list)  # by source: politifact, gossipcop
    collected: dict[str, list[Path]] = defaultdict(list)
    first_version, of_users = [], []
    for folder, folders, files in job.walk():
        folder = folder.absolute()
        for name in files:
            source, _, ending = name.lower().partition("_")
            if ending in ("fake.csv", "real.csv"):
                indexes[source].append(folder / name)
        if "News.txt" in files:
            first_version.append(folder)
        elif folder.name.startswith("user_") and not folders:
            of_users.append(folder)
        elif folder.parent.name in _CLASSES and {"news content.json", "tweets"} & {
            *files,
            *folders,
        }:
            collected[folder.parent.parent.name.lower()].append(folder)
            folders.clear()
    if not (indexes or collected or first_version):
        raise job.not_found(
            "files such as politifact_fake.csv, folders such as politifact/fake/ID/, or News.txt"
        )

    tweet_ids, in_stories = TweetIds(job), []
    for source in sorted(indexes.keys() | collected.keys()):
        title = f"FakeNewsNet ({source})"
        job.begin(Published(f"fakenewsnet-{source}", title, _CITATION, LICENCE, 2019))
        for path in indexes[source]:
            stories = tweet_ids.read_index(path, "fakenewsnet")
            job.add_stories(stories)
            job.add_labels("veracity", ((s["story_id"], path.stem[-4:].lower()) for s in stories))
        in_stories += _read_collected(job, collected[source])
    tweet_ids.finish()
    for folder in of_users:
        _read_users(job, folder, pa.chunked_array(in_stories, TEXT))
    for folder in first_version:
        _read_first_version(job, folder)


def _read_collected(job: Job, folders: list[Path]) -> list[pa.Array]:
    """Returns the ids of the tweets."""
    runs = cut(folders, lambda f: _TWEET_BYTES * (2 * len(json_files(f / "tweets")) + 4))
    found = list(job.in_shards(_read_stories, runs, "Reading stories"))
    job.add_stories([story for stories, _ in found for story in stories])
    job.add_labels("veracity", ((news_id(folder.name), folder.parent.name) for folder in folders))
    return [ids for _, ids in found]


def _read_stories(part: Part, folders: list[Path]) -> tuple[list[dict[str, Any]], pa.Array]:
    stories = []
    tweets, shared = Parsed(), dict[tuple[str, str], None]()
    for folder in folders:
        story, path = news_id(folder.name), folder / "news content.json"
        bare: dict[str, Any] = {"story_id": story, "kind": "article"}
        stories.append(read_article(part, path, story) if path.is_file() else bare)
        for file in json_files(folder / "tweets"):
            with blaming(file):
                shared[story, v1.add_tweet(tweets, part.json(file, v1.Tweet), embedded=False)] = (
                    None
                )
        for file in json_files(folder / "retweets"):
            with blaming(file):
                for tweet in part.json(file, _Retweets).retweets:
                    shared[story, v1.add_tweet(tweets, tweet, embedded=False)] = None
    with blaming(f"the tweets under {folders[0].parent}"):
        part.add_tables(tweets.tables())
    part.add("shares", [{"story_id": story, "post_id": post} for story, post in shared])
    return stories, pa.array(list(tweets.posts), TEXT)


def _read_users(job: Job, folder: Path, in_stories: pa.ChunkedArray) -> None:
    runs, description = cut(json_files(folder), size_of), f"Reading {folder.name}"
    if folder.name in ("user_following", "user_followers"):
        outgoing = folder.name == "user_following"
        job.add_shards(partial(_read_follows, outgoing=outgoing), runs, description)
    elif folder.name == "user_profiles":
        job.add_shards(_read_profiles, runs, description)
    elif folder.name == "user_timeline_tweets":
        known = set(in_stories.to_pylist())
        for ids in job.in_shards(_read_timelines, runs, description):
            job.count("timeline tweets that are also in a story", sum(i in known for i in ids))


def _read_profiles(part: Part, files: list[str]) -> None:
    parsed = Parsed()
    for file in files:
        with blaming(file):
            v1.add_user(parsed, part.json(file, v1.User), None)
    with blaming(Path(files[0]).parent):
        part.add_tables(parsed.tables())


def _read_timelines(part: Part, files: list[str]) -> list[str]:
    parsed, ids = Parsed(), []
    for file in files:
        with blaming(file):
            tweets = part.json(file, list[v1.Tweet])
            ids += [v1.add_tweet(parsed, tweet, embedded=False) for tweet in tweets]
    with blaming(Path(files[0]).parent):
        part.add_tables(parsed.tables())
    return ids


def _read_follows(part: Part, files: list[str], outgoing: bool) -> None:
    users: list[str] = []
    others: list[str] = []
    fetches = []
    for file in files:
        listed = part.json(file, _Follows)
        ids = listed.following if outgoing else listed.followers
        users += [f"x:{listed.user_id}"] * len(ids)
        others += [f"x:{other}" for other in ids]
        # The collector also writes an empty list after an error, so that says nothing.
        part.count("empty lists of follows left unknown", not ids)
        if ids and outgoing:
            fetches.append(
                {"subject": users[-1], "kind": "follows", "service": "import", "outcome": "ok"}
                | {"collected": len(ids), "complete": len(ids) < _PAGE}
            )
    ends = [users, others] if outgoing else [others, users]
    part.add("follows", pa.table(ends, ["follower_id", "followee_id"]))
    part.add("fetches", fetches)


def _read_first_version(job: Job, folder: Path) -> None:
    name = f"fakenewsnet2018-{folder.name.lower()}"
    job.begin(Published(name, f"FakeNewsNet 2018 ({folder.name})", _FIRST_CITATION, LICENCE, 2018))
    news = job.text(folder / "News.txt").split()
    stories, labels = [], []
    for item in news:
        story, label = f"fakenewsnet2018:{item}", "".join(item.split("_")[1:2])
        if label.lower() not in _CLASSES:
            raise InputError(
                f"{folder / 'News.txt'}: {item!r} is not a name like BuzzFeed_Fake_1. "
                "Get a whole copy."
            )
        path = folder / f"{label}NewsContent" / f"{item}-Webpage.json"
        job.count("stories without an article file, kept", not path.is_file())
        bare: dict[str, Any] = {"story_id": story, "kind": "article"}
        stories.append(read_article(job, path, story) if path.is_file() else bare)
        labels.append((story, label.lower()))
    job.add_stories(stories)
    job.add_labels("veracity", labels)

    users = pa.array([f"fakenewsnet2018:{user}" for user in job.text(folder / "User.txt").split()])
    job.add("users", pa.table({"user_id": users}))
    for path in folder.glob("*NewsUser.txt"):
        rows = job.table(path, Layout.of(news=_NUMBER, user=_NUMBER, count=_NUMBER))
        story_ids = pa.array([story for story, _ in labels])
        edges = {
            "source_id": _by_row(path, users, rows["user"]),
            "target_id": _by_row(path, story_ids, rows["news"]),
            "weight": rows["count"],
        }
        job.add_edges("shared", pa.table(edges))
    for path in folder.glob("*UserUser.txt"):
        rows = job.table(path, Layout.of(follower_id=_NUMBER, followee_id=_NUMBER))
        ends = {end: _by_row(path, users, rows[end]) for end in ("follower_id", "followee_id")}
        job.add("follows", pa.table(ends))


def _by_row(path: Path, ids: pa.Array, rows: pa.ChunkedArray) -> pa.Array:
    """The ids that numbers counted from 1 stand for."""
    try:
        return ids.take(rows.to_numpy() - 1)
    except pa.ArrowIndexError as error:
        raise InputError(
            f"{path} names a row that News.txt or User.txt lacks: {error}. Get a whole copy."
        ) from None
