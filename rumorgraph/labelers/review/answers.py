"""Reads people's answers back, all of them or none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import normalize

from rumorgraph.errors import InputError
from rumorgraph.labelers.review.sheet import read_sheet
from rumorgraph.labelers.verdicts.vocabulary import fold
from rumorgraph.recipe.labels import NO_LABEL, LabelSettings
from rumorgraph.registry import unknown_name
from rumorgraph.store import Database, Store
from rumorgraph.tabular import refusal

Row = dict[str, Any]
COLUMNS = ("story_id", "decision", "reviewer", "note", "evidence", "sample_id")

WITHDRAW = "withdraw"  # takes an earlier decision back
UNNAMED = "unnamed"

# A spreadsheet reads true and false as truth values, and saves them in its own language.
_SAVED_AS = {
    "true": "wahr vrai verdadero verdadeiro vero waar sant sand sann tosi prawda pravda истина",
    "false": "falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda ложь",
}


@dataclass
class Answers:
    decisions: dict[tuple[str, str], Row] = field(default_factory=dict)  # by story and reviewer
    sampled: dict[tuple[str, str, str], Row] = field(default_factory=dict)  # and by sample first
    blank: int = 0

    @property
    def decided(self) -> set[str]:
        return {story for story, _ in self.decisions}


def read_answers(
    db: Database, paths: Sequence[Path], reviewer: str | None, settings: LabelSettings
) -> Answers:
    choices = {fold(name): name for name in (*settings.classes.values(), NO_LABEL)}
    spellings = {
        fold(word): name
        for name, words in _SAVED_AS.items()
        if name in choices
        for word in words.split()
    } | choices
    sheets = [(path, _rows(path)) for path in paths]
    named = [row["story_id"] for _, rows in sheets for row in rows if row["decision"]]
    query = """FROM (SELECT story_id FROM stories UNION ALL SELECT story_id FROM appearances)
        WHERE story_id IN (SELECT unnest($named::VARCHAR[]))"""
    stories = {story for (story,) in db.execute(query, {"named": named}).fetchall()}
    drawn = set(db.execute("SELECT sample_id, story_id FROM sampled_labels").fetchall())
    answers = Answers()
    for path, rows in sheets:
        for row in rows:
            if not (said := row["decision"]):
                answers.blank += 1
                continue
            where, story, sample = f"{path}, line {row['line']}", row["story_id"], row["sample_id"]
            label = spellings.get(fold(said))
            if label is None and (sample or fold(said) != WITHDRAW):
                raise InputError(f"{where}: {unknown_name('decision', said, choices.values())}")
            if story not in stories:
                raise InputError(
                    f"{where}: this workspace has no story {story!r}. Keep the column story_id as "
                    "`rumorgraph review` wrote it."
                )
            # Answers to a sample are compared between people, so there a file stands for a name.
            who = row["reviewer"] or reviewer or (path.stem if sample else UNNAMED)
            who = normalize("NFC", who).casefold()
            answer = {"story_id": story, "reviewer": who, "label": label or WITHDRAW}
            if sample is None:
                answer |= {"evidence": row["evidence"] or "", "note": row["note"] or ""}
                kept = answers.decisions.setdefault((story, answer["reviewer"]), answer)
            elif (sample, story) in drawn:
                answer["sample_id"] = sample
                kept = answers.sampled.setdefault((sample, story, answer["reviewer"]), answer)
            else:
                raise InputError(
                    f"{where}: the story is not in the sample {sample!r}. Remove the row, or "
                    "empty its sample_id to make it a decision."
                )
            if kept["label"] != answer["label"]:
                raise InputError(
                    f"{where}: an earlier row gives this story another decision. "
                    "If two people answered, put their names in the reviewer column."
                )
    return answers


def store_answers(store: Store, answers: Answers) -> None:
    """A new decision replaces the story's earlier ones: that is how a dispute is settled."""
    with store.reading() as db:
        before = db.execute("SELECT story_id, reviewer FROM decisions").fetchall()
    decided = answers.decided
    kept = {key: row for key, row in answers.decisions.items() if row["label"] != WITHDRAW}
    ended = [key for key in before if key[0] in decided and key not in kept]
    with store.transaction("review") as change:
        change.observe("decisions", [row | {"deleted": False} for row in kept.values()])
        change.observe(
            "decisions", [{"story_id": s, "reviewer": r, "deleted": True} for s, r in ended]
        )
        change.observe("sample_answers", list(answers.sampled.values()))


def refuse_to_lose(db: Database, path: Path, settings: LabelSettings) -> None:
    """Nothing is written over but a review file whose answers are all stored."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or give another --out.")
    if path.exists() and not _all_stored(db, path, settings):
        raise InputError(
            f"{path} holds something that is not stored in the workspace. Read its decisions "
            f"with `rumorgraph review {path}`, or name another file with --out."
        )


def _all_stored(db: Database, path: Path, settings: LabelSettings) -> bool:
    try:
        answers = read_answers(db, [path], None, settings)
    except InputError:
        return False
    query = """
        SELECT evidence, story_id, label FROM decisions
        UNION SELECT sample_id, story_id, label FROM sample_answers
    """
    stored = set(db.execute(query).fetchall())
    return all(
        (row.get("sample_id") or row["evidence"], row["story_id"], row["label"]) in stored
        for row in (*answers.decisions.values(), *answers.sampled.values())
        if row["label"] != WITHDRAW
    )


def _rows(path: Path) -> list[Row]:
    read = read_sheet(path, COLUMNS)
    if read.bad:
        raise refusal(read.bad, "No answer was stored. Mend the file and read it again.")
    return list(read.rows.to_pylist())
