"""Gives a stance to each post with words of its own that no source has given one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.errors import MissingExtraError
from rumorgraph.labelers.memo import MEMOS, Step, derive
from rumorgraph.labelers.stance.cues import plain
from rumorgraph.labelers.stance.model import STANCES, Model
from rumorgraph.labelers.stance.threads import THREADS
from rumorgraph.labelers.updating import Summary, update
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.resources import MB, run_shards
from rumorgraph.schema.table import NUMBER, TEXT
from rumorgraph.store import Database, Store
from rumorgraph.text.embedding import embed

MIN_CONFIDENCE = 0.35
_MEMORY = 250 * MB  # of one batch
_READS = ("stories", "posts", "shares", "given_stances")
_COLUMNS = pa.schema({"stance": TEXT, "basis": TEXT, "score": NUMBER, "to_parent": TEXT})
_WANTED = f"FROM ({THREADS}) ANTI JOIN given_stances USING (story_id, post_id)"
_STEP = Step("read_stances", "post_id, story_id", _WANTED, _COLUMNS, "Reading stances")
# English, or one of the codes by which platforms say that they cannot tell.
_READABLE = r"(?i)^(?:en(?:[-_].*)?|und|zxx|art|q[a-t][a-z]|)$"


def update_stances(store: Store, settings: LabelSettings, cache: Path) -> None:
    """Bring the table `computed_stances` up to date. Only posts that changed are read again."""
    with store.reading() as db:
        model = _choose_model(db, settings)
    mark, queries = cache / MEMOS / "stances.json", {"computed_stances": f"FROM {_STEP.name}"}
    update(store, mark, model.fingerprint, _READS, queries, lambda db: _derive(db, model, cache))


def _choose_model(db: Database, settings: LabelSettings) -> Model:
    """Nothing is downloaded for a workspace that has no post to label."""
    if settings.stance != "auto":
        return Model.shipped(settings.stance)
    if settings.align and db.sql(f"SELECT 1 FROM ({_WANTED}) LIMIT 1").fetchall():
        try:
            embed([""])
        except MissingExtraError:
            return Model.shipped("cues")
        return Model.shipped("embedding")
    return Model.shipped("cues")


def _derive(db: Database, model: Model, cache: Path) -> tuple[Summary, bool]:
    def compute(batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
        return run_shards(judge, ((batch, model, cache) for batch in batches), each=_MEMORY)

    derive(db, _STEP, compute, cache / MEMOS, model.fingerprint)
    return {}, True


def judge(threads: pa.Table, model: Model, cache: Path | None) -> pa.Table:
    """Where it abstains, `stance` is null and `basis` says why."""
    remark = plain(threads["remark"].combine_chunks())
    latin, letters = (
        np.asarray(pc.count_substring_regex(remark, letter)) for letter in (r"\p{Latin}", r"\pL")
    )
    tagged = pc.match_substring_regex(threads["language"].fill_null(""), _READABLE)
    english = np.asarray(tagged) & (2 * latin >= letters)
    is_source, is_top, to_source = (
        np.asarray(threads[name]) for name in ("is_source", "is_top", "answers_source")
    )
    # It passes on the link or the headline, and adds nothing.
    echoes = is_top & np.asarray(pc.equal(remark, ""))

    to_story, to_parent = np.zeros((2, len(threads), len(STANCES)))
    to_story[echoes, STANCES.index("support")] = 1
    if (read := english & ~echoes).any():
        to_story[read], to_parent[read] = model.probabilities(threads.filter(read), cache)
    # A reply to the story's own post takes one stance towards both.
    to_parent[to_source] = to_story[to_source]

    score = to_story.max(axis=1)
    unsure = score < MIN_CONFIDENCE
    no_parent = unsure | is_source | is_top | (to_parent.max(axis=1) < MIN_CONFIDENCE)
    names = pa.array(STANCES)
    columns = {
        "stance": names.take(pa.array(to_story.argmax(axis=1), mask=unsure)),
        "basis": np.select(
            [echoes, ~english, unsure], ["headline", "not English", "unsure"], model.basis
        ),
        "score": pa.array(score.round(3), mask=~english & ~echoes),
        "to_parent": names.take(pa.array(to_parent.argmax(axis=1), mask=no_parent)),
    }
    return pa.table(columns).cast(_COLUMNS)
