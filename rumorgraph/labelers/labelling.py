"""Derives every table of labelling from the observed tables and the recipe.

Each step adds temporary tables to the database, which spills them to disk past its share of the
memory. What needs Python is done in batches, and only for rows that changed since the last time.
"""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from rumorgraph.labelers.claims.rulings import settle_claims
from rumorgraph.labelers.memo import MEMOS
from rumorgraph.labelers.selection.selector import Selection, Selector
from rumorgraph.labelers.stories.deciding import decide
from rumorgraph.labelers.stories.decisions import follow_decisions
from rumorgraph.labelers.stories.guards import screen_stories
from rumorgraph.labelers.stories.linking import link_stories
from rumorgraph.labelers.stories.methods import GIVEN
from rumorgraph.labelers.updating import Summary, update
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.schema.labels import COLLECTED, VERACITY
from rumorgraph.store import Database, Store
from rumorgraph.store.sql import scalar

_READS = (
    *("claims", "factchecks", "appearances", "stories", "posts"),
    *("given_links", "given_labels", "members", "decisions"),
)
# The query of each derived table, once `derive_labels` has run.
DERIVED = {
    "verdicts": "SELECT factcheck_id, verdict FROM rulings",
    "claim_groups": "SELECT claim_id, group_id FROM settled",
    "computed_links": f"FROM linked WHERE method != '{GIVEN}'",
    "computed_labels": f"SELECT *, '{COLLECTED}' AS dataset, '{VERACITY}' AS task FROM labelled",
    "doubts": "FROM doubted",
    "selected_claims": """SELECT claim_id, label, rank FROM ranked_claims
        JOIN settled USING (claim_id)""",
    "selected_stories": """SELECT ranked_stories.*, label FROM ranked_stories
        JOIN labelled USING (story_id)""",
}

_COUNTED = {
    "claims": "SELECT coalesce(label, 'no class') FROM settled",
    "labels": "SELECT label FROM labelled",
    "bases": "SELECT basis FROM labelled",
    "selected": "SELECT label FROM labelled SEMI JOIN ranked_stories USING (story_id)",
    "unlabelled": """SELECT arg_max(reason, (queued, claim_id)) FROM doubted
        ANTI JOIN labelled USING (story_id) GROUP BY story_id""",
}


def update_labels(store: Store, settings: LabelSettings, cache: Path) -> Summary:
    with store.snapshot() as snapshot:
        if not any(map(snapshot.has, ("claims", "factchecks", "decisions", *DERIVED))):
            return {name: {} for name in _COUNTED} | {"to_review": 0, "notes": []}
    memos = cache / MEMOS
    derive = partial(derive_labels, settings=settings, cache=cache, memos=memos)
    return update(store, memos / "labels.json", settings.model_dump_json(), _READS, DERIVED, derive)


def derive_labels(
    db: Database, settings: LabelSettings, cache: Path, memos: Path
) -> tuple[Summary, bool]:
    """Make the tables behind DERIVED. Returns their counts, and whether no model was missing.

    `cache` has the models' outputs, and `memos` what the last labelling of these tables found.
    """
    settle_claims(db, settings, memos)
    screen_stories(db, memos)
    notes = link_stories(db, settings, cache, memos)
    decide(db, settings)
    follow_decisions(db)
    selection = Selector(db, settings).select()
    _register(db, selection, settings)
    summary: Summary = {name: _counts(db, query) for name, query in _COUNTED.items()}
    summary["to_review"] = scalar(db, "SELECT count(DISTINCT story_id) FROM doubted WHERE queued")
    return summary | {"notes": notes + selection.notes}, not notes


def _register(db: Database, selection: Selection, settings: LabelSettings) -> None:
    def ranked(**columns: Collection[str | None]) -> pa.Table:
        rows = pa.table({name: pa.array(list(ids), pa.string()) for name, ids in columns.items()})
        return rows.append_column("rank", pa.array(np.arange(len(rows))))

    stories = selection.stories
    db.register("ranked_claims", ranked(claim_id=selection.claims))
    db.register("ranked_stories", ranked(story_id=stories, claim_id=stories.values()))
    db.register("controls", ranked(story_id=selection.controls))
    presumed = "SELECT story_id, ? AS label, 'presumed' AS basis FROM controls"
    db.execute(f"INSERT INTO labelled BY NAME {presumed}", [settings.classes.get("true")])


def _counts(db: Database, values: str) -> dict[str, int]:
    query = f"SELECT value, count(*) FROM ({values}) AS t(value) GROUP BY ALL ORDER BY 2 DESC, 1"
    return dict(db.execute(query).fetchall())
