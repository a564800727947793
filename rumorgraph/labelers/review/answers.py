"""Reads people's answers back, all of them or none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rumorgraph.errors import InputError
from rumorgraph.labelers.verdicts.vocabulary import fold
from rumorgraph.recipe.labels import NO_LABEL, LabelSettings
from rumorgraph.registry import unknown_name
from rumorgraph.store import Database

Row = dict[str, Any]
Sheet = tuple[Path, list[Row]]  # a file and its rows, each with these columns and its `line`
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


def read_answers(
    db: Database, sheets: Sequence[Sheet], reviewer: str | None, settings: LabelSettings
) -> Answers:
    choices = {fold(name): name for name in (*settings.classes.values(), NO_LABEL)}
    spellings = {
        fold(word): name
        for name, words in _SAVED_AS.items()
        if name in choices
        for word in words.split()
    } | choices
    query = "SELECT story_id FROM stories UNION SELECT story_id FROM appearances"
    stories = {story for (story,) in db.execute(query).fetchall()}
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
                raise InputError(f"{where}: this workspace has no story {story!r}.")
            # Answers to a sample are compared between people, so there a file stands for a name.
            who = row["reviewer"] or reviewer or (path.stem if sample else UNNAMED)
            answer = {"story_id": story, "reviewer": who.casefold(), "label": label or WITHDRAW}
            if sample is None:
                answer |= {"evidence": row["evidence"] or "", "note": row["note"] or ""}
                kept = answers.decisions.setdefault((story, answer["reviewer"]), answer)
            elif (sample, story) in drawn:
                answer["sample_id"] = sample
                kept = answers.sampled.setdefault((sample, story, answer["reviewer"]), answer)
            else:
                raise InputError(f"{where}: the story is not in the sample {sample!r}.")
            if kept["label"] != answer["label"]:
                raise InputError(
                    f"{where}: an earlier row gives this story another decision. "
                    "If two people answered, put their names in the reviewer column."
                )
    return answers


def unread_answers(db: Database, sheet: Sheet, settings: LabelSettings) -> bool:
    """Whether the file has an answer that the workspace lacks."""
    answers = read_answers(db, [sheet], None, settings)
    query = """
        SELECT evidence, story_id, label FROM decisions
        UNION SELECT sample_id, story_id, label FROM sample_answers
    """
    stored = set(db.execute(query).fetchall())
    return any(
        (row.get("sample_id") or row["evidence"], row["story_id"], row["label"]) not in stored
        for row in (*answers.decisions.values(), *answers.sampled.values())
        if row["label"] != WITHDRAW
    )
