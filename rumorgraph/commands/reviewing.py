"""`review` and `explain`."""

from pathlib import Path
from typing import Any

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.labelling import describe_label
from rumorgraph.commands.showing import Result, table
from rumorgraph.wording import amount


@command("review", "review review.csv", "review --sample 100", "review sample.csv --reviewer me")
@click.argument("answers", nargs=-1, type=options.FILE)
@click.option(
    "--out",
    type=options.FILE,
    metavar="FILE",
    help="The file to write. Default: review.csv or sample.csv in the workspace.",
)
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="Write a blind sample of N labels, whose answers measure their precision.",
)
@click.option("--seed", default=0, metavar="N", help="Another number draws another sample.")
@click.option(
    "--reviewer", metavar="NAME", help="Who answered, where the reviewer column is empty."
)
def review(answers: tuple[Path, ...], **given: Any) -> Outcome:
    """Exchange doubtful labels with a person, through CSV files.

    Without ANSWERS it writes the cases to a file. Fill in the file's decision column, and give it
    back as ANSWERS. Give several people's files together to see how far they agree.
    """
    result = workspace().review(*answers, **given)
    if not answers:
        lines = [f"Wrote {amount(result['cases'], 'cases')} to {result['path']}."]
        if not result["cases"]:
            return Outcome(result, lines)
        lines.append(
            f"In the decision column, give each story one of: {', '.join(result['choices'])}."
        )
        return Outcome(result, lines, ["review", result["path"]])
    lines = [f"Decided {amount(result['decisions'], 'stories')}."] if not result["samples"] else []
    lines += (
        [f"Passed over {amount(result['blank'], 'rows')} without a decision."]
        if result["blank"]
        else []
    )
    lines += describe_label(result["labelled"]) if result["labelled"] else []
    return Outcome(result, lines + [line for s in result["samples"] for line in _measured(s)])


def _measured(sample: Result) -> list[str]:
    lines = [
        f"Answered {sample['answered']:,} of a sample of {sample['drawn']:,}. "
        f"Precision over all labels, with its 95% interval: {_precision(sample)}."
    ]
    shown = ("label", "basis", "population", "answered")
    lines += table(
        [
            {key: row[key] for key in shown} | {"precision": _precision(row)}
            for row in sample["strata"]
        ]
    )
    for pair in sample["agreement"]:
        kappa = "undefined" if pair["kappa"] is None else f"{pair['kappa']:.2f}"
        lines.append(
            f"{' and '.join(pair['reviewers'])} agree on {pair['alike']:.0%} of "
            f"{amount(pair['stories'], 'stories')} (Cohen's kappa: {kappa})."
        )
    return lines


def _precision(row: Result) -> str:
    if row["precision"] is None:
        return "not known until every class and basis has an answer"
    return f"{row['precision']:.1%} ({row['low']:.1%} to {row['high']:.1%})"


@command("explain https://example.org/a-story", "explain x:552783238415265792", memory=False)
@click.argument("subject", metavar="ID_OR_URL")
def explain(subject: str) -> Outcome:
    """Show why a story has its label, back to the fact-checks.

    Give the story's URL or id, or those of any post that shares it.
    """
    story = workspace().explain(subject)
    heading = " ".join((story.get("title") or story.get("text") or "").split())[:200]
    lines = [f"Story {story['story_id']}", *(f"  {t}" for t in (story.get("url"), heading) if t)]
    for row in story["labels"]:
        lines.append(
            f"Label: {row['label']} ({row['dataset']}/{row['task']}, basis {row['basis']})"
        )
        if row["basis"] == "presumed" and story["selected"]:
            lines.append(
                f"  A control from a listed outlet, matched to: {story['selected']['claim']}"
            )
    lines += [] if story["labels"] else ["No label."]
    lines += [
        f"Sources differ on {c['task']}: {'; '.join(c['labels'])}" for c in story["conflicts"]
    ]
    for row in story["decisions"]:
        note = f" ({row['note']})" if row["note"] else ""
        lines.append(f"Decision by {row['reviewer']}: {row['label']}{note}")
    for row in story["doubts"]:
        lines.append(f"{'Waits for review' if row['queued'] else 'Because'}: {row['reason']}")
    lines += [line for link in story["links"] for line in _chain(link)]
    if story["other_stories"]:
        lines.append(f"Also in: {', '.join(story['other_stories'])}")
    queued = any(row["queued"] for row in story["doubts"])
    return Outcome(story, lines, ["review"] if queued else ["status"])


def _chain(link: Result) -> list[str]:
    score = "" if link["score"] is None else f", {link['score']:.2f}"
    reason = f": {link['reason']}" if link["reason"] else ""
    lines = [
        f"Claim: {link['claim'] or link['claim_id']}",
        f"  Relation: {link['relation']} ({link['method']}{score}){reason}"
        if link["relation"]
        else "  Not yet compared with the story: run `rumorgraph label`.",
    ]
    for ruling in link["factchecks"]:
        day = f", {ruling['published_at']:%Y-%m-%d}" if ruling["published_at"] else ""
        about = (
            f" on the similar claim {ruling['similar_claim']!r}" if ruling["similar_claim"] else ""
        )
        verdict = ruling["verdict"] or "no verdict"
        lines.append(
            f"  {ruling['publisher']}{day}{about}: {ruling['rating']!r}, read as {verdict}"
        )
        lines.append(f"    {ruling['url']}")
    return lines
