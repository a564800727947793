"""Tables of links, labels and stances: those that sources gave, and those computed here."""

from rumorgraph.schema.table import COUNT, FLAG, NUMBER, TEXT, TIME, Table, View

COLLECTED = "collected"  # the `dataset` of labels that come from fact-checks
VERACITY = "veracity"  # and their `task`
# Some sets call the same two classes real and fake.
PLAIN_LABEL = "CASE label WHEN 'real' THEN 'true' WHEN 'fake' THEN 'false' ELSE label END"

_LABEL = {"story_id": TEXT, "dataset": TEXT, "task": TEXT, "label": TEXT, "basis": TEXT}
_STANCE = {"post_id": TEXT, "story_id": TEXT, "stance": TEXT, "basis": TEXT, "score": NUMBER}
_LINK = {
    "claim_id": TEXT,
    "story_id": TEXT,
    "relation": TEXT,  # supports, denies, discusses, unrelated, unsure
    "method": TEXT,
    "score": NUMBER,
    "reason": TEXT,
}

TABLES = [
    # The label is part of the key, so that a second, different one is kept as a conflict.
    Table("given_labels", ("story_id", "dataset", "task", "label"), _LABEL),
    Table(
        "computed_labels",
        ("story_id", "dataset", "task"),
        _LABEL | {"claim_id": TEXT, "factcheck_id": TEXT, "score": NUMBER, "ruled_at": TIME},
        derived=True,
    ),
    # Where posts are what is judged, as in sets of fake reviews.
    Table(
        "post_labels",
        ("post_id", "dataset", "task", "label"),
        {"post_id": TEXT, "dataset": TEXT, "task": TEXT, "label": TEXT, "basis": TEXT},
    ),
    Table("given_links", ("claim_id", "story_id"), _LINK),
    Table("computed_links", ("claim_id", "story_id"), _LINK, derived=True),
    Table("given_stances", ("post_id", "story_id"), _STANCE | {"to_parent": TEXT}),
    Table("computed_stances", ("post_id", "story_id"), _STANCE | {"to_parent": TEXT}, derived=True),
    # Near-duplicate claims share a group, and so a side of every split.
    Table("claim_groups", ("claim_id",), {"claim_id": TEXT, "group_id": TEXT}, derived=True),
    # What each ruling's rating was read as. Null where it was not understood.
    Table("verdicts", ("factcheck_id",), {"factcheck_id": TEXT, "verdict": TEXT}, derived=True),
    # Why a story takes no label from a claim. `review` shows a person those that are queued.
    Table(
        "doubts",
        ("story_id", "claim_id"),
        {"story_id": TEXT, "claim_id": TEXT, "reason": TEXT, "queued": FLAG},
        derived=True,
    ),
    # What is worth collecting. Classes alternate by rank, so a run that stops early is balanced.
    Table(
        "selected_claims",
        ("claim_id",),
        {"claim_id": TEXT, "label": TEXT, "rank": COUNT},
        derived=True,
    ),
    Table(
        "selected_stories",
        ("story_id",),
        {"story_id": TEXT, "claim_id": TEXT, "label": TEXT, "rank": COUNT},
        derived=True,
    ),
    # A person's label for a story. Each reviewer has a row, so that disagreement shows.
    Table(
        "decisions",
        ("story_id", "reviewer"),
        {
            "story_id": TEXT,
            "reviewer": TEXT,
            "label": TEXT,  # a class, or "none"
            "evidence": TEXT,  # marks of the rulings that they were shown
            "note": TEXT,
        },
    ),
    # The labels drawn for a blind check, as they were then.
    Table(
        "sampled_labels",
        ("sample_id", "story_id"),
        {
            "sample_id": TEXT,
            "story_id": TEXT,
            "label": TEXT,
            "basis": TEXT,
            "population": COUNT,  # how many stories had this label and basis
        },
    ),
    Table(
        "sample_answers",
        ("sample_id", "story_id", "reviewer"),
        {"sample_id": TEXT, "story_id": TEXT, "reviewer": TEXT, "label": TEXT},
    ),
]


def _preferring(name: str, first: str, second: str, key: str) -> View:
    query = f"FROM {first} UNION ALL BY NAME FROM {second} ANTI JOIN {first} USING ({key})"
    return View(name, (first, second), query)


VIEWS = [
    View(
        "labels",
        ("computed_labels", "given_labels"),
        """
        FROM computed_labels
        UNION ALL BY NAME
        (FROM given_labels ANTI JOIN computed_labels USING (story_id, dataset, task)
         QUALIFY count(*) OVER (PARTITION BY story_id, dataset, task) = 1)
        """,
    ),
    View(
        "label_conflicts",
        ("computed_labels", "given_labels"),
        f"""
        SELECT story_id, task, list(dataset || ': ' || label ORDER BY dataset, label) AS labels
        FROM (FROM computed_labels UNION ALL BY NAME
              FROM given_labels ANTI JOIN computed_labels USING (story_id, dataset, task))
        GROUP BY ALL HAVING count(DISTINCT {PLAIN_LABEL}) > 1
        """,
    ),
    _preferring("links", "given_links", "computed_links", "claim_id, story_id"),
    _preferring("stances", "given_stances", "computed_stances", "post_id, story_id"),
]
