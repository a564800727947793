"""Says whether a reference graph knows or contradicts a triple, how likely it is, and why."""

from typing import Any

import numpy as np
import pyarrow as pa

from rumorgraph.errors import InputError, needs_extra
from rumorgraph.graphs.checking.likeness import Likeness
from rumorgraph.store.sql import arrow, database

# A predicate has one object for each subject if that holds for this share of this many subjects.
SINGLE_SHARE = 0.95
SINGLE_SUBJECTS = 10
MIN_EXAMPLES = 20  # of each kind
_CAUTION = 5  # added to a rule's cases, so that one seen once is not certain

# `steps` can be walked both ways. A path is one step or two, and its `rule` is their predicates.
_PREPARE = f"""
    CREATE TABLE stated AS SELECT DISTINCT * FROM given;
    CREATE TABLE facts AS SELECT subject, predicate, object FROM stated WHERE NOT negated;
    CREATE TABLE steps AS
        SELECT subject AS here, ' -' || predicate || '-> ' AS step, object AS there,
            ' <-' || predicate || '- ' AS back FROM facts
        UNION ALL SELECT object, ' <-' || predicate || '- ', subject, ' -' || predicate || '-> '
        FROM facts;
    CREATE TABLE degrees AS SELECT here AS entity, count(*) AS degree FROM steps GROUP BY ALL;
    CREATE TABLE single AS
        SELECT predicate FROM (SELECT predicate, subject, count(*) AS n FROM facts GROUP BY ALL)
        GROUP BY ALL
        HAVING count(*) >= {SINGLE_SUBJECTS} AND avg((n = 1)::INTEGER) >= {SINGLE_SHARE};
    CREATE MACRO paths(pairs) AS TABLE
        SELECT pair.*, step AS rule, subject || step || object AS path, 1.0 AS directness
        FROM query_table(pairs) AS pair JOIN steps ON here = subject AND there = object
        WHERE step != ' -' || predicate || '-> '
        UNION ALL
        SELECT pair.*, a.step || b.step, subject || a.step || a.there || b.step || object,
            1 / (1 + ln(degree))
        FROM query_table(pairs) AS pair JOIN steps AS a ON a.here = subject
        JOIN steps AS b ON b.here = a.there AND b.there = object
        JOIN degrees ON entity = a.there WHERE a.there NOT IN (subject, object);
    CREATE TABLE rules AS
        WITH fans AS (SELECT here, step, back, count(*) AS n FROM steps GROUP BY ALL),
        cases AS (
            SELECT step AS rule, count(*) AS cases FROM steps GROUP BY ALL UNION ALL
            SELECT a.back || b.step, sum(a.n * b.n) FROM fans AS a JOIN fans AS b USING (here)
            GROUP BY ALL)
        SELECT predicate, rule, count(*) / (any_value(cases) + {_CAUTION}) AS confidence
        FROM paths(facts) JOIN cases USING (rule) GROUP BY predicate, rule;
"""

_LOOK = """
    WITH walked AS (
        SELECT place, count(*) AS paths, count(*) FILTER (directness = 1) AS links,
            round(sum(directness), 9) AS closeness, max(directness) AS directness,
            max(confidence) AS confidence, round(sum(confidence), 9) AS confidences,
            first(path ORDER BY confidence DESC NULLS LAST, directness DESC, path) AS path
        FROM paths(asked) LEFT JOIN rules USING (predicate, rule) GROUP BY ALL),
    same AS (
        SELECT place, bool_or(NOT stated.negated) AS affirmed, bool_or(stated.negated) AS denied
        FROM asked JOIN stated USING (subject, predicate, object) GROUP BY ALL),
    -- Honolulu is in Hawaii, so to be born in one is not against being born in the other.
    rivals AS (
        SELECT place, min(facts.object) AS rival
        FROM asked JOIN single USING (predicate) JOIN facts USING (subject, predicate)
        JOIN degrees ON entity = asked.object
        LEFT JOIN steps ON here = facts.object AND there = asked.object
        GROUP BY ALL HAVING count(step) = 0)
    SELECT * FROM asked LEFT JOIN walked USING (place) LEFT JOIN same USING (place)
    LEFT JOIN rivals USING (place) ORDER BY place
"""
_MEASURES = ("paths", "links", "closeness", "directness", "confidence", "confidences")


class Checker:
    """Triples are tables in the form of FACTS.

    A triple that is neither known nor contradicted is scored by the surest rule that a path between
    its ends follows: how often such a path goes with that predicate in the reference.
    """

    def __init__(self, facts: pa.Table) -> None:
        self._db = database()
        self._db.register("given", facts)
        self._db.execute(_PREPARE)
        self._trees: Any = None

    def learn(self, examples: pa.Table) -> None:
        """Score by trees instead, fitted on true triples and false (negated) ones."""
        with needs_extra("models", "Learning from examples"):
            from sklearn.ensemble import (
                ExtraTreesClassifier,
                HistGradientBoostingClassifier,
                VotingClassifier,
            )
        seen = self._look(examples)
        # What the reference states teaches nothing about the rest.
        seen = seen.filter(seen["affirmed"].is_null())
        true = ~seen["negated"].to_numpy()
        if min(true.sum(), (~true).sum()) < MIN_EXAMPLES:
            raise InputError(
                f"`examples` needs {MIN_EXAMPLES} true and {MIN_EXAMPLES} false triples that the "
                f"reference lacks, and has {true.sum()} and {(~true).sum()}."
            )
        self._likeness = Likeness(arrow(self._db, "FROM facts ORDER BY ALL"))
        boosted = HistGradientBoostingClassifier(
            learning_rate=0.03,
            max_iter=300,
            max_depth=6,
            max_features=0.2,
            early_stopping=False,
            random_state=0,
        )
        forest = ExtraTreesClassifier(200, min_samples_leaf=2, max_features=0.3, random_state=0)
        self._trees = VotingClassifier([("boosted", boosted), ("forest", forest)], voting="soft")
        self._trees.fit(self._features(seen), true)

    def check(self, triples: pa.Table) -> pa.Table:
        """For each triple: `known`, `contradicted`, a `score` from 0 to 1, and the `evidence`."""
        seen = self._look(triples)
        negated = seen["negated"].to_numpy()
        if self._trees is not None and len(seen):
            score = np.abs(negated - self._trees.predict_proba(self._features(seen))[:, 1])
        else:  # a path can speak for a triple, never for its denial
            score = np.where(negated, 0, seen["confidence"].fill_null(0).to_numpy())
        affirmed, denied = (seen[n].fill_null(False).to_numpy() for n in ("affirmed", "denied"))
        rivalled = seen["rival"].is_valid().to_numpy() & ~affirmed
        holds, fails = affirmed & ~denied, (denied | rivalled) & ~affirmed
        known, contradicted = np.where(negated, [fails, holds], [holds, fails])
        score = np.where(known | contradicted, known, score)
        evidence = [_evidence(row) for row in seen.drop_columns(_MEASURES).to_pylist()]
        return pa.table({
            "known": known,
            "contradicted": contradicted,
            "score": score.round(6).astype(np.float32),
            "evidence": pa.array(evidence, pa.string()),
        })  # fmt: skip

    def _look(self, triples: pa.Table) -> pa.Table:
        self._db.register("placed", triples.append_column("place", [np.arange(len(triples))]))
        self._db.execute("CREATE OR REPLACE TABLE asked AS FROM placed")
        return arrow(self._db, _LOOK)

    def _features(self, seen: pa.Table) -> np.ndarray:
        paths = [seen[name].cast(pa.float64()).fill_null(0).to_numpy() for name in _MEASURES]
        return np.column_stack([*paths, self._likeness.features(seen)])


def _evidence(row: dict[str, Any]) -> str | None:
    if row["affirmed"] is not None:
        denial = "not " * (not row["affirmed"])
        return f"{row['subject']} -{denial}{row['predicate']}-> {row['object']}"
    if row["rival"]:
        return f"{row['subject']} -{row['predicate']}-> {row['rival']}"
    return row["path"] and str(row["path"])
