"""`validate` and `predict`."""

from pathlib import Path
from textwrap import wrap
from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, counts, given, settings, table, workspace

_SHOWN = 40  # predictions; --json gives all


@command(
    "validate propagation",
    "validate propagation --audit-only --split random --strict",
    "validate propagation --model sage --model text --seeds 5",
    "validate propagation --study ablation --study hours --study ageing",
)
@click.argument("name")
@click.option("--model", "models", multiple=True, help="A model to train. Repeatable.")
@click.option("--split", help="Split this way in place of the build's.")
@click.option("--folds", type=int, help="Score this many folds.")
@click.option("--seeds", type=int, help="How many times to train each model. Default: 3.")
@click.option("--study", "studies", multiple=True, help="ablation, hours or ageing. Repeatable.")
@click.option("--update", help="Also update the last model on the new stories: replay or ewc.")
@click.option("--device", help="Where networks train, such as cuda. Default: cpu.")
@click.option("--audit-only", is_flag=True, default=None, help="Train no model.")
@click.option("--strict", is_flag=True, default=None, help="Exit with 1 if there is a leak.")
@click.option("--again", is_flag=True, help="Run even if nothing has changed.")
@settings
def validate(name: str, settings: dict[str, Any], **options: Any) -> Outcome:
    """Audit the graph set NAME for leaks, score reference models, and write report.html."""
    for key in ("models", "studies"):
        options[key] = ",".join(options[key]) or None
    result = workspace().validate(name, **settings | given(**options))
    return Outcome(result, describe_validate(result), exit_code=int(result["failed"]))


@command(
    "predict https://example.org/news/some-story",
    "predict --from ../other-workspace --model text --json",
)
@click.argument("stories", nargs=-1, metavar="[ID_OR_URL]...")
@click.option("--name", help="The graph set whose model to use, if several have one.")
@click.option("--model", help="Which trained model. Default: the first of the last validation.")
@click.option("--from", "source", type=Path, metavar="DIR", help="Score this workspace's stories.")
@click.option("--device", default="cpu", help="Where networks run, such as cuda.")
def predict(stories: tuple[str, ...], **options: Any) -> Outcome:
    """Score new stories with a model that `validate` trained."""
    result = workspace().predict(*stories, **options)
    rows = [
        {
            "story": row["story_id"],
            "predicted": row["predicted"],
            "score": f"{row['scores'][row['predicted']]:.2f}",
            "label": row["label"],
            "nodes": row["size"],
            "seen in": row["seen_in"],
        }
        for row in result["predictions"]
    ]
    lines = table(rows[:_SHOWN])
    lines += [f"Skipped {story}: {why}." for story, why in result["skipped"].items()]
    more = f" The first {_SHOWN} are shown; --json gives all." if len(rows) > _SHOWN else ""
    lines.append(f"Scored {len(rows):,} with {result['model']}.{more}")
    accuracy = result["test_scores"].get("accuracy")
    tested = f": it was right on {accuracy:.0%} of its test set" if accuracy is not None else ""
    lines.append(f"These are a model's guesses, not fact-checks{tested}.")
    if result["leaks"]:
        lines.append(f"Its data leaked ({', '.join(result['leaks'])}), so expect less.")
    return Outcome(result, lines, exit_code=int(bool(stories) and not rows))


def describe_validate(result: dict[str, Any]) -> list[str]:
    from rumorgraph.validation.tables import tables

    folds = f", {result['folds']} folds; the first" if result["folds"] > 1 else ""
    sizes = counts({side: sum(held.values()) for side, held in result["splits"].items()})
    split = f"task {result['task']}, {result['split']} split{folds}: {sizes}"
    lines = [f"{result['name']}: {split if result['task'] else 'no labels'}."]
    lines += _wrapped(result["notes"])
    for title, rows in tables(result).items():
        lines += ["", *([] if title in ("Models", "Probes") else [f"{title}:"]), *table(rows)]
    if ranked := (result.get("anomalies") or {}).get("ranked"):
        lines += ["", "Most unusual stories:", *table(list(map(_deviation, ranked[:10])))]
    findings = [
        f"{found['level'].capitalize()} ({found['name']}): {found['message']} {found['remedy']}"
        for found in result["findings"]
    ]
    for paragraphs in (findings, result["verdict"]):
        lines += ["", *_wrapped(paragraphs)] if paragraphs else []
    return [*lines, f"Report: {result['report']}"]


def _deviation(found: dict[str, Any]) -> dict[str, Any]:
    words = {key: ", ".join(path[-1] for path in found[key]) for key in ("lacks", "has")}
    return {
        "story": found["story_id"],
        "score": f"{found['score']:.2f}",
        "kind": found["kind"],
    } | words


def _wrapped(paragraphs: list[str]) -> list[str]:
    style: dict[str, Any] = {"subsequent_indent": "  ", "break_on_hyphens": False}
    return [line for paragraph in paragraphs for line in wrap(paragraph, 100, **style)]
