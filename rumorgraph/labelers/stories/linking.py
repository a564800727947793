"""Links each story with claims: by rule where a fact-check names it, and otherwise by model."""

from pathlib import Path

from rumorgraph.errors import MissingExtraError
from rumorgraph.labelers.stories.guards import DOUBTFUL
from rumorgraph.labelers.stories.methods import BY_RULE, GIVEN, GUARD, UNREAD
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.store import Database
from rumorgraph.store.sql import scalar

# How each story is linked with the claims that it was found for. Null leaves it to the models.
# A rumour can pose as a fact-check, so where the markup names it a person decides.
_ROUTES = f"""
    CREATE TEMP TABLE routes AS
    SELECT story_id, named, CASE
        WHEN barred IS NOT NULL
            THEN [if(named AND barred IN {DOUBTFUL}, 'unsure', 'unrelated'), '{GUARD}', barred]
        WHEN named THEN ['supports', '{BY_RULE}', 'a fact-check names it as an appearance']
        WHEN NOT has_text THEN ['unsure', '{UNREAD}', 'its text has not been collected']
        WHEN NOT $align THEN ['unsure', '{UNREAD}', 'alignment is off in the recipe'] END AS route
    FROM candidates WHERE NOT is_control AND (barred IS NOT NULL OR NOT is_judged)
"""

_LINKED = f"""
    CREATE TEMP VIEW found_for AS
    SELECT DISTINCT claim_id, story_id FROM appearances JOIN routes USING (story_id)
    SEMI JOIN settled USING (claim_id) WHERE role = '{BY_RULE}' OR NOT named;
    CREATE TEMP TABLE linked AS
    SELECT claim_id, story_id, route[1] AS relation, route[2] AS method, NULL::DOUBLE AS score,
        route[3] AS reason
    FROM found_for JOIN routes USING (story_id) WHERE route IS NOT NULL
    UNION ALL
    SELECT claim_id, story_id, relation, '{GIVEN}', NULL, concat('its source says: ', relation)
    FROM judged JOIN candidates USING (story_id) WHERE barred IS NULL AND NOT is_control;
    CREATE TEMP VIEW unread AS SELECT story_id FROM routes WHERE route IS NULL
"""

_NOT_READ = f"""
    INSERT INTO linked SELECT claim_id, story_id, 'unsure', '{UNREAD}', NULL, $reason
    FROM found_for SEMI JOIN unread USING (story_id) ANTI JOIN linked USING (claim_id, story_id)
"""


def link_stories(db: Database, settings: LabelSettings, cache: Path, memos: Path) -> list[str]:
    """Make the table `linked`. Returns notes for the user."""
    db.execute(_ROUTES, {"align": settings.align})
    db.execute(_LINKED)
    if not scalar(db, "SELECT count(*) FROM unread"):
        return []
    from rumorgraph.labelers.alignment.aligner import align

    try:
        align(db, settings, cache, memos)
    except MissingExtraError as error:
        db.execute(_NOT_READ, {"reason": "the alignment models are not installed"})
        return [f"Only the stories that fact-checks name were labelled. {error}"]
    return []
