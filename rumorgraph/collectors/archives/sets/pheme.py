"""PHEME: the threads with veracity, and the rumour-scheme set with retweets, follows and stance."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from rumorgraph.collectors.archives.job import BASIS, Job, Published
from rumorgraph.collectors.archives.part import Part, blaming
from rumorgraph.collectors.archives.sets.threads import Threads, in_runs, thread_folders
from rumorgraph.collectors.social.x import v1

VERACITY = Published(
    "pheme",
    "PHEME dataset for rumour detection and veracity classification",
    'Kochkina, Liakata, Zubiaga, "All-in-one: Multi-task Learning for Rumour Verification", '
    "COLING 2018. doi:10.6084/m9.figshare.6392078",
    "CC BY 4.0 (annotations)",
    2018,
)
SCHEME = Published(
    "pheme-scheme",
    "PHEME rumour scheme dataset",
    'Zubiaga, Liakata, Procter, Wong Sak Hoi, Tolmie, "Analysing How People Orient to and Spread '
    'Rumours in Social Media by Looking at Conversational Threads", PLoS ONE 2016',
    "none stated",
    2016,
)

_CLASS_FOLDERS = {"rumours": "rumour", "non-rumours": "non-rumour"}
_ANNOTATED = {"rumour": "rumour", "nonrumour": "non-rumour"}
_STANCES = {
    "supporting": "support", "agreed": "support", "denying": "deny", "disagreed": "deny",
    "appeal-for-more-information": "query", "underspecified": "comment", "comment": "comment",
}  # fmt: skip
_OPPOSITE = {"support": "deny", "deny": "support"}


class _Annotation(msgspec.Struct):
    is_rumour: str | None = None
    misinformation: int | str | None = None
    true: int | str | None = None


class _Stance(msgspec.Struct):
    threadid: str
    tweetid: str
    support: str = ""
    to_source: str = msgspec.field(default="", name="responsetype-vs-source")
    to_previous: str = msgspec.field(default="", name="responsetype-vs-previous")


def read(job: Job) -> None:
    folders = thread_folders(job)
    by_class = [folder for folder in folders if folder.parent.name in _CLASS_FOLDERS]
    scheme = [folder for folder in folders if folder.parent.name not in _CLASS_FOLDERS]
    if not by_class and not any((folder / "annotation.json").is_file() for folder in scheme):
        raise job.not_found("threads under rumours/ and non-rumours/, or with an annotation.json")
    if by_class:
        job.begin(VERACITY)
        _read_threads(job, by_class)
    if scheme:
        job.begin(SCHEME)
        nodes = _read_threads(job, scheme)
        _read_follows(job, scheme)
        _read_stances(job, nodes)


@dataclass
class _Found:
    stories: list[dict[str, Any]] = field(default_factory=list)
    rumour: list[tuple[str, str]] = field(default_factory=list)
    veracity: list[tuple[str, str]] = field(default_factory=list)
    events: list[tuple[str, str]] = field(default_factory=list)
    nodes: list[tuple[str, str]] = field(default_factory=list)  # of the scheme set: story, post


def _read_threads(job: Job, folders: list[Path]) -> set[tuple[str, str]]:
    runs = list(job.in_shards(_read_run, in_runs(folders), "Reading threads"))
    job.add_stories([story for run in runs for story in run.stories])
    if folders[0].parent.name in _CLASS_FOLDERS:  # the scheme set has rumours only
        job.add_labels("rumour", (pair for run in runs for pair in run.rumour))
    job.add_labels("veracity", (pair for run in runs for pair in run.veracity))
    job.add_events(pair for run in runs for pair in run.events)
    return {node for run in runs for node in run.nodes}


def _read_run(part: Part, folders: list[Path]) -> _Found:
    threads, found = Threads(part), _Found()
    for folder in folders:
        story = threads.add(folder, threads.read_tweet)
        path = folder / "annotation.json"
        annotation = part.json(path, _Annotation) if path.is_file() else _Annotation()
        filed_as = _CLASS_FOLDERS.get(folder.parent.name)
        annotated_as = _ANNOTATED.get(str(annotation.is_rumour))
        found.rumour += [(story, label) for label in (filed_as, annotated_as) if label]
        if label := _veracity(part, annotation):
            found.veracity.append((story, label))
        event = folder.parent.parent if filed_as else folder.parent
        found.events.append((story, event.name.removesuffix("-all-rnr-threads")))
        if not filed_as:
            _read_extras(part, threads, folder, story)
    found.stories = threads.finish()
    found.nodes = [] if filed_as else list(threads.nodes)
    return found


def _veracity(part: Part, annotation: _Annotation) -> str | None:
    if annotation.misinformation is None and annotation.true is None:
        return None
    false, true = (str(flag) == "1" for flag in (annotation.misinformation, annotation.true))
    if false and true:
        part.count("threads marked both true and false, left without veracity")
        return None
    return "false" if false else "true" if true else "unverified"


def _read_extras(part: Part, threads: Threads, folder: Path, story: str) -> None:
    part.count("threads without a file of retweets", not (folder / "retweets.json").is_file())
    for place, line in _lines(part, folder / "retweets.json"):
        with blaming(place):
            post = v1.add_tweet(threads.tweets, v1.decode_tweet(line), embedded=False)
        threads.share(story, post)
    # The columns are a hash, the URL and where it led; a type and a title may follow.
    rows = [
        line.decode(errors="replace").split("\t") for _, line in _lines(part, folder / "urls.dat")
    ]
    links = [row[:3][-1] or row[1] for row in rows if len(row) > 1]
    threads.stories[story]["links"] = list(dict.fromkeys(links)) or None


def _read_follows(job: Job, folders: list[Path]) -> None:
    pairs = []
    for folder in folders:
        for place, line in _lines(job, folder / "who-follows-whom.dat"):
            with blaming(place):
                follower, followee = map(int, line.split())
            pairs.append((follower, followee))
    distinct = dict.fromkeys(pairs)
    kept = [pair for pair in distinct if pair[0] != pair[1]]
    job.count("repeated follows dropped", len(pairs) - len(distinct))
    job.count("self-follows dropped", len(distinct) - len(kept))
    followers, followees = ([f"x:{pair[side]}" for pair in kept] for side in (0, 1))
    job.add("follows", pa.table({"follower_id": followers, "followee_id": followees}))


def _read_stances(job: Job, nodes: set[tuple[str, str]]) -> None:
    marks = []
    for path in job.find("*-scheme-annotations.json"):
        for place, line in _lines(job, path):
            with blaming(place):
                marks.append(msgspec.json.decode(line, type=_Stance))
    denying = {mark.threadid for mark in marks if mark.support == "denying"}
    rows = []
    for mark in marks:
        story, post = f"x:{mark.threadid}", f"x:{mark.tweetid}"
        stance = _STANCES.get(mark.support or mark.to_source)
        if not stance or (story, post) not in nodes:
            job.count("stance lines without a post or a stance dropped")
            continue
        # Replies are marked against the source, so agreeing with a denial denies the rumour.
        if mark.to_source and mark.threadid in denying:
            stance = _OPPOSITE.get(stance, stance)
        to_parent = _STANCES.get(mark.to_previous)
        rows.append(
            {"story_id": story, "post_id": post, "stance": stance, "to_parent": to_parent}
            | {"basis": BASIS}
        )
    job.add("given_stances", rows)


def _lines(part: Part, path: Path) -> Iterator[tuple[str, bytes]]:
    """The place and content of each line but blanks and comments, if there is such a file."""
    for number, line in enumerate(part.read(path).splitlines() if path.is_file() else (), 1):
        if line.strip() and not line.startswith(b"#"):
            yield f"{path}, line {number}", line
