"""The stories that could take a label, and those that must not, whatever else is said."""

import re
from pathlib import Path

import pyarrow as pa

from rumorgraph.labelers.claims.rulings import page_number
from rumorgraph.labelers.memo import Step, by_row, derive
from rumorgraph.labelers.stories.methods import BY_RULE
from rumorgraph.schema.table import FLAG, TEXT
from rumorgraph.store import Database
from rumorgraph.store.sql import literal
from rumorgraph.urls import LinkKind, link_kind, site

_READS_AS_FACTCHECK = literal("its title reads like a fact-check's")
_OWN_SITE = literal("it is on the site of the fact-checker that links to it")
DOUBTFUL = f"({_READS_AS_FACTCHECK}, {_OWN_SITE})"  # the reasons that could be mistaken

_NO_STORY = {LinkKind.HOME, LinkKind.PROFILE, LinkKind.LISTING, LinkKind.TOOL, LinkKind.INVALID}
_CHECKING = re.compile(
    r"\bfact[- ]?check(?:ed|ing)?\s*[:|–—-]|^\W*fact[- ]?check\b|\bdebunk|^\W*no,\s"
    r"|^\W*(?:false|fake|hoax|misleading|falso|faux|falsch|verificamos|faktencheck)\s*[:|]"
    r"|\b(?:es|é) fals[oa] que\b",
    re.IGNORECASE,
)
# Where fact-checkers look things up: governments, universities, journals and reference works.
_REFERENCE = re.compile(
    r"\.(?:gov|mil|edu|int)$|(?:^|\.)(?:gov|gob|gouv|govt|go|gc|mil|edu|ac|nhs)\.\w\w$"
    r"|^(?:wikipedia|wikimedia|doi|un|worldbank|imf|oecd|jstor|science|nejm|plos|pnas|pewresearch)"
    r"\.org$|^(?:europa\.eu|canada\.ca|parliament\.uk|nhs\.uk)$"
    r"|^(?:britannica|nature|sciencedirect|springer|wiley|thelancet|bmj|jamanetwork)\.com$"
)

# A story that is a post has that post's words. Texts are cut before a join has to hold them.
TEXTS = """
    WITH own AS MATERIALIZED (
        SELECT * REPLACE (coalesce(post_id, story_id) AS post_id) FROM ({stories}) LEFT JOIN (
            SELECT story_id, title, left(text, {length}) AS text, language, published_at, post_id
            FROM stories SEMI JOIN ({stories}) USING (story_id)) USING (story_id))
    SELECT story_id, coalesce(title, '') AS title, coalesce(own.text, post.text, '') AS text,
        coalesce(own.language, post.language) AS language,
        coalesce(published_at, created_at) AS time
    FROM own LEFT JOIN (
        SELECT post_id, left(text, {length}) AS text, language, created_at FROM posts
        SEMI JOIN own USING (post_id)) AS post USING (post_id)
"""

# An imported set's stories have labels of their own, and are left alone unless a fact-check
# names them or the set links them to one.
_CANDIDATES = f"""
    CREATE TEMP TABLE judged AS
    SELECT claim_id, story_id, relation FROM given_links SEMI JOIN rulings USING (claim_id)
    ANTI JOIN given_labels USING (story_id);
    CREATE TEMP TABLE listed AS
    SELECT story_id, coalesce(stories.url, found.url) AS url, kind, was_named IS true AS named,
        story_id IN (SELECT story_id FROM judged) AS is_judged,
        discovery IS NOT DISTINCT FROM 'control' AND was_named IS NULL AS is_control
    FROM stories FULL JOIN (
        SELECT story_id, min(url) AS url, bool_or(role = '{BY_RULE}') AS was_named FROM appearances
        GROUP BY ALL) AS found USING (story_id)
    WHERE was_named IS NOT NULL OR is_judged OR story_id IN (SELECT story_id FROM decisions)
        OR story_id NOT IN (
            SELECT story_id FROM given_labels UNION ALL SELECT story_id FROM members);
    CREATE TEMP TABLE headed AS
    SELECT story_id, left(if(title = '', text, title), if(title = '', 200, 1000)) AS heading,
        regexp_matches(title || text, '[^\\s\\pZ]') AS has_text, language, time
    FROM ({TEXTS.format(stories="SELECT story_id FROM listed", length=200)})
"""

_SCREENED = Step(
    "screened",
    "story_id",
    "SELECT story_id, url, heading FROM listed JOIN headed USING (story_id)",
    pa.schema(
        {"page": pa.uint64(), "site": TEXT}
        | dict.fromkeys(("no_story", "is_post", "is_factcheck", "is_reference", "checks"), FLAG)
    ),
    "Screening stories",
)

# A note on a post is a ruling whose address can be that post's.
_BARRED = f"""
    CREATE TEMP TABLE candidates AS
    SELECT story_id, named, is_judged, is_control, has_text, time, is_reference, CASE
        WHEN kind = 'link' THEN 'it is a short link or an archived copy, whose target is the story'
        WHEN no_story OR kind = 'profile' THEN 'it is a front page, profile or listing, not a story'
        WHEN is_factcheck OR kind = '{LinkKind.FACTCHECK.value}'
            OR (page IN (SELECT page FROM rulings) AND NOT (is_post AND named))
            THEN 'it is a fact-check'
        WHEN NOT is_post AND story_id IN (
            SELECT story_id FROM appearances JOIN screened USING (story_id)
            SEMI JOIN rulings USING (claim_id, site)) THEN {_OWN_SITE}
        WHEN checks THEN {_READS_AS_FACTCHECK} END AS barred
    FROM listed JOIN headed USING (story_id) JOIN screened USING (story_id);
    DROP TABLE listed; DROP TABLE screened
"""


def screen_stories(db: Database, memos: Path) -> None:
    """Make the tables `candidates`, where `barred` is why a story can take no label, `headed`,
    with each one's title or first words, and `judged`, the links that people gave.
    """
    db.execute(_CANDIDATES)
    derive(db, _SCREENED, by_row(_screen, _SCREENED.outputs), memos)
    db.execute(_BARRED)


def _screen(story: str, url: str | None, heading: str) -> tuple[object, ...]:
    kind, publisher = (link_kind(url), site(url)) if url else (None, None)
    return (
        page_number(story),
        publisher,
        kind in _NO_STORY,
        kind is LinkKind.POST,
        kind is LinkKind.FACTCHECK,
        bool(_REFERENCE.search(publisher or "")),
        bool(_CHECKING.search(heading)),
    )
