"""Finds the sources that have gone quiet, so that a broken one is never just an empty one."""

from rumorgraph.store import Database
from rumorgraph.wording import amount

LATEST = 5  # a site is reported when this many of its newest pages in a row give no verdict

_QUIET_SITES = f"""
    SELECT source, host, count(*), mode(outcome ORDER BY outcome), min(url) FROM (
        SELECT source, host, url, outcome
        FROM listings JOIN fetches ON (service, subject, kind) = (source, url, 'factcheck')
        WHERE outcome != 'superseded'
        QUALIFY row_number() OVER (
            PARTITION BY source, host ORDER BY changed_at DESC NULLS LAST, position, url
        ) <= {LATEST})
    GROUP BY source, host HAVING NOT bool_or(outcome = 'ok') ORDER BY ALL
"""
_EMPTY_LISTS = """
    SELECT service, subject, outcome, detail FROM fetches
    WHERE kind IN ('index', 'feed', 'publisher', 'query', 'statuses')
        AND outcome NOT IN ('ok', 'superseded')
    ORDER BY ALL LIMIT 20
"""


def source_warnings(db: Database) -> list[str]:
    """One sentence for each site or list that gives nothing."""
    sites = [
        f"[sources.{source}] {host} gives no verdicts: none in its latest "
        f"{amount(count, 'pages')}, such as {url} ({outcome})."
        + " Its layout may have changed: set `rules` or `include`."
        * (outcome == "no_verdict")
        for source, host, count, outcome, url in db.execute(_QUIET_SITES).fetchall()
    ]
    return sites + [
        f"[sources.{source}] {subject} gives nothing: {detail or outcome}."
        for source, subject, outcome, detail in db.execute(_EMPTY_LISTS).fetchall()
    ]
