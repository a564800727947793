"""The things that a GraphSet's labels are about, kept apart from its structure."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.schema.table import FLAG, TEXT, TEXTS, TIME

# One row for each story, or for each post where posts are what is judged. Only `label` and
# `split` reach a model; the rest is there to split by and for the audit to probe.
TARGET = pa.schema(
    {
        "target_id": TEXT,
        "label": TEXT,  # null: unlabelled
        "split": TEXT,  # train, val, test; null: in no split
        "basis": TEXT,  # where the label came from
        "dataset": TEXT,
        "keys": TEXTS,  # its claims' groups and its events: targets that share one stay together
        "event": TEXT,
        "time": TIME,  # of its first post, else of its publication
        "ruled_at": TIME,
        "past_verdict": FLAG,  # its graph has posts from after the ruling
        "publisher": TEXT,
        "platform": TEXT,
        "discovery": TEXT,
        "user_id": TEXT,  # who posted it first
        "size": pa.int64(),  # the nodes of its graphs; in one large graph, its posts
        "text": TEXT,
        "cohorts": TEXTS,  # the versions whose frozen test set it is in
        "published": pa.map_(TEXT, TEXT),  # its side in each of its dataset's own splits
    }
)
SPLITS = ("train", "val", "test")

# The class to detect comes last, so that in a task of two classes it is 1.
_ORDER = ("non-rumor", "non-rumour", "true", "real", "genuine", "truthful", "recommended")


def class_names(labels: Iterable[str | None]) -> list[str]:
    """Class i of every export is the i-th of these. In a true/false task, 1 is false news."""
    found = {label for label in labels if label is not None}
    for pair in ({"true", "false"}, {"real", "fake"}):
        if found and found <= pair:
            found = pair  # so that a set with only false stories still calls them 1
    return sorted(found, key=lambda name: (_ORDER.index(name) if name in _ORDER else 99, name))


def codes(values: pa.ChunkedArray | pa.Array, names: Iterable[str] | pa.Array) -> np.ndarray:
    """Each value's position among the names, or -1."""
    known = names if isinstance(names, pa.Array) else pa.array(list(names), TEXT)
    return np.asarray(pc.index_in(values, known).fill_null(-1), dtype=np.int64)


def with_column(targets: pa.Table, name: str, values: Iterable[object] | pa.Array) -> pa.Table:
    field = TARGET.field(name)
    return targets.set_column(
        targets.schema.get_field_index(name), field, pa.array(values, field.type)
    )
