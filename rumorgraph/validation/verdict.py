"""The conclusion, in plain words."""

from typing import Any

from rumorgraph.validation.audit.clues import CLUES

SIGNIFICANCE = 0.01  # shared between the models that are tried


def verdict(result: dict[str, Any]) -> list[str]:
    """A headline, then what supports and limits it."""
    models, probes, leaks = result["models"], result["probes"], result["leaks"]
    tried = {name: scores for name, scores in models.items() if "p" in scores}
    learnt = [name for name, scores in tried.items() if scores["p"] * len(tried) < SIGNIFICANCE]
    unsure = [name for name, scores in probes.items() if scores["outcome"] == "inconclusive"]
    if leaks:
        lines = [f"This dataset leaks through {_listed(leaks)}: a good score on it proves little."]
        lines += _against_probe(tried, {name: probes[name] for name in leaks if name in probes})
    elif result["no_score"]:
        lines = ["There is too little data to say whether this dataset holds real signal."]
    elif not probes:
        lines = ["There is too little data to look for leaks."]
    elif not tried:
        lines = ["The audit found no leak."]
    elif learnt:
        scored = [f"{name} (AUC {models[name]['auc']:.2f})" for name in learnt]
        lines = [
            "The audit found no leak, and there is signal to learn.",
            f"Better than chance: {_listed(scored)}.",
        ]
    else:
        lines = ["The audit found no leak, but no model does clearly better than chance."]
    if result["no_score"]:
        lines.append(f"No model is scored: {result['no_score']}.")
    if gain := result["structure"]:
        lines.append(_structure(gain))
    if unsure:
        lines.append(f"The data is too small to rule out a leak through {_listed(unsure)}.")
    return lines


def _against_probe(models: dict[str, Any], fired: dict[str, Any]) -> list[str]:
    if not fired:
        return []
    probe = max(fired, key=lambda name: fired[name]["auc"] or 0)
    line = f"Knowing only {CLUES[probe][0]} gives {_figures(fired[probe])}."
    if models:
        best = max(models, key=lambda name: models[name]["auc"] or 0)
        line += f" The best model, {best}, reaches {_figures(models[best])}."
    return [line]


def _structure(gain: dict[str, Any]) -> str:
    low, high = gain["intervals"]["auc"]
    span = f"{gain['auc']:+.2f} AUC against shuffled edges (95% interval {low:+.2f} to {high:+.2f})"
    effect = "help" if low > 0 else "mislead" if high < 0 else "make no clear difference to"
    return f"The real edges {effect} {gain['model']}: {span}."


def _figures(scores: dict[str, Any]) -> str:
    auc = "" if scores["auc"] is None else f"AUC {scores['auc']:.2f} and "
    return f"{auc}{scores['accuracy']:.1%} accuracy"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
