"""Feature rows that a published set brings ready-made, such as UPFD's."""

import pyarrow as pa

from rumorgraph.graphs import Feature
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

INPUT = """
    SELECT shard, story_id, node_id, dataset, name, vector
    FROM given_features JOIN chosen USING (story_id)
"""


def declared(db: Database) -> tuple[Feature, ...]:
    sets = db.sql(f"""
        SELECT dataset, name, columns, count(*) OVER (PARTITION BY name) > 1
        FROM feature_sets SEMI JOIN ({INPUT}) USING (dataset, name) ORDER BY dataset, name
    """).fetchall()
    return tuple(
        Feature(
            name=f"{dataset}_{name}" if ambiguous else f"given_{name}",
            group="given",
            doc=f"The {name} features of {dataset}, as published.",
            encoding="vector",
            settings={"columns": columns, "dataset": dataset, "name": name},
        )
        for dataset, name, columns, ambiguous in sets
    )


def column(db: Database, feature: Feature, nodes: pa.Table) -> pa.ChunkedArray:
    """The vector of each node, which has a `place`, a `story_id` and an `id`."""
    db.register("asked", nodes)
    query = """
        SELECT vector FROM asked LEFT JOIN (FROM given WHERE dataset = ? AND name = ?) AS found
            ON found.story_id = asked.story_id AND node_id = id
        ORDER BY place
    """
    return arrow(db, query, [feature.settings["dataset"], feature.settings["name"]])[0]
