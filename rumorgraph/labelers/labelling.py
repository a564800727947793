"""Derives every table of labelling from the observed tables and the recipe."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rumorgraph.labelers.claims import Claim, read_claims
from rumorgraph.labelers.deciding import Decider, Doubt, Label
from rumorgraph.labelers.decisions import follow_decisions, read_decisions
from rumorgraph.labelers.guards import Guards
from rumorgraph.labelers.linking import link_stories
from rumorgraph.labelers.selection import Selection, Selector
from rumorgraph.labelers.stories import GIVEN, Link, Story, read_stories
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.schema.labels import COLLECTED, VERACITY
from rumorgraph.store import Database

Row = dict[str, Any]


@dataclass
class Labelled:
    claims: Mapping[str, Claim]
    links: list[Link]
    labels: Mapping[str, Label]
    doubts: list[Doubt]
    selection: Selection
    notes: list[str]

    def tables(self) -> dict[str, list[Row]]:
        claims, labels = self.claims, self.labels
        task = {"dataset": COLLECTED, "task": VERACITY}
        return {
            "verdicts": [
                {"factcheck_id": ruling.factcheck_id, "verdict": ruling.verdict}
                for claim in claims.values()
                for ruling in claim.rulings
            ],
            "claim_groups": [{"claim_id": n, "group_id": c.group_id} for n, c in claims.items()],
            "computed_links": [_row(link) for link in self.links if link.method != GIVEN],
            "computed_labels": [_row(label) | task for label in labels.values()],
            "doubts": [_row(doubt) for doubt in self.doubts],
            "selected_claims": [
                {"claim_id": name, "label": claims[name].label, "rank": rank}
                for rank, name in enumerate(self.selection.claims)
            ],
            "selected_stories": [
                {"story_id": story, "claim_id": claim, "label": labels[story].label, "rank": rank}
                for rank, (story, claim) in enumerate(self.selection.stories.items())
            ],
        }

    def summary(self) -> Row:
        labels = self.labels
        ranked = sorted(self.doubts, key=lambda doubt: doubt.queued)  # a story's last reason counts
        reasons = {d.story_id: d.reason for d in ranked if d.story_id not in labels}
        return {
            "claims": _counts(claim.label or "no class" for claim in self.claims.values()),
            "labels": _counts(label.label for label in labels.values()),
            "bases": _counts(label.basis for label in labels.values()),
            "selected": _counts(labels[story].label for story in self.selection.stories),
            "unlabelled": _counts(reasons.values()),
            "to_review": len({doubt.story_id for doubt in self.doubts if doubt.queued}),
            "notes": self.notes,
        }


def derive_labels(db: Database, settings: LabelSettings, cache: Path | None) -> Labelled:
    claims = read_claims(db, settings)
    decisions = read_decisions(db)
    stories = read_stories(db) if claims or decisions else {}
    guards = Guards(claims)
    linked = link_stories(stories, claims, guards, settings, cache)
    decider = Decider(claims, guards, settings)
    labels: dict[str, Label] = {}
    doubts: list[Doubt] = []
    controls: list[Story] = []
    for name, story in stories.items():
        links = linked.links.get(name, [])
        if name in decisions:
            label, open_doubts = follow_decisions(name, decisions[name], links, claims)
            labels |= {name: label} if label else {}
            doubts += open_doubts
        elif story.discovery == "control" and not story.roles:
            controls += [] if guards.barred(story) else [story]
        elif isinstance(outcome := decider.decide(story, links), Label):
            labels[name] = outcome
        else:
            doubts += outcome
    selection = Selector(claims, stories, settings).select(labels, controls)
    labels |= {label.story_id: label for label in selection.controls}
    every_link = [link for links in linked.links.values() for link in links]
    return Labelled(claims, every_link, labels, doubts, selection, linked.notes + selection.notes)


def _row(record: Link | Label | Doubt) -> Row:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def _counts(values: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(values).items(), key=lambda item: (-item[1], item[0])))
