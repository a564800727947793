"""What differs between two states of a workspace."""

from typing import Any

from rumorgraph.progress import track
from rumorgraph.schema import TABLES
from rumorgraph.store.snapshot import Snapshot
from rumorgraph.store.sql import Database, arrow, database, key_of

LISTED = 200  # label changes that are spelt out; all are counted

# What counts as an edit, by table. Totals and profile counts move all the time.
_EDITS = {
    "claims": "text",
    "factchecks": "rating",
    "stories": "text",
    "posts": "text",
    "users": "description",
    "follows": "created_at",
}

_LABEL_CHANGES = """
    WITH rulings AS (
        SELECT story_id, string_agg(DISTINCT change, '; ' ORDER BY change) AS why FROM (
            SELECT claim_id, concat(coalesce(new.publisher, old.publisher), CASE
                WHEN old.factcheck_id IS NULL THEN concat(' ruled "', new.rating, '"')
                WHEN new.factcheck_id IS NULL THEN concat(' withdrew "', old.rating, '"')
                ELSE concat(' changed "', old.rating, '" to "', new.rating, '"') END) AS change
            FROM a.factchecks AS old FULL JOIN b.factchecks AS new USING (factcheck_id, claim_id)
            WHERE old.rating IS DISTINCT FROM new.rating)
        JOIN (SELECT claim_id, story_id FROM a.links UNION SELECT claim_id, story_id FROM b.links)
            USING (claim_id)
        GROUP BY ALL),
    doubted AS (SELECT story_id, min(reason) AS why FROM b.doubts GROUP BY ALL)
    SELECT story_id, dataset, task, old.label AS "from", new.label AS "to", CASE
        WHEN story_id IN (SELECT story_id FROM (
            SELECT story_id, reviewer, label FROM b.decisions
            EXCEPT SELECT story_id, reviewer, label FROM a.decisions)) THEN 'a reviewer decided'
        ELSE coalesce(rulings.why, doubted.why, CASE
            WHEN story_id IN (SELECT story_id FROM b.label_conflicts) THEN 'sources disagree'
            WHEN new.basis != old.basis THEN 'its basis is now ' || new.basis
            ELSE 'the label policy, or its link to a claim, changed' END) END AS why
    FROM a.labels AS old FULL JOIN b.labels AS new USING (story_id, dataset, task)
    SEMI JOIN a.stories USING (story_id) SEMI JOIN b.stories USING (story_id)
    LEFT JOIN rulings USING (story_id) LEFT JOIN doubted USING (story_id)
    WHERE old.label IS DISTINCT FROM new.label ORDER BY ALL
"""

# A story's profile. Heavy-tailed values are taken as logarithms.
_FEATURES = {
    "log posts": "ln(count(*))",
    "share of reposts": "avg(is_repost::INTEGER)",
    "share of replies": "avg(is_reply::INTEGER)",
    "log hours of spread": "ln(1 + epoch(max(posted) - min(posted)) / 3600)",
    "log text length": "avg(ln(1 + length))",
    "log followers": "avg(ln(1 + abs(follower_count)))",
    "log account age": "avg(ln(1 + abs(epoch(posted - joined)) / 86400))",
}

# Only hashes and numbers go through the joins, so that they fit in memory.
_SPREAD = f"""
    (SELECT hash(story_id) AS story, hash(post_id) AS post FROM {{0}}.shares)
    JOIN (SELECT hash(post_id) AS post, {key_of("user_id")} AS author, created_at AS posted,
              kind = 'repost' AS is_repost, kind = 'reply' AS is_reply, length(text) AS length
          FROM {{0}}.posts) USING (post)
    LEFT JOIN (SELECT hash(user_id) AS author, created_at AS joined, follower_count
               FROM {{0}}.users) USING (author)
"""


def compare(a: Snapshot, b: Snapshot) -> dict[str, Any]:
    with database() as db:
        for name, snapshot in (("a", a), ("b", b)):
            db.execute(f"CREATE SCHEMA {name}; USE {name}")
            snapshot.attach(db)
        db.execute("USE main")
        changes = arrow(db, _LABEL_CHANGES)
        return {
            "tables": {name: _rows_changed(db, name) for name in track(_EDITS, "Comparing")},
            "labels_changed": len(changes),
            "label_changes": changes.slice(0, LISTED).to_pylist(),
            "classes": _classes(db),
            "drift": _drift(db),
        }


def _rows_changed(db: Database, name: str) -> dict[str, int]:
    key = ", ".join(TABLES[name].key)
    old, new = (
        f"(SELECT hash({key}) AS key, hash({_EDITS[name]}) AS content FROM {side}.{name})"
        for side in "ab"
    )
    query = f"""
        SELECT count(old.content) AS before, count(new.content) AS after,
            count(*) - before AS added, count(*) - after AS lost,
            count(*) FILTER (old.content != new.content) AS edited
        FROM {old} AS old FULL JOIN {new} AS new USING (key)
    """
    return dict(arrow(db, query).to_pylist()[0])


def _classes(db: Database) -> list[dict[str, Any]]:
    query = """
        SELECT dataset, task, label, count(*) FILTER (old) AS before,
            count(*) FILTER (NOT old) AS after,
            before / nullif(sum(before) OVER (PARTITION BY dataset, task), 0) AS share_before,
            after / nullif(sum(after) OVER (PARTITION BY dataset, task), 0) AS share_after
        FROM (SELECT dataset, task, label, true AS old FROM a.labels
              UNION ALL SELECT dataset, task, label, false FROM b.labels)
        GROUP BY dataset, task, label ORDER BY dataset, task, label
    """
    return list(arrow(db, query).to_pylist())


def _drift(db: Database) -> list[dict[str, Any]]:
    """Each feature's mean over stories, and its shift in the earlier standard deviations."""
    columns = ", ".join(f'({sql})::DOUBLE AS "{name}"' for name, sql in _FEATURES.items())
    for side in "ab":
        db.execute(f"""
            CREATE TEMP TABLE drift_{side} AS
            SELECT feature, avg(value) AS mean, stddev_samp(value) AS deviation FROM (
                UNPIVOT (SELECT story, {columns} FROM {_SPREAD.format(side)} GROUP BY story)
                ON COLUMNS(* EXCLUDE (story)) INTO NAME feature VALUE value)
            GROUP BY feature
        """)
    query = """
        SELECT feature, old.mean AS before, new.mean AS after,
            round((new.mean - old.mean) / nullif(old.deviation, 0), 6) AS shift
        FROM drift_a AS old JOIN drift_b AS new USING (feature) ORDER BY feature
    """
    return list(arrow(db, query).to_pylist())
