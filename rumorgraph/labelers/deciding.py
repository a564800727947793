"""Turns a story's links into its label, or into the reasons why it has none."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from rumorgraph.labelers.claims import DISAGREEMENT, Claim
from rumorgraph.labelers.guards import Guards
from rumorgraph.labelers.ratings import OPPOSITES
from rumorgraph.labelers.stories import BY_RULE, GIVEN, UNREAD, Link, Story
from rumorgraph.labelers.verdicts.verdict import TRUTHFUL, Verdict
from rumorgraph.recipe.labels import LabelSettings


@dataclass(slots=True)
class Label:
    story_id: str
    label: str
    basis: str  # rule, model, presumed, reviewed
    claim_id: str | None = None
    factcheck_id: str | None = None
    score: float | None = None
    ruled_at: datetime | None = None


@dataclass(slots=True)
class Doubt:
    story_id: str
    claim_id: str
    reason: str
    queued: bool = False  # whether a person could settle it


class Decider:
    def __init__(
        self, claims: Mapping[str, Claim], guards: Guards, settings: LabelSettings
    ) -> None:
        self.claims = claims
        self.guards = guards
        self.settings = settings
        self.classes = {Verdict(verdict): label for verdict, label in settings.classes.items()}

    def decide(self, story: Story, links: list[Link]) -> Label | list[Doubt]:
        outcomes = [self._follow(story, link) for link in links]
        labels = [outcome for outcome in outcomes if isinstance(outcome, Label)]
        doubts = [outcome for outcome in outcomes if isinstance(outcome, Doubt)]
        if not labels:
            return doubts
        # A story that makes a true claim and a half-true one is not simply true.
        stated = {self._reading(link) for link in links if link.relation == "supports"}
        if len({label.label for label in labels} | (stated - {""})) > 1:
            reason = "its claims have different verdicts"
            return [Doubt(story.story_id, link.claim_id, reason, queued=True) for link in links]
        return min(labels, key=lambda label: (label.ruled_at is None, label.ruled_at))

    def _reading(self, link: Link) -> str | None:
        """The class of the link's claim. Empty where nothing is known of it."""
        claim = self.claims[link.claim_id]
        return claim.label if any(ruling.verdict for ruling in claim.rulings) else ""

    def _follow(self, story: Story, link: Link) -> Label | Doubt:
        claim = self.claims[link.claim_id]

        def doubt(reason: str | None, queued: bool = False) -> Doubt:
            return Doubt(story.story_id, claim.claim_id, reason or link.relation, queued)

        if link.relation in ("unrelated", "discusses") or link.method == UNREAD:
            return doubt(link.reason)
        if not (ruling := claim.ruling):
            return doubt(claim.doubt, queued=claim.doubt == DISAGREEMENT)
        if link.relation == "unsure":
            return doubt(link.reason, queued=True)
        verdict = ruling.verdict
        if link.relation == "denies":
            if self.settings.policy != "monti":
                return doubt("it denies its claim")
            verdict = OPPOSITES.get(verdict) if verdict else None
        if verdict is None or verdict not in self.classes:
            return doubt("it denies a claim whose opposite has no class")
        by_rule = link.method in (BY_RULE, GIVEN)
        if not by_rule and verdict not in TRUTHFUL and (why := self.guards.evidence(story, claim)):
            return doubt(why, queued=True)
        return Label(
            story.story_id,
            self.classes[verdict],
            "rule" if by_rule else "model",
            claim.claim_id,
            ruling.factcheck_id,
            link.score,
            ruling.published_at,
        )
