"""Chooses the claims and stories to collect for. Claims and controls are known by their rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from rumorgraph.labelers.claims.groups import near_pairs
from rumorgraph.labelers.selection.balance import Items
from rumorgraph.labelers.stories.methods import BY_RULE
from rumorgraph.labelers.words import tfidf
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

# Many claims yield no story, so pages are fetched for this many times the partners needed.
_SPARES = 3
# A control whose title shares this much with a claim may repeat it or debunk it.
_TOO_NEAR = 0.5

_ITEM = """
    concat_ws(' ', text, array_to_string(topics, ' ')) AS text, epoch(time) / 86400 AS day,
    lower(left(coalesce(language, ''), 2)) AS language
"""
_CLAIMS = f"""
    SELECT claim_id AS key, label, {_ITEM}, claim_id IN (
        SELECT claim_id FROM appearances WHERE role IN ('{BY_RULE}', 'unresolved')) AS sure
    FROM (SELECT *, coalesce(claimed_at, first_ruled_at) AS time
        FROM settled JOIN worded USING (claim_id) WHERE label IS NOT NULL)
    ORDER BY key
"""
_CONTROLS = f"""
    SELECT story_id AS key, NULL::VARCHAR AS label, {_ITEM}, true AS sure, heading
    FROM (SELECT *, heading AS text FROM headed
        JOIN (SELECT story_id, topics FROM stories) USING (story_id))
    SEMI JOIN (FROM candidates WHERE is_control AND barred IS NULL) USING (story_id)
    ANTI JOIN decisions USING (story_id) ORDER BY key
"""


@dataclass
class Selection:
    claims: list[str] = field(default_factory=list)
    stories: dict[str, str | None] = field(default_factory=dict)  # each with its claim, in order
    controls: list[str] = field(default_factory=list)  # those of the stories that are presumed true
    notes: list[str] = field(default_factory=list)


class Selector:
    def __init__(self, db: Database, settings: LabelSettings) -> None:
        self.db = db
        self.settings = settings
        claims = arrow(db, _CLAIMS)
        rows = pa.concat_tables([claims, self._controls()])
        self.keys: list[str] = rows["key"].to_pylist()
        self.labels: list[str] = claims["label"].to_pylist()
        self.claims, self.controls = range(len(claims)), range(len(claims), len(rows))
        self.items = Items(rows)

    def select(self) -> Selection:
        """The claims depend on no fetched page, so that fetching does not change the choice."""
        settings, selection = self.settings, Selection()
        sets, rest = self._sets(self.claims, settings.balance_ratio * _SPARES)
        if not (settings.balance and sets):
            sets += self._alternating(rest)
        chosen = [row for rows in sets for row in rows if row in self.claims]
        selection.claims = [self.keys[row] for row in chosen]

        told = self._told()
        sets, _ = self._sets([row for row in chosen if row in told], settings.balance_ratio)
        if settings.balance and sets:
            for rows in sets:
                _even_out(rows, told)
        else:
            sets += self._alternating(told.keys() - {row for rows in sets for row in rows})
            if settings.balance and sets:
                selection.notes.append(
                    "The classes cannot be balanced: no labelled story's claim has a match of "
                    f"another class within {settings.balance_days} days. Collect more fact-checks "
                    "and stories, or list outlets under [sources.controls]."
                )
        self._rank(selection, sets, told)
        # What a person labelled is wanted, whatever its claim.
        query = "SELECT story_id, claim_id FROM labelled WHERE basis = 'reviewed' OR ? ORDER BY 1"
        for story, claim in self.db.execute(query, [not settings.balance]).fetchall():
            selection.stories.setdefault(story, claim)
        return selection

    def _controls(self) -> pa.Table:
        """Those that are about no claim that is less than true."""
        controls = arrow(self.db, _CONTROLS)
        kept = np.ones(len(controls), bool)
        if len(controls):
            query = """SELECT text FROM settled JOIN worded USING (claim_id)
                WHERE label IS DISTINCT FROM ? ORDER BY claim_id"""
            doubted = arrow(self.db, query, [self.settings.classes.get("true")])["text"]
            texts = pa.concat_arrays([*controls["heading"].chunks, *doubted.chunks])
            first, second = near_pairs(tfidf(texts), _TOO_NEAR).T
            kept[first[(first < len(controls)) & (second >= len(controls))]] = False
        return controls.drop_columns("heading").filter(kept)

    def _told(self) -> dict[int, list[str]]:
        """Each claim's labelled stories, those that rest on a model last."""
        keys = pa.array(self.keys[: len(self.claims)], pa.string())
        self.db.register("classed", pa.table({"claim_id": keys, "row": np.arange(len(keys))}))
        found = arrow(self.db, """
            SELECT row, story_id FROM labelled JOIN classed USING (claim_id)
            ORDER BY basis = 'model', story_id
        """)  # fmt: skip
        told: dict[int, list[str]] = {}
        for row, story in zip(*(column.to_pylist() for column in found.columns), strict=True):
            told.setdefault(row, []).append(story)
        return told

    def _rank(
        self, selection: Selection, sets: list[list[int]], told: dict[int, list[str]]
    ) -> None:
        """Every claim's first story comes before any claim's second."""
        turns: list[tuple[int, str, int]] = []
        for rows in sets:
            for row in rows:
                if row in self.claims:
                    turns += [(turn, story, row) for turn, story in enumerate(told[row])]
                else:
                    turns.append((0, self.keys[row], rows[0]))
                    selection.controls.append(self.keys[row])
        turns.sort(key=lambda entry: entry[0])
        selection.stories = {story: self.keys[claim] for _, story, claim in turns}

    def _sets(self, claims: Collection[int], each: int) -> tuple[list[list[int]], list[int]]:
        """Sets of matched claims and controls, and the claims that are in none."""
        days, classes = self.settings.balance_days, self._classes(claims)
        sets = self.items.matched_sets(classes, each, days) if len(classes) > 1 else []
        taken = {row for rows in sets for row in rows}
        if self.controls and "true" in self.settings.classes:
            false = self.settings.classes.get("false")
            left = [row for row in claims if row not in taken and self.labels[row] == false]
            matches = self.items.match(left, self.controls, 1, days)
            sets += [[row, *found] for row, found in matches.items()]
            taken |= matches.keys()
        # In an order unrelated to time, so that a run that stops early still spans the period.
        sets.sort(key=lambda rows: self._shuffled(rows[0]))
        return sets, [row for row in claims if row not in taken]

    def _classes(self, claims: Iterable[int]) -> list[list[int]]:
        classes = defaultdict(list)
        for row in claims:
            classes[self.labels[row]].append(row)
        return [classes[label] for label in sorted(classes)]

    def _alternating(self, claims: Iterable[int]) -> list[list[int]]:
        classes = self._classes(sorted(claims, key=self._shuffled))
        return [[row for row in rows if row is not None] for rows in zip_longest(*classes)]

    def _shuffled(self, row: int) -> str:
        return content_id("", self.keys[row])


def _even_out(rows: list[int], told: dict[int, list[str]]) -> None:
    """A false claim tends to have more stories than its match, which would undo the balance."""
    first, *others = (len(told[row]) if row in told else 1 for row in rows)
    for row in filter(told.__contains__, rows):
        del told[row][min(first, max(others)) :]
