"""Step two: whether a story supports a claim, denies it or only discusses it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rumorgraph.labelers.alignment.cues import cue_features, debunks, is_negative
from rumorgraph.labelers.alignment.excerpts import LEAD, passage
from rumorgraph.labelers.alignment.head import shipped
from rumorgraph.text.cache import Floats
from rumorgraph.text.pairs import entailment

_CONTRADICTION, _ENTAILMENT = 0, 1  # among the NLI model's outputs


class Case(NamedTuple):
    claim: str
    title: str
    text: str


class Stand(NamedTuple):
    relation: str  # the likeliest of supports, denies and discusses
    confidence: float
    objection: str | None  # why the model is not to be believed here, however confident
    entails: bool  # whether the passage states the whole claim, by the NLI model's own output

    def is_sure(self, least: float) -> bool:
        return self.confidence >= least and not self.objection


def features(cases: Sequence[Case], cache: Path | None) -> tuple[Floats, Floats]:
    """The head's input, and the NLI model's own logits."""
    pairs = [(passage(*case), case.claim) for case in cases]
    read = entailment(pairs, cache=cache)
    cues = np.stack([cue_features(claim, said) for said, claim in pairs])
    return np.hstack([cues, read.hidden, read.premise]), read.logits


def stands(cases: Sequence[Case], cache: Path | None) -> list[Stand]:
    if not cases:
        return []
    head = shipped("support")
    rows, logits = features(cases, cache)
    found = []
    for case, chances, own in zip(cases, head.probabilities(rows), logits, strict=True):
        relation = head.classes[chances.argmax()]
        why = objection(case, relation, own)
        found.append(Stand(relation, float(chances.max()), why, own.argmax() == _ENTAILMENT))
    return found


def objection(case: Case, relation: str, logits: Floats) -> str | None:
    """The head learnt from plain, positive claims, and goes mostly by a passage's tone."""
    if relation == "discusses":
        return None
    if "?" in case.claim:
        return "its claim is worded as a question"
    if relation == "denies":
        return "both it and its claim deny something" if is_negative(case.claim) else None
    # A debunk restates the claim, often in its headline, before it takes it apart.
    if debunks(case.claim, f"{case.title} {case.text[:LEAD]}"):
        return "it repeats its claim, but also speaks of something fake"
    if is_negative(case.claim) != is_negative(passage(*case)):
        return "only one of it and its claim has a negation"
    return "it may contradict its claim" if logits.argmax() == _CONTRADICTION else None
