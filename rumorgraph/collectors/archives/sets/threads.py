"""Conversations kept as a folder each, as PHEME and RumourEval keep them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.part import Part, blaming, cut, json_files
from rumorgraph.collectors.archives.sets.trees import single_parents
from rumorgraph.collectors.social.x import v1
from rumorgraph.collectors.social.x.parsed import Parsed
from rumorgraph.errors import InputError

_SOURCE_FOLDERS = ("source-tweets", "source-tweet")
_REPLY_FOLDERS = ("reactions", "replies")
_THREAD_BYTES = 60_000  # as usual; measuring them would take as long as reading


def thread_folders(job: Job) -> list[Path]:
    found = []
    for folder, folders, _ in job.walk():
        if any(name in folders for name in _SOURCE_FOLDERS):
            found.append(folder.absolute())
            folders.clear()
        elif folder.name in ("rumours", "non-rumours"):  # these need not each be looked into here
            found += [folder.absolute() / name for name in folders if name.isdigit()]
            folders[:] = [name for name in folders if not name.isdigit()]
    if not found:
        raise job.not_found("a folder for each thread, with source-tweets/ or source-tweet/ in it")
    return found


def bare_id(post_id: str) -> str:
    """As the sets write it: `123` for x:123, and `abc` for reddit:t1_abc."""
    return post_id.partition(":")[2].rpartition("_")[2]


def in_runs(folders: list[Path]) -> list[list[Path]]:
    """The threads of each shard."""
    return cut(folders, lambda _: _THREAD_BYTES, story=lambda folder: folder.name)


class Threads:
    """Gathers the posts and trees of many threads, to add them at once."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.tweets = Parsed()
        self.stories: dict[str, dict[str, Any]] = {}
        self.nodes: dict[tuple[str, str], int] = {}  # (story, post), numbered
        self._edges: list[tuple[int, int]] = []  # (child, parent)

    def read_tweet(self, path: str) -> str:
        with blaming(path):
            return v1.add_tweet(self.tweets, v1.decode_tweet(self.part.read(path)), embedded=False)

    def add(self, folder: Path, read_post: Callable[[str], str]) -> str:
        """Read a thread with `read_post`, which gives a file's post id. Returns the story's id."""
        sources = [path for name in _SOURCE_FOLDERS for path in json_files(folder / name)]
        if len(sources) != 1:
            raise InputError(
                f"{folder} has {len(sources)} source posts, and a thread needs one. "
                "Get a whole copy."
            )
        story = read_post(sources[0])
        self.part.count("repeated stories merged", story in self.stories)
        self.stories[story] = {"story_id": story, "kind": "post", "post_id": story}
        posts = [read_post(path) for name in _REPLY_FOLDERS for path in json_files(folder / name)]
        self.part.count("copies of the source among its replies dropped", posts.count(story))
        numbers = {post: self.share(story, post) for post in (story, *posts)}
        if (path := folder / "structure.json").is_file():
            structure = self.part.json(path, dict[str, Any])
            self.part.count("structures with several tops", len(structure) > 1)
            placed = {story}
            for post, parent in self._pairs(structure, {bare_id(p): p for p in numbers}):
                placed.add(post)
                if parent and post != story:
                    self._edges.append((numbers[post], numbers[parent]))
            self.part.count("posts absent from the structure, kept", len(numbers) - len(placed))
        return story

    def share(self, story: str, post: str) -> int:
        return self.nodes.setdefault((story, post), len(self.nodes))

    def finish(self, other_posts: pa.Table | None = None) -> list[dict[str, Any]]:
        """Add posts, users and shares. Returns the stories."""
        with blaming("the threads"):
            tables = self.tweets.tables()
        if other_posts is not None:
            both = [tables["posts"], other_posts]
            tables["posts"] = pa.concat_tables(both, promote_options="default")
        self.part.add_tables(tables)
        posts = tables["posts"]

        story_ids, post_ids = map(pa.array, zip(*self.nodes, strict=True))
        times = posts["created_at"].take(pc.index_in(post_ids, posts["post_id"]))
        child, parent = np.array(self._edges, np.int64).reshape(-1, 2).T
        parents = single_parents(self.part, child, parent, times.cast(pa.int64()).to_numpy())
        parent_ids = post_ids.take(pa.array(parents, mask=parents < 0))
        shares = {"story_id": story_ids, "post_id": post_ids, "parent_id": parent_ids}
        self.part.add("shares", pa.table(shares))

        sources = posts.take(pc.index_in(pa.array(list(self.stories)), posts["post_id"]))
        about = sources.select(["text", "language", "created_at"])
        about = about.rename_columns({"created_at": "published_at"}).to_pylist()
        return [a | b for a, b in zip(self.stories.values(), about, strict=True)]

    def _pairs(
        self, structure: dict[str, Any], present: dict[str, str]
    ) -> Iterator[tuple[str, str | None]]:
        """(post, parent) pairs. The replies to a post without a file move up to its parent."""
        pending: list[tuple[Any, str | None]] = [(structure, None)]
        while pending:
            level, parent = pending.pop()
            for key, below in level.items() if isinstance(level, dict) else ():
                if post := present.get(key):
                    yield post, parent
                    pending.append((below, post))
                else:
                    self.part.count("ids in a structure without a file dropped")
                    pending.append((below, parent))
