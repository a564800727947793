"""Twitter15 and Twitter16: labels, source texts, trees, and RvNN's events and folds."""

import re
from pathlib import Path

import pyarrow as pa

from rumorgraph.collectors.archives.job import Job, Published
from rumorgraph.collectors.archives.part import WEAK
from rumorgraph.collectors.archives.sets.tree_files import ID, add_trees, matches
from rumorgraph.collectors.social.x.parsed import id_times
from rumorgraph.errors import InputError

_CITATION = (
    'Ma, Gao, Wong, "Detect Rumors in Microblog Posts Using Propagation Structure via Kernel '
    'Learning", ACL 2017. Events and folds: Ma, Gao, Wong, "Rumor Detection on Twitter with '
    'Tree-structured Recursive Neural Networks", ACL 2018'
)
_LABEL = rf"(non-rumor|false|true|unverified):({ID})"


def read_15(job: Job) -> None:
    _read(job, "twitter15")


def read_16(job: Job) -> None:
    _read(job, "twitter16")


def _read(job: Job, name: str) -> None:
    folder, others = _layout(job, name)
    job.begin(Published(name, name.title(), _CITATION, "none stated", 2017))
    label_file = folder / "label.txt"
    labels = [match.groups()[::-1] for match in matches(job, label_file, _LABEL, "LABEL:ID")]
    trees = {story: folder / "tree" / f"{story}.txt" for story, _ in labels}
    with_tree = {story: path for story, path in trees.items() if path.is_file()}
    if not with_tree:
        raise job.not_found("tree/ID.txt for the ids in label.txt")
    job.count("stories without a tree file, kept", len(trees) - len(with_tree))
    texts = {}
    if (path := folder / "source_tweets.txt").is_file():
        lines = matches(job, path, r"(\d+)\t?(.*)", "ID<tab>TEXT")
        texts = {line[1]: line[2] or None for line in lines}

    add_trees(job, [(int(story), path.absolute()) for story, path in with_tree.items()], texts)
    ids = [f"x:{story}" for story in trees]
    sources = pa.table({"post_id": ids, "text": [texts.get(story) for story in trees]})
    stories = sources.append_column("published_at", id_times(pa.array(ids))).to_pylist()
    # The texts are lower-cased and without their links, so any other source's are better.
    job.add_stories([row | {"story_id": row["post_id"], "kind": "post"} for row in stories], WEAK)
    job.add("posts", sources.filter([story not in with_tree for story in trees]), WEAK)
    job.add(
        "shares", [{"story_id": f"x:{s}", "post_id": f"x:{s}"} for s in trees.keys() - with_tree]
    )
    job.add_labels("veracity", ((f"x:{story}", label) for story, label in labels))
    _add_events_and_folds(job, name, others, set(trees))


def _layout(job: Job, name: str) -> tuple[Path, list[Path]]:
    """The set's folder, and the files that may hold events and folds."""
    found, others = [], [path for path in job.paths if path.is_file()]
    for folder, folders, files in job.walk():
        if "label.txt" in files and "tree" in folders:
            found.append(folder)
            folders.remove("tree")
        wanted = rf"{name}_label_all\.txt|rnn(train|test)set_{name}\d_tree\.txt"
        others += [folder / file for file in files if re.fullmatch(wanted, file, re.IGNORECASE)]
    named = [folder for folder in found if folder.absolute().name.lower() == name]
    unnamed = [f for f in found if not re.fullmatch(r"twitter1[56]", f.absolute().name.lower())]
    if len(chosen := named or unnamed) != 1:
        raise job.not_found(f"one folder of {name.title()}, with label.txt and tree/ in it")
    return chosen[0], list(dict.fromkeys(others))


def _add_events_and_folds(job: Job, name: str, paths: list[Path], stories: set[str]) -> None:
    with_event: set[str] = set()
    for path in paths:
        if fold := re.fullmatch(rf"rnn(train|test)set_{name}(\d)_tree\.txt", path.name.lower()):
            ids = [line[0] for line in matches(job, path, r"\d+", "ID")]
            job.add_split(((f"x:{s}", fold[1]) for s in ids if s in stories), f"fold{fold[2]}")
            continue
        form = "LABEL<tab>EVENT<tab>ID, as in an event file"
        lines = matches(job, path, r"[^\t]+\t([^\t]+)\t(\d+)(\t.*)?", form)
        events = {line[2]: line[1] for line in lines if line[2] in stories}
        if len(events) < len(stories) / 2:
            raise InputError(
                f"{path} has events for only {len(events):,} of the {len(stories):,} stories. "
                f"Name {name.title()}_label_All.txt."
            )
        job.add_events((f"x:{story}", event) for story, event in events.items())
        with_event.update(events)
    if with_event:
        job.count("stories without an event", len(stories - with_event))
    else:
        job.notes.append(
            "Without events, a split can put one event on both sides. Import again with "
            f"RvNN's {name.title()}_label_All.txt as a second path."
        )
