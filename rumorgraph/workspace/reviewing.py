"""The verbs `review` and `explain`."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rumorgraph.errors import InputError
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.collectors.archives.tables import Read
    from rumorgraph.workspace import Workspace

File = str | os.PathLike[str]

MAX_BYTES = 200 << 20  # of a file of answers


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
        _keep_answers(ws, path)
        return _write_cases(ws, path, sample, seed)


def explain(ws: "Workspace", subject: str) -> Result:
    """Why a story has its label, or none. `subject` is its URL or id, or a post's."""
    from rumorgraph.labelers.review.explaining import explain

    with ws.store.reading() as db:
        return explain(db, subject)


def _write_cases(ws: "Workspace", path: Path, sample: int | None, seed: int) -> Result:
    from rumorgraph.labelers.review import cases, sampling
    from rumorgraph.labelers.review.sheet import write_sheet
    from rumorgraph.recipe.labels import NO_LABEL

    settings = ws.recipe().labels
    ws.label()  # so that a person sees today's evidence
    with ws.store.reading() as db:
        if sample is None:
            drawn, columns, rows = (
                [],
                cases.QUEUE_COLUMNS,
                cases.queued_cases(db, settings, ws.cache / "labelling"),
            )
        else:
            drawn = sampling.draw(db, sample, seed)
            columns, rows = cases.SAMPLE_COLUMNS, sampling.blind_cases(db, drawn)
    with ws.store.transaction("review") as change:
        change.observe("sampled_labels", drawn)
        write_sheet(path, columns, rows)
    choices = [*sorted(set(settings.classes.values())), NO_LABEL]
    return {"path": str(path), "cases": len(rows), "choices": choices}


def _read_answers(ws: "Workspace", paths: Sequence[Path], reviewer: str | None) -> Result:
    from rumorgraph.labelers.review.answers import WITHDRAW, read_answers
    from rumorgraph.labelers.review.sampling import measure

    with ws.store.reading() as db:
        answers = read_answers(db, [_sheet(path) for path in paths], reviewer, ws.recipe().labels)
        before = db.execute("SELECT story_id, reviewer FROM decisions").fetchall()
    # A new decision replaces the story's earlier ones: that is how a dispute is settled.
    decided = {story for story, _ in answers.decisions}
    kept = {key: row for key, row in answers.decisions.items() if row["label"] != WITHDRAW}
    ended = [key for key in before if key[0] in decided and key not in kept]
    with ws.store.transaction("review") as change:
        change.observe("decisions", [row | {"deleted": False} for row in kept.values()])
        change.observe(
            "decisions", [{"story_id": s, "reviewer": r, "deleted": True} for s, r in ended]
        )
        change.observe("sample_answers", list(answers.sampled.values()))
    labelled = ws.label() if decided else None
    with ws.store.reading() as db:
        samples = [measure(db, name) for name in sorted({key[0] for key in answers.sampled})]
    return {
        "decisions": len(decided),
        "blank": answers.blank,
        "labelled": labelled,
        "samples": samples,
    }


def redact_sheets(ws: "Workspace", ids: list[str]) -> None:
    """Blank these stories' and posts' text in the workspace's review files. Answers stay."""
    from rumorgraph.labelers.review.cases import QUEUE_COLUMNS, SAMPLE_COLUMNS
    from rumorgraph.labelers.review.sheet import write_sheet

    with ws.store.reading() as db:
        query = "SELECT story_id FROM stories WHERE post_id IN (SELECT unnest($ids))"
        gone = {*ids, *(story for (story,) in db.execute(query, {"ids": ids}).fetchall())}
    for path in ws.path.glob("*.csv"):
        try:
            added = _read(path, {*QUEUE_COLUMNS, *SAMPLE_COLUMNS}).unused
            read = _read(path, {*QUEUE_COLUMNS, *SAMPLE_COLUMNS, *added})
        except InputError:
            continue  # some other table of the user's
        rows = read.rows.to_pylist() + [row.cells for row in read.bad]
        if held := [row for row in rows if row.get("story_id") in gone]:
            for row in held:
                row.update(url=None, title=None, text=None)
            is_sample = any(row.get("sample_id") for row in rows)
            write_sheet(path, (SAMPLE_COLUMNS if is_sample else QUEUE_COLUMNS) + added, rows)


def _keep_answers(ws: "Workspace", path: Path) -> None:
    """Refuse to write over anything but a review file whose answers are all stored."""
    from rumorgraph.labelers.review.answers import unread_answers

    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if not path.exists():
        return
    with ws.store.reading() as db:
        try:
            unread = unread_answers(db, _sheet(path), ws.recipe().labels)
        except InputError:
            unread = True
    if unread:
        raise InputError(
            f"{path} holds something that is not stored in the workspace. Read its decisions "
            f"with `rumorgraph review {path}`, or name another file with --out."
        )


def _sheet(path: Path) -> tuple[Path, list[Result]]:
    from rumorgraph.collectors.archives.tables import refusal
    from rumorgraph.labelers.review.answers import COLUMNS

    read = _read(path, COLUMNS)
    if read.bad:
        raise refusal(read.bad, "No answer was stored. Mend the file and read it again.")
    return path, read.rows.to_pylist()


def _read(path: Path, columns: Collection[str]) -> "Read":
    from rumorgraph.collectors.archives.tables import Column, Layout, read_table

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a review file.")
    layout = Layout(dict.fromkeys(columns, Column()), needed=("story_id", "decision"))
    return read_table(path, path.read_bytes(), layout)
