"""The verbs `review` and `explain`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace

File = str | os.PathLike[str]


def review(
    ws: "Workspace",
    *answers: File,
    out: File | None = None,
    sample: int | None = None,
    seed: int = 0,
    reviewer: str | None = None,
) -> Result:
    """Write the doubtful cases, or a blind sample of `sample` labels, to a CSV file.

    Given such files with their `decision` column filled in, read those back instead.
    """
    ws.recipe()
    if answers and (out or sample is not None):
        raise InputError("Either read answers or write a file: give one or the other.")
    with ws.store.writing("review"):
        if answers:
            return _read_answers(ws, [Path(path).expanduser() for path in answers], reviewer)
        name = "review.csv" if sample is None else "sample.csv"
        path = Path(out).expanduser().resolve() if out else ws.path / name
        return _write_cases(ws, path, sample, seed)


def explain(ws: "Workspace", subject: str) -> Result:
    """Why a story has its label, or none. `subject` is its URL or id, or a post's."""
    from rumorgraph.labelers.review.explaining import explain

    with ws.store.reading() as db:
        return explain(db, subject)


def redact_sheets(ws: "Workspace", ids: list[str]) -> None:
    """Blank these stories' and posts' text in the workspace's review files."""
    from rumorgraph.labelers.review import sheet

    with ws.store.reading() as db:
        sheet.redact_sheets(db, ws.path, ids)


def _write_cases(ws: "Workspace", path: Path, sample: int | None, seed: int) -> Result:
    from rumorgraph.labelers.review import answers, cases, sampling, sheet
    from rumorgraph.recipe.labels import NO_LABEL

    settings = ws.recipe().labels
    with ws.store.reading() as db:
        answers.refuse_to_lose(db, path, settings)
    ws.label()  # so that a person sees today's evidence
    with ws.store.reading() as db:
        if sample is None:
            drawn, rows = [], cases.queued_cases(db, settings, ws.cache)
        else:
            drawn = sampling.draw(db, sample, seed)
            rows = sampling.blind_cases(db, drawn)
    with ws.store.transaction("review") as change:
        change.observe("sampled_labels", drawn)
        sheet.write_sheet(path, sheet.SAMPLE_COLUMNS if drawn else sheet.QUEUE_COLUMNS, rows)
    choices = [*sorted(set(settings.classes.values())), NO_LABEL]
    return {"path": str(path), "cases": len(rows), "choices": choices}


def _read_answers(ws: "Workspace", paths: Sequence[Path], reviewer: str | None) -> Result:
    from rumorgraph.labelers.review.answers import read_answers, store_answers
    from rumorgraph.labelers.review.sampling import measure

    with ws.store.reading() as db:
        answers = read_answers(db, paths, reviewer, ws.recipe().labels)
    store_answers(ws.store, answers)
    labelled = ws.label() if answers.decided else None
    with ws.store.reading() as db:
        samples = [measure(db, name) for name in sorted({key[0] for key in answers.sampled})]
    return {
        "decisions": len(answers.decided),
        "blank": answers.blank,
        "labelled": labelled,
        "samples": samples,
    }
