"""Turns a story's links into its label, or into the reasons why it has none."""

from rumorgraph.labelers.claims.rulings import DISAGREEMENT
from rumorgraph.labelers.stories.methods import BY_RULE, GIVEN, UNREAD
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.store import Database

# What each link would give alone: a `label`, unless there is a doubt. A page that a fact-check
# merely cites may be its evidence, so the last doubts keep the false label from it.
_FOLLOWED = f"""
    CREATE TEMP TABLE followed AS
    WITH citing AS (
        SELECT story_id, list(DISTINCT group_id) AS citing_groups FROM appearances
        JOIN settled USING (claim_id) WHERE role = 'cited' GROUP BY ALL),
    taken AS (
        SELECT * EXCLUDE (label), label AS claim_label,
            method IN ('{BY_RULE}', '{GIVEN}') AS by_rule,
            if(relation = 'denies', CASE verdict
                WHEN 'true' THEN 'false' WHEN 'mostly_true' THEN 'mostly_false'
                WHEN 'false' THEN 'true' WHEN 'mostly_false' THEN 'mostly_true' END,
                verdict) AS story_verdict
        FROM linked JOIN settled USING (claim_id) JOIN candidates USING (story_id)
        LEFT JOIN citing USING (story_id) WHERE story_id NOT IN (SELECT story_id FROM decisions)),
    doubted AS (
        SELECT *, CASE
            WHEN method = '{UNREAD}'
                OR coalesce(relation, '') NOT IN ('supports', 'denies', 'unsure')
                THEN (reason, false)
            WHEN doubt IS NOT NULL THEN (doubt, doubt = '{DISAGREEMENT}')
            WHEN relation = 'unsure' THEN (reason, true)
            WHEN relation = 'denies' AND NOT $monti THEN ('it denies its claim', false)
            WHEN label IS NULL THEN ('it denies a claim whose opposite has no class', false)
            WHEN by_rule OR story_verdict IN ('true', 'mostly_true') OR citing_groups IS NULL
                THEN NULL
            WHEN is_reference THEN ('a fact-check cites it, and it is on a reference site', true)
            WHEN citing_groups != [group_id] THEN ('the fact-check of another claim cites it', true)
            WHEN epoch(time) > epoch(last_ruled_at) + 86400
                THEN ('a fact-check cites it, and it is later than the ruling', true)
            END::STRUCT(reason VARCHAR, queued BOOLEAN) AS objection
        FROM taken LEFT JOIN classes ON classes.verdict = story_verdict)
    SELECT story_id, claim_id, factcheck_id, score, ruled_at, if(by_rule, 'rule', 'model') AS basis,
        objection.reason, objection.queued, if(objection IS NULL, label, NULL) AS label,
        if(relation = 'supports' AND understood, coalesce(claim_label, ''), NULL) AS stated
    FROM doubted
"""

# A story that makes a true claim and a half-true one is not simply true.
_DECIDED = """
    CREATE TEMP TABLE outcomes AS
    SELECT story_id, least(min(label), min(stated)) = greatest(max(label), max(stated)) AS agreed
    FROM followed GROUP BY ALL HAVING count(label) > 0;
    CREATE TEMP TABLE labelled AS
    SELECT story_id, label, basis, claim_id, factcheck_id, score, ruled_at
    FROM followed JOIN outcomes USING (story_id) WHERE agreed AND label IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY story_id ORDER BY ruled_at, claim_id) = 1;
    CREATE TEMP TABLE doubted AS
    SELECT story_id, claim_id,
        if(agreed IS NULL, reason, 'its claims have different verdicts') AS reason,
        agreed IS NOT NULL OR queued AS queued
    FROM followed LEFT JOIN outcomes USING (story_id) WHERE agreed IS NOT true;
    DROP TABLE followed; DROP TABLE outcomes
"""


def decide(db: Database, settings: LabelSettings) -> None:
    """Make the tables `labelled` and `doubted`, of the stories that no person has decided."""
    db.execute(_FOLLOWED, {"monti": settings.policy == "monti"})
    db.execute(_DECIDED)
