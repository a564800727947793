"""`label`."""

from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.showing import Result, counts, reasons, wrapped
from rumorgraph.wording import amount


@command("label", "label --json", shards=True)
def label() -> Outcome:
    """Label stories from the verdicts on their claims.

    Where it is unsure it gives no label, and says why. `run`, `collect` and `refresh` call it.
    """
    result = workspace().label()
    lines = describe_label(result) or [
        "There are no claims, so there is nothing to label. Imported sets keep their own labels."
    ]
    return Outcome(result, lines)


def describe_label(result: Result) -> list[str]:
    lines = []
    if result["claims"] or result["labels"]:
        bases = f" (basis: {counts(result['bases'])})" if result["bases"] else ""
        lines.append(f"Claims: {counts(result['claims'])}.")
        lines.append(f"Labelled stories: {counts(result['labels'])}{bases}.")
    if result["selected"] != result["labels"]:
        lines.append(
            f"Chosen to balance the classes: {counts(result['selected'])}. "
            "To collect posts for all, set balance = false under [labels]."
        )
    lines += reasons("Stories with no label", result["unlabelled"])
    return lines + describe_doubts(result) + wrapped(result["notes"])


def describe_doubts(result: Result) -> list[str]:
    """What `label` and `status` both say about the work that is left to a person."""
    unknown = {
        f"{' '.join(row['rating'].split())[:70]!r} ({row['publisher']})": row["count"]
        for row in result["unknown_ratings"]
    }
    lines = reasons("Commonest unknown ratings (read them under [labels.overrides])", unknown)
    if result["to_review"]:
        lines.append(f"Waiting for `rumorgraph review`: {amount(result['to_review'], 'stories')}.")
    return lines


def describe_conflicts(result: Result) -> list[str]:
    if not result["label_conflicts"]:
        return []
    return [
        f"Sources disagree on the label of {amount(result['label_conflicts'], 'stories')}: "
        'see `rumorgraph sql "FROM label_conflicts"`.'
    ]
