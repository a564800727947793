"""The section on what has changed since the last released version."""

from typing import Any

from rumorgraph.validation.report.blocks import Section, Table

MAX_LABELS = 20


def changes_section(diff: dict[str, Any]) -> Section:
    """`diff` is what the verb of that name returns."""
    relabelled = [
        {key: row[key] for key in ("story_id", "from", "to", "why")}
        for row in diff["label_changes"][:MAX_LABELS]
    ]
    first = f", the first {MAX_LABELS}" if diff["labels_changed"] > MAX_LABELS else ""
    return Section(
        f"Changes since version {diff['from']}",
        [
            f"In the whole workspace. Labels changed: {diff['labels_changed']:,}.",
            Table([{"table": name} | row for name, row in diff["tables"].items()], "Rows"),
            Table(_rounded(diff["classes"]), "Classes"),
            Table(_rounded(diff["drift"]), "Drift; the shift is in standard deviations"),
            Table(relabelled, f"Changed labels{first}"),
        ],
    )


def _rounded(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {key: round(value, 3) if isinstance(value, float) else value for key, value in row.items()}
        for row in rows
    ]
