"""`label`."""

from typing import Any

from rumorgraph.commands.common import Outcome, command, counts, reasons, workspace


@command("label", "label --json")
def label() -> Outcome:
    """Label stories from the verdicts on their claims."""
    result = workspace().label()
    return Outcome(result, describe_label(result), "collect posts" if result["selected"] else None)


def describe_label(result: dict[str, Any]) -> list[str]:
    lines = [f"Claims: {counts(result['claims'])}."]
    bases = f" (basis: {counts(result['bases'])})" if result["bases"] else ""
    lines.append(f"Labelled stories: {counts(result['labels'])}{bases}.")
    if result["selected"] != result["labels"]:
        lines.append(
            f"Chosen to balance the classes: {counts(result['selected'])}. "
            "To collect posts for all, set balance = false under [labels]."
        )
    lines += reasons("Stories with no label", result["unlabelled"])
    return lines + describe_doubts(result) + result["notes"]


def describe_doubts(result: dict[str, Any]) -> list[str]:
    """What `label` and `status` both say about the work that is left to a person."""
    unknown = {
        f"{' '.join(row['rating'].split())[:70]!r} ({row['publisher']})": row["count"]
        for row in result["unknown_ratings"]
    }
    lines = reasons("Commonest unknown ratings (read them under [labels.overrides])", unknown)
    if result["to_review"]:
        lines.append(f"Stories waiting for `rumorgraph review`: {result['to_review']:,}.")
    return lines
