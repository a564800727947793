"""The rule by which observations of one key become one row."""

from rumorgraph.schema import Table
from rumorgraph.store.sql import quoted

# One number that orders observations: by time, then by commit, then by place in the batch.
_RECENCY = '(epoch_us(observed_at)::HUGEINT * 4294967296 + "commit") * 4294967296 + file_row_number'


def merge_query(table: Table, observations: str) -> str:
    """SQL that merges observations column by column, the latest non-null value winning.

    `observations` is a query with the table's columns and `file_row_number`.
    """
    key = ", ".join(table.key)
    values = ", ".join(
        name if name in table.key
        else 'max("commit")' if name == "commit"
        else f"arg_max({quoted(name)}, recency)"
        for name in table.schema.names
    )  # fmt: skip
    # Aggregating text is slow, so keys that were seen once pass straight through.
    return f"""
        WITH seen AS NOT MATERIALIZED ({observations}),
        repeated AS MATERIALIZED (
            SELECT hash({key}) AS hashed FROM seen GROUP BY ALL HAVING count(*) > 1)
        SELECT * EXCLUDE (file_row_number) FROM seen ANTI JOIN repeated ON hash({key}) = hashed
        UNION ALL
        SELECT {values}
        FROM (SELECT *, {_RECENCY} AS recency FROM seen SEMI JOIN repeated ON hash({key}) = hashed)
        GROUP BY {key}
    """
