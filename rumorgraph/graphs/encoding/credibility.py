"""A user's record on the training stories that came before, never the story's own or its kin."""

import numpy as np
import pyarrow as pa

from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.spec import Feature
from rumorgraph.graphs.splits import related
from rumorgraph.store.sql import arrow, database

# Any other class, such as "unverified", counts as a story that is neither.
TRUE_CLASSES = ["true", "mostly_true", "real", "genuine", "truthful", "non_rumor", "non_rumour"]
FALSE_CLASSES = ["false", "mostly_false", "fake", "pants_fire", "barely_true", "rumor", "rumour"]

_UNDATED = 1 << 62  # later than any time, so only a story that is undated too can use the record

_RECORDS = f"""
    WITH taken AS (
        SELECT story_id, user_id, min(time) AS time, min(began) AS began FROM parts
        WHERE user_id IS NOT NULL GROUP BY ALL),
    judged AS (
        SELECT target_id AS story_id, ruled_at, replace(lower(label), '-', '_') AS class FROM train)
    SELECT story_id, kin, user_id, (class IN $true)::INTEGER - (class IN $false)::INTEGER AS value,
        if(time IS NULL, {_UNDATED}, epoch_us(greatest(time, began, ruled_at))) AS known
    FROM taken JOIN judged USING (story_id) JOIN kinship USING (story_id)
"""

# Running sums for each user, less those for the user within the story's own group.
_SUMS = f"""
    WITH asked AS (
        SELECT place, user_id, kin, coalesce(epoch_us(began), {_UNDATED} + 1) AS began
        FROM nodes
        LEFT JOIN (SELECT story_id, kin FROM state WHERE user_id IS NULL) USING (story_id)
        WHERE user_id IS NOT NULL),
    records AS MATERIALIZED (FROM state SEMI JOIN asked USING (user_id)),
    overall AS (
        SELECT user_id, known, sum(sum(value)) OVER past AS total,
            sum(count(*)) OVER past AS stories
        FROM records GROUP BY user_id, known WINDOW past AS (PARTITION BY user_id ORDER BY known)),
    own AS (
        SELECT user_id, kin, known, sum(sum(value)) OVER past AS total,
            sum(count(*)) OVER past AS stories
        FROM records GROUP BY user_id, kin, known
        WINDOW past AS (PARTITION BY user_id, kin ORDER BY known))
    SELECT place, (overall.total - coalesce(own.total, 0))::DOUBLE AS total,
        (overall.stories - coalesce(own.stories, 0))::DOUBLE AS stories
    FROM asked ASOF JOIN overall ON overall.user_id = asked.user_id AND overall.known < began
    ASOF LEFT JOIN own ON own.user_id = asked.user_id AND own.kin = asked.kin AND own.known < began
"""


class Credibility(Encoder):
    """A training story counts once the user has taken part in it and its verdict is out.

    The state has those records, and a row without a user for each story's group, its `kin`.
    """

    reads_labels = True

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        parts = pa.concat_tables(training.rows(["story_id", "user_id", "time", "began"]))
        everyone = training.everyone
        with database() as db:
            db.register("parts", parts)
            db.register("train", training.targets.select(["target_id", "label", "ruled_at"]))
            kinship = {"story_id": everyone["target_id"], "kin": related(everyone)}
            db.register("kinship", pa.table(kinship))
            query = f"""
                WITH records AS ({_RECORDS})
                FROM records UNION ALL BY NAME (FROM kinship WHERE EXISTS (FROM records))
                ORDER BY story_id, user_id
            """
            return arrow(db, query, {"true": TRUE_CLASSES, "false": FALSE_CLASSES}).combine_chunks()

    def names(self) -> list[str]:
        return [self.feature.name, f"{self.feature.name}_stories"]

    def encode(self, rows: pa.Table) -> np.ndarray:
        nodes = rows.select(["story_id", "user_id", "began"])
        with database() as db:
            db.register("nodes", nodes.append_column("place", pa.array(np.arange(len(rows)))))
            db.register("state", self.state)
            found = arrow(db, f"FROM ({_SUMS}) WHERE stories > 0")
        place, total, stories = map(np.asarray, found.columns)
        values = np.full((len(rows), 2), np.nan, np.float32)
        values[place] = np.column_stack([total / stories, np.log1p(stories)])
        return values
