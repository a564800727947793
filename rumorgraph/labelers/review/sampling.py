"""A blind check of the labels: draws the sample, and measures precision from the answers."""

from collections import Counter, defaultdict
from itertools import combinations
from math import sqrt
from typing import Any

from rumorgraph.errors import InputError
from rumorgraph.labelers.review.cases import SHOWN
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

Row = dict[str, Any]
_Z = 1.959964  # 95% of a normal distribution lies within this


def draw(db: Database, size: int, seed: int) -> list[Row]:
    """Rows of `sampled_labels`, in equal numbers from each class and basis while they last."""
    strata: dict[tuple[str, str], list[str]] = defaultdict(list)
    query = "SELECT story_id, label, basis FROM computed_labels WHERE basis != 'reviewed'"
    for story, label, basis in db.execute(query).fetchall():
        strata[label, basis].append(story)
    if not strata:
        raise InputError("There are no computed labels to sample. Run `rumorgraph collect` first.")
    if size < len(strata):
        raise InputError(f"A sample needs at least {len(strata)}: one of each class and basis.")
    turns = sorted(
        (turn, key, story)
        for key, stories in strata.items()
        for turn, story in enumerate(sorted(stories, key=lambda s: content_id("", str(seed), s)))
    )[:size]
    name = content_id("sample", *(f"{story} {key} {len(strata[key])}" for _, key, story in turns))
    drawn = [
        {"sample_id": name, "story_id": story, "label": label, "basis": basis}
        | {"population": len(strata[label, basis])}
        for _, (label, basis), story in turns
    ]
    return sorted(drawn, key=lambda row: content_id("", name, str(row["story_id"])))


def blind_cases(db: Database, drawn: list[Row]) -> list[Row]:
    """What a person needs to judge each story, and nothing that gives its label or basis away.

    A control is shown with the claim that it was matched to, as an empty cell would mark it.
    """
    query = f"""
        WITH wanted AS (
            SELECT story_id, coalesce(labelled.claim_id, selected_stories.claim_id) AS claim_id
            FROM computed_labels labelled LEFT JOIN selected_stories USING (story_id)
            WHERE story_id IN (SELECT unnest($stories)))
        SELECT story_id, shown.* EXCLUDE (story_id), claims.text AS claim, factchecks
        FROM wanted LEFT JOIN ({SHOWN}) shown USING (story_id) LEFT JOIN claims USING (claim_id)
        LEFT JOIN (
            SELECT claim_id, string_agg(url, ' ' ORDER BY url) AS factchecks FROM factchecks
            GROUP BY ALL) USING (claim_id)
    """
    found = arrow(db, query, {"stories": [row["story_id"] for row in drawn]}).to_pylist()
    cases = {case["story_id"]: case for case in found}
    return [cases[row["story_id"]] | {"sample_id": row["sample_id"]} for row in drawn]


def measure(db: Database, sample_id: str) -> Row:
    """Precision by class and basis, and over all labels. An answer of "none" counts as wrong."""
    query = """
        SELECT drawn.label, basis, population,
            list([reviewer, answers.label] ORDER BY reviewer) FILTER (reviewer NOT NULL) AS answers
        FROM sampled_labels drawn LEFT JOIN sample_answers answers USING (sample_id, story_id)
        WHERE sample_id = $sample GROUP BY story_id, drawn.label, basis, population
        ORDER BY drawn.label, basis
    """
    stories = arrow(db, query, {"sample": sample_id}).to_pylist()
    scores: dict[tuple[str, str, int], list[float]] = {}
    for story in stories:
        stratum = scores.setdefault((story["label"], story["basis"], story["population"]), [])
        if answers := story["answers"]:  # a story counts once, however many people answered
            stratum.append(sum(said == story["label"] for _, said in answers) / len(answers))
    strata = [
        {"label": label, "basis": basis, "population": population, "answered": len(right)}
        | _interval(sum(right) / len(right) if right else None, len(right))
        for (label, basis, population), right in scores.items()
    ]
    return {
        "sample_id": sample_id,
        "drawn": len(stories),
        "answered": sum(map(len, scores.values())),
        **_overall(strata),
        "strata": strata,
        "agreement": _agreement([story["answers"] or [] for story in stories]),
    }


def _overall(strata: list[Row]) -> Row:
    """Strata weigh as they do among all labels, and Kish's effective size gives the interval."""
    if not all(stratum["answered"] for stratum in strata):
        return _interval(None, 0)
    total = sum(stratum["population"] for stratum in strata)
    weighted = [(stratum["population"] / total, stratum) for stratum in strata]
    size = 1 / sum(weight**2 / stratum["answered"] for weight, stratum in weighted)
    return _interval(sum(weight * stratum["precision"] for weight, stratum in weighted), size)


def _interval(share: float | None, size: float) -> Row:
    """Wilson's 95% interval."""
    if share is None:
        return {"precision": None, "low": None, "high": None}
    spread = _Z**2 / size
    middle = (share + spread / 2) / (1 + spread)
    margin = sqrt(max(share * (1 - share), 0) * spread + spread**2 / 4) / (1 + spread)
    return {"precision": share, "low": max(middle - margin, 0), "high": min(middle + margin, 1)}


def _agreement(stories: list[list[list[str]]]) -> list[Row]:
    """For each two people who answered the same stories: how often alike, and Cohen's kappa."""
    shared = defaultdict(list)
    for answers in stories:
        for (one, said), (other, replied) in combinations(answers, 2):
            shared[one, other].append((said, replied))
    rows = []
    for people, pairs in sorted(shared.items()):
        alike = sum(said == replied for said, replied in pairs) / len(pairs)
        first, second = (Counter(answers) for answers in zip(*pairs, strict=True))
        chance = sum(first[label] * second[label] for label in first) / len(pairs) ** 2
        kappa = (alike - chance) / (1 - chance) if chance < 1 else None
        rows.append(
            {"reviewers": list(people), "stories": len(pairs), "alike": alike, "kappa": kappa}
        )
    return rows
