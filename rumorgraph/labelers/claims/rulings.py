"""The one verdict, if any, that a claim's rulings add up to."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from rumorgraph import resources
from rumorgraph.labelers.claims import groups
from rumorgraph.labelers.memo import Step, by_row, derive
from rumorgraph.labelers.verdicts.ratings import Ratings
from rumorgraph.labelers.words import tfidf
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.schema.table import TEXT
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, literal
from rumorgraph.urls import site, story_id
from rumorgraph.wording import amount

DISAGREEMENT = "the rulings on its claim disagree"
MAX_CHARACTERS = 2_000  # of a claim that are compared with others
_BYTES_A_CHARACTER = 16  # at the peak of grouping or balancing, which hold every claim's words

_READ = Step(
    "read_rulings",
    "factcheck_id",
    "SELECT factcheck_id, rating, publisher, url FROM factchecks WHERE claim_id IS NOT NULL",
    pa.schema({"verdict": TEXT, "page": pa.uint64(), "site": TEXT}),
    "Reading ratings",
)

_RULINGS = f"""
    CREATE TEMP TABLE rulings AS
    SELECT factcheck_id, claim_id, publisher, published_at, verdict, label, page, site
    FROM factchecks JOIN read_rulings USING (factcheck_id) LEFT JOIN classes USING (verdict);
    DROP TABLE read_rulings;
    CREATE TEMP VIEW worded AS
    SELECT claim_id, left(coalesce(text, ''), {MAX_CHARACTERS}) AS text, topics, language,
        claimed_at
    FROM claims FULL JOIN (SELECT DISTINCT claim_id FROM rulings) USING (claim_id)
"""

# A publisher that rules twice on like claims has told them apart.
_HEARD = """
    CREATE TEMP TABLE echoes AS
    WITH publishers AS (
        SELECT claim_id, list(DISTINCT coalesce(publisher, '')) AS names FROM rulings
        WHERE claim_id IN (SELECT claim_id FROM alike) GROUP BY ALL)
    SELECT alike.* FROM alike JOIN publishers AS own USING (claim_id)
    JOIN publishers AS others ON others.claim_id = other
    WHERE NOT list_has_any(own.names, others.names);
    CREATE TEMP VIEW heard AS
    SELECT *, true AS own FROM rulings WHERE verdict IS NOT NULL
    UNION ALL
    SELECT rulings.* REPLACE (echoes.claim_id AS claim_id), false FROM echoes
    JOIN rulings ON rulings.claim_id = other WHERE verdict IS NOT NULL
"""

# Under each policy, the weight of a class's rulings. The one class that weighs most wins.
_WEIGHTS = {
    "review": "0",
    "majority": "count(DISTINCT coalesce(publisher, ''))",
    "latest": """if(bool_and(count(published_at) = count(*)) OVER (PARTITION BY claim_id),
        epoch_us(max(published_at)), 0)""",
}

# A verdict without a class is heard too, as the class ''.
_SETTLED = """
    CREATE TEMP TABLE settled AS
    WITH weighed AS (
        SELECT claim_id, coalesce(label, '') AS class, {weight} AS weight FROM heard
        GROUP BY claim_id, class),
    winners AS (
        SELECT claim_id, min(class) AS class FROM weighed
        SEMI JOIN (SELECT claim_id, max(weight) AS weight FROM weighed GROUP BY ALL) AS most
            USING (claim_id, weight)
        GROUP BY ALL HAVING count(*) = 1),
    deciding AS (
        SELECT claim_id, factcheck_id, verdict, label, published_at AS ruled_at
        FROM rulings JOIN winners USING (claim_id)
        WHERE verdict IS NOT NULL AND coalesce(label, '') = class
        QUALIFY row_number() OVER (PARTITION BY claim_id ORDER BY published_at, factcheck_id) = 1),
    spans AS (
        SELECT claim_id, min(published_at) AS first_ruled_at, max(published_at) AS last_ruled_at,
            count(verdict) > 0 AS understood
        FROM rulings GROUP BY ALL)
    SELECT *, CASE
        WHEN understood IS NOT true THEN 'its claim has no rating that is understood'
        WHEN verdict IS NULL THEN {disagreement}
        WHEN label IS NULL THEN 'the verdict ' || verdict || ' has no class' END AS doubt
    FROM grouped LEFT JOIN spans USING (claim_id) LEFT JOIN deciding USING (claim_id)
"""


def settle_claims(db: Database, settings: LabelSettings, memos: Path) -> None:
    """Make the tables that the rest of labelling reads:

    - `classes`: each verdict's class, as `label`;
    - `rulings`, and `heard`: those understood on each claim and on the same one in other words;
    - `worded`: each claim's text;
    - `settled`: each claim's group, and the ruling that gives its class or a `doubt`.
    """
    classes = {"verdict": list(settings.classes), "label": list(settings.classes.values())}
    db.register("classes", pa.table(classes, pa.schema({"verdict": TEXT, "label": TEXT})))
    read = by_row(partial(_read, Ratings(settings)), _READ.outputs)
    derive(db, _READ, read, memos, repr((settings.overrides, settings.publishers)))
    db.execute(_RULINGS)
    _group(db)
    db.execute(_HEARD)
    weight = _WEIGHTS[settings.disagreement]
    db.execute(_SETTLED.format(weight=weight, disagreement=literal(DISAGREEMENT)))


def page_number(story: str) -> int:
    """Stands for a story's id where the id is not to be kept."""
    return xxh3_64_intdigest(story.encode())


def _read(
    ratings: Ratings, _: str, rating: str | None, publisher: str | None, url: str | None
) -> tuple[str | None, int | None, str | None]:
    page = page_number(story_id(url)) if url else None
    return ratings.verdict(rating, publisher), page, site(url or f"https://{publisher}")


def _group(db: Database) -> None:
    """Register `grouped`, and `alike`: the pairs that are one claim in other words, both ways."""
    query = "SELECT count(*), coalesce(sum(length(text)), 0) FROM worded"
    count, characters = db.execute(query).fetchall()[0]
    remedy = "label fewer in one workspace"
    resources.require(
        characters * _BYTES_A_CHARACTER, f"Comparing {amount(count, 'claims')}", remedy
    )
    claims = arrow(db, "SELECT claim_id, text FROM worded ORDER BY claim_id")
    ids, texts = (column.combine_chunks() for column in claims.columns)
    vectors = tfidf(texts)
    pairs = groups.near_pairs(vectors)
    firsts = ids.take(groups.first_of_group(pairs, len(ids)))
    db.register("grouped", pa.table({"claim_id": ids, "group_id": firsts}))

    pairs = pairs[groups.cosines(vectors, pairs) >= groups.SAME]
    rows, places = np.unique(pairs.ravel(), return_inverse=True)
    details = np.array(list(map(groups.details, texts.take(rows).to_pylist())), object)[places]
    one, other = pairs[details[::2] == details[1::2]].T
    both = {"claim_id": ids.take(np.r_[one, other]), "other": ids.take(np.r_[other, one])}
    db.register("alike", pa.table(both))
