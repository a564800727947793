"""Stories as texts: the input that every graph of their content reads, and their nodes."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
import pyarrow as pa
from pydantic import model_validator

from rumorgraph import resources
from rumorgraph.builders.base import GraphOptions
from rumorgraph.builders.features import FeatureOptions, TextFeatures, style
from rumorgraph.errors import InputError
from rumorgraph.graphs import Feature
from rumorgraph.progress import track
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow
from rumorgraph.text import language
from rumorgraph.text.language import Sentence
from rumorgraph.wording import amount

T = TypeVar("T")

PARSED_AT_ONCE = 500  # stories
STORY_WEIGHT = 400  # which makes shards of about that many
MAX_TEXT = 2 * 10**9  # bytes in one graph, which is what an Arrow array holds
FEWER = "build it from fewer, such as one set's with `dataset`"

# A story that is a post has that post's words. Replies are never read: they come later.
TEXTS = """
    SELECT shard, story_id, title,
        coalesce(stories.text, posts.text) AS body, coalesce(published_at, created_at) AS time,
        nullif(lower(trim(author)), '') AS speaker, topics, stories.post_id IS NOT NULL AS is_post
    FROM chosen JOIN stories USING (story_id)
    LEFT JOIN (SELECT post_id, text, created_at FROM posts) AS posts USING (post_id)
"""
_OF_TITLES = tuple(
    feature.model_copy(update={"name": f"title_{feature.name}", "doc": "The same, of its title."})
    for feature in style.FEATURES
)


class Timeless(GraphOptions):
    @model_validator(mode="after")
    def _static(self) -> Self:
        if self.timed:
            raise ValueError("this kind has no times, so it takes no `events` or `snapshots`")
        return self


def require_room(db: Database, kind: str, a_byte: float, more: Callable[[int], int]) -> None:
    """Refuse one graph of all the texts if it would not fit in memory.

    It takes `a_byte` for each byte of text, and what `more` gives for the number of stories.
    """
    query = "SELECT count(*), coalesce(sum(strlen(title)), 0) + coalesce(sum(strlen(body)), 0)"
    stories, size = db.execute(f"{query} FROM texts").fetchall()[0]
    what = f"One {kind} graph of {amount(stories, 'stories')}"
    if size > MAX_TEXT:
        raise InputError(f"{what} would hold over {MAX_TEXT // 10**9} GB of text: {FEWER}.")
    resources.require(size * a_byte + more(stories), what, FEWER)


def read_stories(db: Database) -> tuple[pa.Table, dict[str, int]]:
    """The rows of the input `texts` that have words, oldest first, and a count of the others.

    Ids can give a label away, so stories of one time are in the order of their ids' hashes.
    """
    found = arrow(db, r"""
        SELECT * EXCLUDE (body), story_id AS id, concat_ws(' ', title, body) AS text FROM texts
        WHERE regexp_matches(text, '[\pL\pN]') ORDER BY time, md5(story_id)
    """)  # fmt: skip
    (total,) = db.sql("SELECT count(*) FROM texts").fetchall()[0]
    return found.combine_chunks(), {"stories left out: no text": total - len(found)}


def require_text(stories: pa.Table, kind: str) -> None:
    if not len(stories):
        raise InputError(
            f"No story has a text, and a {kind} graph is made of texts. `collect stories` "
            "fetches them."
        )


class StoryNodes:
    """Stories as the labelled nodes of one graph."""

    def __init__(self, options: FeatureOptions, cache: Path) -> None:
        self.options = options
        self.text = TextFeatures(options, cache)

    def declared(self) -> tuple[Feature, ...]:
        return self.text.declared() + self.options.select(_OF_TITLES)

    def rows(self, stories: pa.Table) -> pa.Table:
        columns = {name: stories[name] for name in ("id", "story_id", "time", "text")}
        columns |= self.text.columns(stories["text"])
        if "style" in self.options.groups:
            titles = stories["title"].combine_chunks().dictionary_encode()
            measured = style.measure(titles.dictionary).items()
            columns |= {f"title_{name}": values.take(titles.indices) for name, values in measured}
        return in_one_graph(pa.table(columns))


def in_one_graph(rows: pa.Table) -> pa.Table:
    return rows.append_column("graph", pa.array(np.zeros(len(rows), np.int32)))


def workspace_graph(nodes: pa.Table) -> pa.Table:
    """The table of graphs for one graph, whose nodes are in order of time."""
    return pa.table({"graph_id": ["workspace"], "time": nodes["time"][:1]})


def read_each(reader: Callable[[list[Sentence]], T], stories: pa.Table, cache: Path) -> Iterator[T]:
    """What `reader` makes of each story's sentences. It must be a function that can be pickled."""
    starts = range(0, len(stories), PARSED_AT_ONCE)
    texts = stories.select(["title", "text"])
    calls = ((reader, texts[start : start + PARSED_AT_ONCE].to_pydict(), cache) for start in starts)
    batches = resources.run_shards(_read, calls, processes=True, each=language.MEMORY)
    return chain.from_iterable(track(batches, "Reading stories", len(starts)))


def _read(
    reader: Callable[[list[Sentence]], T], stories: dict[str, list[str]], cache: Path
) -> list[T]:
    """Title and body are parsed apart, since a title seldom ends in a full stop."""
    titles, texts = stories.values()
    bodies = [
        text if t is None else text[len(t) + 1 :] for t, text in zip(titles, texts, strict=True)
    ]
    titles = [title or "" for title in titles]
    parses = language.parse(bodies + titles, cache, titles)
    return [reader(parses[row + len(titles)] + parses[row]) for row in range(len(titles))]
