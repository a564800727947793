"""RumourEval 2017 and 2019: Twitter and Reddit threads with stance and veracity."""

import re
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from html import unescape
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa

from rumorgraph.collectors.archives.job import BASIS, Job, Published
from rumorgraph.collectors.archives.part import Part, blaming
from rumorgraph.collectors.archives.sets.threads import Threads, bare_id, in_runs, thread_folders
from rumorgraph.schema import TABLES

_SETS = {
    2017: Published(
        "rumoureval2017",
        "RumourEval 2017",
        'Derczynski et al., "SemEval-2017 Task 8: RumourEval: Determining rumour veracity '
        'and support for rumours", SemEval 2017',
        "none stated",
        2017,
    ),
    2019: Published(
        "rumoureval2019",
        "RumourEval 2019",
        'Gorrell et al., "SemEval-2019 Task 7: RumourEval, Determining Rumour Veracity and '
        'Support for Rumours", SemEval 2019',
        "none stated",
        2019,
    ),
}
_KEYS = {
    2017: ("rumoureval-subtask[ab]-*.json", "subtask[ab].json"),
    2019: ("train-key.json", "dev-key.json", "final-eval-key.json"),
}


class _Key(msgspec.Struct):
    subtaskaenglish: dict[str, str] = {}  # stance
    subtaskbenglish: dict[str, str] = {}  # veracity


class _Content(msgspec.Struct):
    name: str | None = None
    author: str | None = None
    parent_id: str | None = None
    link_id: str | None = None
    created_utc: float | None = None
    title: str | None = None
    selftext: str | None = None
    body: str | None = None
    url: str | None = None
    is_self: bool = False
    children: "list[_Thing | str]" = []


class _Thing(msgspec.Struct):
    kind: str
    data: _Content


class _Found(NamedTuple):
    stories: list[dict[str, Any]]
    events: list[tuple[str, str]]
    nodes: list[tuple[str, str]]


def read(job: Job) -> None:
    folders = thread_folders(job)
    keys = {year: found for year, patterns in _KEYS.items() if (found := job.find(*patterns))}
    if not keys:
        raise job.not_found(
            "keys beside the threads, such as train-key.json or rumoureval-subtaskA-train.json"
        )
    for year, paths in keys.items():
        # With both years at hand, a thread is of the year that its path names last.
        own = [f for f in folders if len(keys) == 1 or _year(f) == year]
        if not own:
            raise job.not_found("one year's threads and keys")
        job.begin(_SETS[year])
        _read_keys(job, _read_threads(job, own), paths, year)


def _year(folder: Path) -> int:
    return int((re.findall(r"(?<!\d)201[79](?!\d)", str(folder.parent)) or [0])[-1])


def _read_threads(job: Job, folders: list[Path]) -> list[tuple[str, str]]:
    """Returns each story with each of its posts."""
    runs = list(job.in_shards(_read_run, in_runs(folders), "Reading threads"))
    job.add_stories([story for run in runs for story in run.stories])
    events = [event for run in runs for event in run.events]
    job.add_events(events)
    job.count("threads without an event", len(folders) - len(events))
    return [node for run in runs for node in run.nodes]


def _read_run(part: Part, folders: list[Path]) -> _Found:
    threads = Threads(part)
    reddit: dict[str, dict[str, Any]] = {}
    events = []
    for folder in folders:
        on_x = folder.name.isdigit() and len(folder.name) > 10
        story = threads.add(
            folder, threads.read_tweet if on_x else partial(_read_thing, part, reddit)
        )
        if on_x and not folder.parent.name.endswith("-data"):
            events.append((story, folder.parent.name))
    stories = threads.finish(
        pa.Table.from_pylist(list(reddit.values()), TABLES["posts"].schema).drop("commit")
    )
    authors = sorted({post["user_id"] for post in reddit.values() if post["user_id"]})
    part.add("users", [{"user_id": user, "handle": user.rpartition("/")[2]} for user in authors])
    return _Found(stories, events, list(threads.nodes))


def _read_thing(part: Part, posts: dict[str, dict[str, Any]], path: str) -> str:
    thing: _Thing | str = part.json(path, _Thing)
    with blaming(path):
        if isinstance(thing, _Thing) and thing.kind == "Listing":
            thing = next(iter(thing.data.children), "")
        if isinstance(thing, str) or not thing.data.name:
            raise ValueError("it is not a Reddit post or comment")
        content = thing.data
        created = datetime.fromtimestamp(content.created_utc, UTC) if content.created_utc else None
    part.count("Reddit replies that are only an id, kept", thing.kind == "more")
    text = content.body or "\n\n".join(filter(None, (content.title, content.selftext)))
    post_id = f"reddit:{content.name}"
    posts[post_id] = {
        "post_id": post_id,
        "user_id": None if content.author in (None, "[deleted]") else f"reddit:u/{content.author}",
        "kind": "reply" if content.parent_id else "post",
        "parent_id": content.parent_id and f"reddit:{content.parent_id}",
        "root_id": content.link_id and f"reddit:{content.link_id}",
        "created_at": created,
        "text": unescape(text) or None,
        "urls": [unescape(content.url)] if content.url and not content.is_self else None,
    }
    return post_id


def _read_keys(job: Job, nodes: list[tuple[str, str]], paths: list[Path], year: int) -> None:
    places = defaultdict(list)
    for story, post in nodes:
        places[bare_id(post)].append((story, post))
    stories = {bare_id(story): story for story, _ in nodes}
    stances, labels, sides = [], [], []
    for path in paths:
        name = path.name.lower()
        if year == 2019:
            key = job.json(path, _Key)
        else:
            marks = job.json(path, dict[str, str])
            key = _Key(marks, {}) if "subtaska" in name else _Key({}, marks)
        stances += [
            {"story_id": story, "post_id": post, "stance": stance, "basis": BASIS}
            for marked, stance in key.subtaskaenglish.items()
            for story, post in places.get(marked, ())
        ]
        judged = [(stories[s], label) for s, label in key.subtaskbenglish.items() if s in stories]
        labels += judged
        side = "train" if "train" in name else "val" if "dev" in name else "test"
        sides += [(story, side) for story, _ in judged]
        absent = len(key.subtaskaenglish.keys() - places.keys())
        absent += len(key.subtaskbenglish) - len(judged)
        job.count("key entries without a post dropped", absent)
    job.add("given_stances", stances)
    job.add_labels("veracity", labels)
    job.add_split(sides)
    job.count("threads that no key labels", len(stories) - len(dict(labels)))
