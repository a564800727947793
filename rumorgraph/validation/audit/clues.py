"""The attributes that should say nothing about a label, and what to do when one does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.graphs.splits.grouping import Ties, numbered, numbers
from rumorgraph.validation.audit.guessers import Guesser, by_category, by_order, by_users
from rumorgraph.validation.people import People
from rumorgraph.validation.trial import Trial

# By probe: what it reads, and the remedy.
CLUES = {
    "time": ("the time of the first post", "Build with the default split and --set match=time."),
    "id": (
        "the id of the story, its first post or its author",
        "Never use an id, or the order of rows, as a feature. Where ids follow time, --set "
        "match=time closes this; if it stays, the classes were gathered in different ways.",
    ),
    "event": ("the event", "Build with the default split, or with --split event."),
    "publisher": ("the publisher", "Build with --split publisher, or with --set match=publisher."),
    "platform": (
        "the platform",
        "Collect every class from every platform, or build with --set match=platform.",
    ),
    "basis": (
        "how the label was reached",
        "Trust the scores on fact-checked stories only, or build with --set match=basis.",
    ),
    "discovery": (
        "how the story was found",
        "Find every class in the same way, or build with --set match=discovery.",
    ),
    "size": ("the size of the graph", "Build with --set match=size."),
    "user": (
        "who took part",
        "A model can score by remembering accounts. Build with --split user to test on "
        "unseen authors, and compare scores with this probe, not with chance.",
    ),
    "duplicate": (
        "a copy or another story of the same claim",
        "Build with the default split, or with --split grouped: both keep them together.",
    ),
}


@dataclass(frozen=True)
class Clue:
    name: str
    guess: Guesser


def clues(trial: Trial, people: People) -> Iterator[Clue]:
    """Those that the data has, with more than one value."""
    targets, used = trial.targets, trial.used

    def varies(values: np.ndarray) -> bool:
        return len(np.unique(values[used])) > 1

    if varies(time := numbers(targets["time"])):
        yield Clue("time", by_order(time))
    orders = [order for order in map(_id_order, _ids(trial)) if varies(order)]
    if orders:
        yield Clue("id", by_order(*orders, ties=False))
    for name in ("event", "publisher", "platform", "basis", "discovery"):
        if varies(values := numbered(targets[name])):
            yield Clue(name, by_category(values))
    if varies(size := numbers(targets["size"])):
        yield Clue("size", by_order(size))
    if (people.shared[used].sum(axis=0) > 1).any():
        yield Clue("user", by_users(people.shared, numbered(targets["user_id"])))
    if len(np.unique((same := same_story(trial))[used])) < len(used):
        yield Clue("duplicate", by_category(same))


def same_story(trial: Trial) -> np.ndarray:
    """A number for each target, equal for copies and for stories of one claim."""
    among = np.isin(np.arange(len(trial.targets)), trial.used)
    return (Ties.by_key(trial.targets, "claim:") | trial.copies).groups(among)


def _ids(trial: Trial) -> Iterator[pa.ChunkedArray]:
    """Each target's own id, its author's, and that of its first post."""
    yield trial.targets["target_id"]
    yield trial.targets["user_id"]
    for kind in (kind for kind in trial.graphs.spec.nodes if kind.identifies == "post"):
        owners, ids = [], []
        for batch in trial.batches():
            nodes = batch.nodes[kind.name].rows
            if "user_id" in nodes.column_names:
                rows = np.flatnonzero(nodes["user_id"].is_valid())  # a news root is no post
                own, first = np.unique(trial.owners(batch, kind.name)[rows], return_index=True)
                owners.append(own)
                ids.append(nodes["id"].take(rows[first]).combine_chunks())
        if owners:
            places = pc.index_in(np.arange(len(trial.targets)), pa.array(np.concatenate(owners)))
            yield pa.chunked_array(ids).take(places)


def _id_order(ids: pa.ChunkedArray) -> np.ndarray:
    """Each id's rank, with a closing number sorted as one. Of a path, only the last part counts."""
    last = pc.replace_substring_regex(ids, r"^.*/", "")
    padded = pc.replace_substring_regex(last, r"^(.*:\D*|\D*)(\d+)$", r"\1" + "0" * 24 + r"\2")
    rank = numbered(pc.replace_substring_regex(padded, r"0*(\d{24})$", r"\1"))
    return np.where(rank < 0, np.nan, rank)
