"""Searches by a claim's key terms, for claims that name nothing that can be followed."""

import math
import re
from collections import Counter
from datetime import timedelta
from typing import Any

from rumorgraph.collectors.base import Scope, Task
from rumorgraph.collectors.social.planning.cascades import tuples
from rumorgraph.collectors.social.platform import Platform
from rumorgraph.store import Database
from rumorgraph.store.sql import scalar

TERMS = 4  # every term must match, so more of them find less

_WORD = re.compile(r"[^\s.,;:!?()\[\]{}\"'“”‘’«»„/\\|*#@&%$=+<>~^_—–-]+")
# Words of grammar, and those with which fact-checkers describe a claim. Rarity among the
# workspace's own claims does the same job in other languages.
_COMMON = frozenset(
    """about after all also and any are because been before being but can could did does during
    for from had has have her him his how into its just more most new not now off only our out over
    says said say she should some than that the their them then there these they this those under
    very was were what when where which while who why will with would you your
    claim claims image photo photos picture post posts show showing shows shown video viral
    facebook instagram tiktok twitter""".split()  # noqa: SIM905
)


def key_terms(text: str, frequency: Counter[str], claims: int) -> list[str]:
    """The claim's rarest words, with names and numbers preferred, in the claim's own order."""
    scores: dict[str, float] = {}
    for position, word in enumerate(_WORD.findall(text)):
        term = word.lower()
        if len(term) > 2 and term not in _COMMON:
            name = (position > 0 and word[0].isupper()) or word[0].isdigit()
            rarity = math.log((claims + 1) / (frequency[term] + 1))
            scores.setdefault(term, rarity + 2 * name + min(len(term), 10) / 10)
    best = sorted(scores, key=lambda term: -scores[term])[:TERMS]
    return [term for term in scores if term in best]


def term_tasks(platform: Platform[Any], db: Database, scope: Scope) -> list[Task]:
    recipe, options = platform.context.recipe, platform.options
    if not (platform.does("terms") and recipe.labels.align):  # only the model can judge a hit
        return []
    made = "SELECT count(*) FROM tasks WHERE kind = 'terms' AND part = ?"
    allowed = options.term_searches - scalar(db, made, [scope.visit])
    if allowed <= 0:
        return []
    claims = tuples(
        db.sql(
            """SELECT claim_id, label, text, coalesce(claimed_at, checked_at) AS dated
               FROM selected_claims JOIN claims USING (claim_id)
               LEFT JOIN (SELECT claim_id, min(published_at) AS checked_at FROM factchecks
                          GROUP BY ALL) USING (claim_id)
               WHERE text IS NOT NULL AND dated IS NOT NULL
               AND claim_id NOT IN (SELECT subject FROM tasks WHERE kind = 'terms')
               AND claim_id NOT IN (
                   SELECT claim_id FROM selected_stories JOIN stories USING (story_id)
                   WHERE claim_id IS NOT NULL AND discovery IS DISTINCT FROM 'search'
                   AND (post_id IS NULL OR list_contains($1, split_part(post_id, ':', 1))))
               ORDER BY rank""",
            params=[list(recipe.platforms)],
        )
    )
    texts = (
        db.execute("SELECT text FROM claims WHERE text IS NOT NULL").fetchall() if claims else []
    )
    frequency = Counter(word for (text,) in texts for word in set(_WORD.findall(text.lower())))
    window = timedelta(options.term_days)
    tasks = []
    for claim, label, text, dated in claims:
        if len(terms := key_terms(text, frequency, len(texts))) > 1:
            since, until = (dated - window).isoformat(), (dated + window).isoformat()
            args = {"terms": terms, "since": since, "until": until}
            tasks.append(Task("terms", claim, args, scope.visit, "", label, options.term_hits))
        if len(tasks) == allowed:
            break
    return tasks
