"""Counts the steps from claims to stories, for the report."""

from rumorgraph.graphs import GraphSet
from rumorgraph.schema.labels import COLLECTED
from rumorgraph.store import Database
from rumorgraph.store.sql import scalar
from rumorgraph.validation.report import Origin

_CLAIMS = {
    "claims": ("FROM claims", ""),
    "with a usable verdict": (
        "FROM selected_claims",
        "claims with no usable verdict, or left out to balance the classes",
    ),
    "with a labelled story": (
        "FROM selected_claims SEMI JOIN computed_labels USING (claim_id)",
        "claims with no story that could be labelled",
    ),
}


def origin(db: Database, graphs: GraphSet) -> Origin:
    found = Origin()
    dataset = graphs.manifest.options.get("dataset")
    if dataset in (None, COLLECTED) and scalar(db, "SELECT count(*) FROM claims"):
        before = 0
        for stage, (rows, loss) in _CLAIMS.items():
            found.stages[stage] = count = scalar(db, f"SELECT count(*) FROM ({rows})")
            found.lost.append(("label", loss, max(before - count, 0)))
            before = count
        doubted = "SELECT reason, count(DISTINCT story_id) FROM doubts GROUP BY ALL ORDER BY 2 DESC"
        found.lost += [("label", f"stories: {why}", n) for why, n in db.sql(doubted).fetchall()]
    stories = """
        SELECT count(*), coalesce(bool_or(publisher LIKE '%.example'), false) FROM stories
        WHERE $dataset IS NULL
            OR $dataset = $collected AND story_id NOT IN (SELECT story_id FROM members)
            OR story_id IN (SELECT story_id FROM members WHERE dataset = $dataset)
    """
    [(found.stages["stories"], found.simulated)] = db.execute(
        stories, {"dataset": dataset, "collected": COLLECTED}
    ).fetchall()
    return found
