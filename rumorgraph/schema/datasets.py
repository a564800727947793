"""Tables for what a published set brings ready-made."""

from rumorgraph.schema.table import NUMBER, TEXT, TEXTS, VECTOR, Table

TABLES = [
    Table(
        "datasets",
        ("dataset",),
        {"dataset": TEXT, "title": TEXT, "citation": TEXT, "licence": TEXT},
    ),
    # The stories that a set consists of. They keep their published extent when graphs are built.
    Table(
        "members",
        ("dataset", "story_id"),
        {
            "dataset": TEXT,
            "story_id": TEXT,
            "given_id": TEXT,  # the set's own name for it, where `story_id` does not show that
        },
    ),
    # Stories of one event stay on one side of a split. A story can be in several.
    Table("events", ("story_id", "event"), {"story_id": TEXT, "event": TEXT}),
    Table(
        "published_splits",
        ("dataset", "scheme", "target_id"),
        {
            "dataset": TEXT,
            "scheme": TEXT,  # "default", or a name for each of several, such as "fold0"
            "target_id": TEXT,  # a story, or a post where posts carry the labels
            "split": TEXT,  # train, val, test
        },
    ),
    Table(
        "feature_sets",
        ("dataset", "name"),
        {"dataset": TEXT, "name": TEXT, "columns": TEXTS},
    ),
    Table(
        "given_features",
        ("dataset", "name", "story_id", "node_id"),
        {
            "dataset": TEXT,
            "name": TEXT,
            "story_id": TEXT,
            "node_id": TEXT,  # a post, or the story itself
            "vector": VECTOR,
        },
    ),
    # Edges that come without the posts behind them, such as FANG's from users to news.
    Table(
        "given_edges",
        ("dataset", "relation", "source_id", "target_id"),
        {
            "dataset": TEXT,
            "relation": TEXT,
            "source_id": TEXT,
            "target_id": TEXT,
            "weight": NUMBER,
            "delay": NUMBER,  # seconds since the story was published
        },
    ),
]
