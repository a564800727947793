"""Looks for ways to get a good score without reading the stories."""

from dataclasses import dataclass, field
from typing import Any

from rumorgraph.graphs.splits import SplitOptions
from rumorgraph.validation.audit import content, shape
from rumorgraph.validation.audit.clues import CLUES, Clue, clues
from rumorgraph.validation.audit.findings import Contrast, Finding
from rumorgraph.validation.audit.probes import probe
from rumorgraph.validation.people import People
from rumorgraph.validation.scoring import score
from rumorgraph.validation.trial import Trial

_LEVELS = ("leak", "warning", "note")


@dataclass
class Audit:
    probes: dict[str, dict[str, Any]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    @property
    def leaks(self) -> list[str]:
        return list(dict.fromkeys(f.name for f in self.findings if f.level == "leak"))


def audit(trial: Trial, people: People) -> Audit:
    found = Audit()
    if len(set(trial.labels[0, trial.used])) > 1:
        available, contrast = list(clues(trial, people)), Contrast.of(trial)
        for name, probed in probe(trial, available).items():
            scores = score(trial.tested, probed.probabilities[None])
            found.probes[name] = scores | {"p": probed.p, "outcome": probed.outcome}
            # Copies are counted below, which takes no test.
            if probed.outcome in ("leak", "weak") and name != "duplicate":
                found.findings.append(_fired(name, found.probes[name]))
        found.findings += [
            *content.copies(trial),
            *content.verdicts(trial, contrast),
            *content.missing(trial, contrast),
            *shape.balance(trial),
        ]
        if "duplicate" in found.leaks and "duplicate" in found.probes:
            found.probes["duplicate"]["outcome"] = "leak"
        found.findings += _closed(trial, [c for c in available if c.name not in found.leaks])
    found.findings += shape.structure(trial)
    found.findings.sort(key=lambda finding: _LEVELS.index(finding.level))
    return found


def _fired(name: str, scores: dict[str, Any]) -> Finding:
    what, remedy = CLUES[name]
    leak = scores["outcome"] == "leak"
    # Where one class is common, an accuracy can be high and say nothing.
    auc = scores["auc"]
    figure = (
        f"{scores['accuracy']:.1%} accuracy"
        if auc is None
        else f"AUC {auc:.2f}, where chance is 0.5"
    )
    return Finding(
        name,
        "leak" if leak else "note",
        f"{what.capitalize()} {'predicts' if leak else 'says a little about'} the label: {figure}.",
        remedy,
    )


def _closed(trial: Trial, quiet: list[Clue]) -> list[Finding]:
    """What this split keeps out, and whoever splits the export at random would let back in."""
    if trial.method in ("random", "published") or not quiet:
        return []
    probed = probe(trial.resplit(SplitOptions(split="random")), quiet)
    if names := [name for name, result in probed.items() if result.outcome == "leak"]:
        message = f"A random split of these stories would leak through: {', '.join(names)}."
        return [
            Finding("random_split", "note", message, "Keep this split when you train elsewhere.")
        ]
    return []
