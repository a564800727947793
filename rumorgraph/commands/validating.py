"""`validate` and `predict`."""

from typing import Any

import click

from rumorgraph.commands import options
from rumorgraph.commands.base import Outcome, command, workspace
from rumorgraph.commands.showing import Result, counts, table, wrapped
from rumorgraph.validation.models import MODELS
from rumorgraph.wording import amount

_SHOWN = 40  # predictions; --json gives all


@command(
    "validate propagation",
    "validate propagation --audit-only --split random",
    "validate propagation --model sage --model text --seeds 5",
    "validate propagation --study ablation --study hours",
)
@click.argument("name", shell_complete=options.graph_sets)
@click.option(
    "--model",
    "--models",
    "models",
    metavar="NAME",
    multiple=True,
    shell_complete=options.models,
    help=f"A model to train: {', '.join(MODELS.built_in)}. Repeatable. "
    "Default: the kind's own GNN, features and text.",
)
@options.split
@click.option("--folds", type=int, metavar="N", help="Score this many folds.")
@click.option(
    "--seeds", type=int, metavar="N", help="How many times to train each model. Default: 3."
)
@click.option(
    "--study",
    "--studies",
    "studies",
    metavar="NAME",
    multiple=True,
    shell_complete=options.names_in("validation.options:Study"),
    help="Score the first model by feature group (ablation), by hours of spread (hours) or as it "
    "grows old (ageing). Repeatable.",
)
@click.option(
    "--update",
    type=options.OneOf("replay", "ewc"),
    help="Also update the last model on the new stories.",
)
@options.device
@click.option("--audit-only", is_flag=True, default=None, help="Train no model.")
@click.option("--strict", is_flag=True, default=None, help="Exit with 1 if there is a leak.")
@click.option("--again", is_flag=True, help="Run even if nothing has changed.")
@options.settings("validation", "name", "again")
def validate(name: str, settings: dict[str, Any], **given: Any) -> Outcome:
    """Audit a graph set for leaks, score reference models, and write a report.

    NAME is a graph set that `build` made. --split and --folds leave it and its exports as they are.
    """
    for key in ("models", "studies"):
        given[key] = ",".join(given[key]) or None
    result = workspace().validate(name, **settings | options.given(**given))
    return Outcome(result, describe_validate(result), ["export", name], int(result["failed"]))


@command(
    "predict",
    "predict https://example.org/a-story",
    "predict --source other-dataset --model text --json",
)
@click.argument("stories", nargs=-1, metavar="[ID_OR_URL]...")
@click.option(
    "--name",
    metavar="NAME",
    shell_complete=options.graph_sets,
    help="The graph set whose model to use, if several have one.",
)
@click.option(
    "--model",
    metavar="NAME",
    shell_complete=options.models,
    help="Which trained model. Default: the first of the last validation.",
)
@click.option("--source", type=options.DIR, metavar="DIR", help="Score this workspace's stories.")
@options.device
def predict(stories: tuple[str, ...], **given: Any) -> Outcome:
    """Score new stories with a model that `validate` trained.

    A URL that has no posts here is collected first. With no story named, all that the model did not
    learn from are scored.
    """
    result = workspace().predict(*stories, **options.given(**given))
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
    lines.append(f"Scored {amount(len(rows), 'stories')} with {result['model']}.{more}")
    accuracy = result["test_scores"].get("accuracy")
    tested = f": it was right on {accuracy:.0%} of its test set" if accuracy is not None else ""
    lines.append(f"These are a model's guesses, not fact-checks{tested}.")
    if result["leaks"]:
        lines.append(f"Its data leaked ({', '.join(result['leaks'])}), so expect less.")
    step = ["explain", rows[0]["story"]] if rows and not given["source"] else ["status"]
    return Outcome(result, lines, step, int(bool(stories) and not rows))


def describe_validate(result: Result) -> list[str]:
    from rumorgraph.validation.tables import tables

    folds = f", {result['folds']} folds; the first" if result["folds"] > 1 else ""
    sizes = counts({side: sum(held.values()) for side, held in result["splits"].items()})
    split = f"task {result['task']}, {result['split']} split{folds}: {sizes}"
    lines = [f"{result['name']}: {split if result['task'] else 'no labels'}."]
    lines += wrapped(result["notes"])
    for title, rows in tables(result).items():
        lines += ["", *([] if title in ("Models", "Probes") else [f"{title}:"]), *table(rows)]
    if ranked := (result.get("anomalies") or {}).get("ranked"):
        lines += ["", "Most unusual stories:", *table(list(map(_deviation, ranked[:10])))]
    findings = [
        f"{found['level'].capitalize()} ({found['name']}): {found['message']} {found['remedy']}"
        for found in result["findings"]
    ]
    for paragraphs in (findings, result["verdict"]):
        lines += ["", *wrapped(paragraphs)] if paragraphs else []
    return [*lines, f"Report: {result['report']}"]


def _deviation(found: Result) -> Result:
    words = {key: ", ".join(path[-1] for path in found[key]) for key in ("lacks", "has")}
    return {
        "story": found["story_id"],
        "score": f"{found['score']:.2f}",
        "kind": found["kind"],
    } | words
