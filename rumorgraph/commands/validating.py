"""`validate`."""

from textwrap import wrap
from typing import Any

import click

from rumorgraph.commands.common import Outcome, command, counts, given, settings, table, workspace


@command(
    "validate propagation",
    "validate propagation --audit-only --split random --strict",
    "validate propagation --model sage --model text --seeds 5",
)
@click.argument("name")
@click.option("--model", "models", multiple=True, help="A model to train. Repeatable.")
@click.option("--split", help="Split this way in place of the build's.")
@click.option("--folds", type=int, help="Score this many folds.")
@click.option("--seeds", type=int, help="How many times to train each model. Default: 3.")
@click.option("--device", help="Where networks train, such as cuda. Default: cpu.")
@click.option("--audit-only", is_flag=True, default=None, help="Train no model.")
@click.option("--strict", is_flag=True, default=None, help="Exit with 1 if there is a leak.")
@click.option("--again", is_flag=True, help="Run even if nothing has changed.")
@settings
def validate(name: str, settings: dict[str, Any], **options: Any) -> Outcome:
    """Audit the graph set NAME for leaks, and score reference models on it."""
    if options["models"]:
        options["models"] = ",".join(options["models"])
    result = workspace().validate(name, **settings | given(**options))
    return Outcome(result, describe_validate(result), exit_code=int(result["failed"]))


def describe_validate(result: dict[str, Any]) -> list[str]:
    folds = f", {result['folds']} folds; the first" if result["folds"] > 1 else ""
    sizes = counts({side: sum(held.values()) for side, held in result["splits"].items()})
    lines = [f"{result['name']}: task {result['task']}, {result['split']} split{folds}: {sizes}."]
    lines += result["notes"]
    rows = []
    for name, scores in result["models"].items():
        rows.append({"model": name} | _figures(scores))
        if name == next(iter(result["models"])):
            by_basis = scores.get("by_basis", {}).items()
            rows += [{"model": f"- {basis} only"} | _figures(own) for basis, own in by_basis]
    probes = [
        {"probe": name} | _figures(scores) | {"outcome": scores["outcome"]}
        for name, scores in result["probes"].items()
    ]
    for block in (rows, probes):
        lines += ["", *table(block)] if block else []
    lines.append("")
    for finding in result["findings"]:
        text = f"{finding['level'].capitalize()} ({finding['name']}): {finding['message']}"
        lines += wrap(
            f"{text} {finding['remedy']}", 100, subsequent_indent="  ", break_on_hyphens=False
        )
    lines += [""] * bool(result["findings"])
    return lines + [
        part for line in result["verdict"] for part in wrap(line, 100, break_on_hyphens=False)
    ]


def _figures(scores: dict[str, Any]) -> dict[str, str | None]:
    cells: dict[str, str | None] = {}
    for key, title in (("accuracy", "accuracy"), ("macro_f1", "macro-F1"), ("auc", "AUC")):
        interval = scores["intervals"][key]
        cells[title] = interval and f"{scores[key]:.3f} ({interval[0]:.2f}-{interval[1]:.2f})"
    return cells
