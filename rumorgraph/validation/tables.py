"""A result's scores as tables of text, for the terminal and the report alike."""

from typing import Any

Row = dict[str, Any]


def tables(result: dict[str, Any]) -> dict[str, list[Row]]:
    """By title. Those with no rows are left out."""
    models, studies, update = result["models"], result["studies"], result["update"] or {}
    first = next(iter(models), None)
    found = {
        "Models": [{"model": name} | _figures(scores) for name, scores in models.items()],
        "Models, by the basis of the label": _parts(models, "basis"),
        "Models, by frozen test set": _parts(models, "cohort"),
        "Probes": [
            {"probe": name} | _figures(scores) | {"outcome": scores["outcome"]}
            for name, scores in result["probes"].items()
        ],
    }
    for study, title, keys in (
        ("ablation", "by group of features", ("use", "group")),
        ("hours", "by hours of spread", ("hours", "mean_nodes")),
        ("ageing", "by days since its training", ("days", "tested")),
    ):
        found[f"{first}, {title}"] = [
            {key.replace("_", " "): row[key] for key in keys} | _figures(row)
            for row in studies.get(study, ())
        ]
    if update:
        found[f"{update['model']}, updated by {update['method']} on {update['new']:,} stories"] = [
            {"test set": test, "model": name} | _figures(scores)
            for test in ("old", "new")
            for name, scores in update[f"{test}_test"].items()
        ]
    return {title: rows for title, rows in found.items() if rows}


def _parts(models: dict[str, Any], by: str) -> list[Row]:
    return [
        {"model": name, by: part, "stories": own["tested"]} | _figures(own)
        for name, scores in models.items()
        if "p" in scores  # not a control
        for part, own in scores.get(f"by_{by}", {}).items()
    ]


def _figures(scores: dict[str, Any]) -> Row:
    cells = {}
    for key, title in (("accuracy", "accuracy"), ("macro_f1", "macro-F1"), ("auc", "AUC")):
        interval = scores["intervals"][key]
        cells[title] = interval and f"{scores[key]:.3f} ({interval[0]:.2f}-{interval[1]:.2f})"
    return cells
