"""Tables of targets, made up for tests."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa

from rumorgraph.graphs.targets import TARGET

START = datetime(2024, 1, 1, tzinfo=UTC)


def story(number, label=None, day=None, **columns):
    """Stories come one a day with alternating labels, unless told otherwise."""
    return {
        "target_id": f"story:{number:05}",
        "label": label or ("true", "false")[number % 2],
        "time": START + timedelta(days=float(number if day is None else day)),
    } | columns


def table(stories):
    return pa.Table.from_pylist(list(stories), TARGET)


def sides(split):
    rows = split.targets.select(["target_id", "split"]).drop_null()
    return dict(zip(*rows.to_pydict().values(), strict=True))
