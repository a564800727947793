"""Both steps together: the links between stories and claims that the models find."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from rumorgraph import resources
from rumorgraph.labelers.alignment.english import is_english
from rumorgraph.labelers.alignment.excerpts import LEAD, opening
from rumorgraph.labelers.alignment.matching import Match, document, match
from rumorgraph.labelers.alignment.retrieval import Index
from rumorgraph.labelers.alignment.support import Case, Stand, stands
from rumorgraph.labelers.memo import Step, by_row, derive
from rumorgraph.labelers.stories.guards import TEXTS
from rumorgraph.labelers.stories.methods import MATCHED, READ, UNREAD
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.schema.table import FLAG, NUMBER, TEXT
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, checksum, scalar
from rumorgraph.text import pairs
from rumorgraph.text.embedding import EMBEDDER
from rumorgraph.text.hub import cache_name

Row = dict[str, Any]

_WORTH_A_LOOK = 0.2  # the chance from which a story that was found for a claim goes to review
_BYTES_A_CLAIM = 2_500  # in the index: its embedding, its text and its terms


class Link(NamedTuple):
    claim_id: str
    relation: str
    method: str
    score: float
    reason: str


_ENGLISH = pa.schema({"english": FLAG})
_CLAIMS = Step(
    "claim_languages",
    "claim_id",
    "SELECT claim_id, '' AS title, text, language FROM worded WHERE text != ''",
    _ENGLISH,
    "Finding English claims",
)
_STORIES = Step(
    "story_languages",
    "story_id",
    "SELECT story_id, title, text, language FROM leads",
    _ENGLISH,
    "Finding English stories",
)
_ALIGNED = Step(
    "aligned",
    "story_id",
    """SELECT story_id, title, text, coalesce(found, []) AS found, cited IS true AS cited
    FROM leads SEMI JOIN readable USING (story_id) LEFT JOIN (
        SELECT story_id, list_sort(list(claim_id)) AS found, bool_or(role = 'cited') AS cited
        FROM appearances SEMI JOIN readable USING (story_id) GROUP BY ALL) USING (story_id)""",
    pa.schema(
        {"links": pa.list_(pa.struct(dict.fromkeys(Link._fields, TEXT) | {"score": NUMBER}))}
    ),
    "Aligning stories",
    ordered=True,
)

# A claim is indexed with the first title that a fact-check gave it.
_INDEXED = f"""
    CREATE TEMP VIEW readable AS SELECT story_id FROM story_languages WHERE english;
    CREATE TEMP TABLE indexed AS
    SELECT claim_id, text, title, label, verdict IN ('true', 'mostly_true') AS is_true
    FROM worded JOIN settled USING (claim_id) JOIN claim_languages USING (claim_id) LEFT JOIN (
        SELECT claim_id, arg_min(title, (published_at, factcheck_id)) AS title FROM factchecks
        WHERE title != '' GROUP BY ALL) USING (claim_id)
    WHERE english;
    INSERT INTO linked
    SELECT claim_id, story_id, 'unsure', '{UNREAD}', NULL, 'the models read only English'
    FROM found_for SEMI JOIN unread USING (story_id)
    WHERE story_id NOT IN (FROM readable) OR claim_id NOT IN (SELECT claim_id FROM indexed)
"""
_ADDED = f"""
    INSERT INTO linked BY NAME SELECT story_id, unnest(links, recursive := true) FROM aligned;
    INSERT INTO linked
    SELECT claim_id, story_id, 'unrelated', '{MATCHED}', NULL, 'it is about something else'
    FROM found_for SEMI JOIN unread USING (story_id) ANTI JOIN linked USING (claim_id, story_id);
    DROP TABLE leads; DROP TABLE indexed
"""


def align(db: Database, settings: LabelSettings, cache: Path, memos: Path) -> None:
    """Add the links of the stories in `unread` to `linked`."""
    db.execute(f"CREATE TEMP TABLE leads AS {TEXTS.format(stories='FROM unread', length=LEAD)}")
    for step in (_CLAIMS, _STORIES):
        derive(db, step, by_row(_in_english, _ENGLISH), memos)
    db.execute(_INDEXED)
    if not all(scalar(db, f"SELECT count(*) FROM {name}") for name in ("indexed", "readable")):
        return
    for model in (pairs.RERANKER, pairs.NLI):
        pairs.require(model)  # before minutes go into embedding the claims
    models = [cache_name("", model) for model in (EMBEDDER, pairs.RERANKER, pairs.NLI)]
    depends_on = repr(
        (checksum(db, "indexed"), models, settings.min_match, settings.min_confidence)
    )
    derive(db, _ALIGNED, partial(_aligned, db, settings, cache), memos, depends_on)
    db.execute(_ADDED)


def _in_english(_: str, title: str, text: str, language: str | None) -> tuple[bool]:
    return (is_english(opening(title, text), language),)


def _aligned(
    db: Database, settings: LabelSettings, cache: Path, batches: Iterator[pa.Table]
) -> Iterator[pa.Table]:
    size = scalar(db, "SELECT count(*) FROM indexed") * _BYTES_A_CLAIM
    size += 0 if resources.scheduler() else pairs.MEMORY
    remedy = "set `align = false` under [labels]"
    resources.require(size, "Comparing stories with claims by model", remedy)
    aligner = _Aligner(arrow(db, "FROM indexed ORDER BY claim_id"), settings, cache)
    for batch in batches:
        yield pa.table([aligner.links(batch.to_pylist())], schema=_ALIGNED.outputs)


class _Aligner:
    def __init__(self, claims: pa.Table, settings: LabelSettings, cache: Path) -> None:
        self.settings = settings
        self.cache = cache
        self.ids, self.texts, titles, self.labels, self.true = claims.to_pydict().values()
        self.index = Index(list(map(document, self.texts, titles)), cache)

    def links(self, stories: list[Row]) -> list[list[Link]]:
        """Those of each story, but for the claims that it has nothing to do with."""
        matches = match(self.index, [opening(story["title"], story["text"]) for story in stories])
        links = list(map(self._doubtful, stories, matches))
        about = [
            (place, found[0].row)
            for place, found in enumerate(matches)
            if found and found[0].chance >= self.settings.min_match and not links[place]
        ]
        cases = [Case(self.texts[row], stories[n]["title"], stories[n]["text"]) for n, row in about]
        for (place, row), stand in zip(about, stands(cases, self.cache), strict=True):
            relation, reason = self._relation(stand, stories[place]["cited"], self.true[row])
            links[place] = [Link(self.ids[row], relation, READ, round(stand.confidence, 3), reason)]
        return links

    def _doubtful(self, story: Row, matches: list[Match]) -> list[Link]:
        """The links of a story that the first step cannot settle."""
        if not matches:
            return []
        (best, chance), *others = matches
        least, labels = self.settings.min_match, self.labels
        rivals = [row for row, odds in others if odds >= least and labels[row] != labels[best]]
        if chance >= least and rivals:
            rows, reason = [best, *rivals], "it fits claims with different verdicts"
        elif _WORTH_A_LOOK <= chance < least and self.ids[best] in story["found"]:
            rows, reason = [best], "it may be about something else"
        else:
            return []
        return [Link(self.ids[row], "unsure", MATCHED, round(chance, 3), reason) for row in rows]

    def _relation(self, stand: Stand, cited: bool, true: bool | None) -> tuple[str, str]:
        if stand.objection:
            return "unsure", stand.objection
        if not stand.is_sure(self.settings.min_confidence):
            return "unsure", f"it probably {stand.relation} its claim, but the model is not sure"
        # A false claim is often a real story with one detail changed, and its fact-check cites the
        # real one, which reads just as if it supported the claim.
        if stand.relation == "supports" and cited and not (true or stand.entails):
            return "unsure", "a fact-check cites it, and it states only a part of the claim"
        return stand.relation, f"it {stand.relation} its claim"
