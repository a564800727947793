"""The table that keeps splits stable from one build to the next."""

from rumorgraph.schema.table import TEXT, Table

# A restored release has no versions. Their frozen test sets are rows whose scheme ends with this
# and the version's name.
FROZEN_IN = " frozen in "

TABLES = [
    Table(
        "splits",
        ("scheme", "target_id"),
        {
            "scheme": TEXT,  # the task and the way of splitting
            "target_id": TEXT,
            "split": TEXT,  # train, val, test
        },
    ),
]
