"""People's decisions, which come before every computed label."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rumorgraph.labelers.claims import Claim, Ruling
from rumorgraph.labelers.deciding import Doubt, Label
from rumorgraph.labelers.stories import Link
from rumorgraph.recipe.labels import NO_LABEL
from rumorgraph.schema.ids import content_id
from rumorgraph.store import Database

CONTRADICTED = "a new ruling contradicts the decision"
DISPUTED = "its reviewers disagree"


class Decision(NamedTuple):
    label: str
    seen: frozenset[str]  # the marks of the rulings that the person was shown


def mark(factcheck_id: str, verdict: str | None) -> str:
    """A short name for a ruling as it stands, which a spreadsheet takes for text."""
    return content_id("r", factcheck_id, verdict or "")[:12].replace(":", "")


def read_decisions(db: Database) -> dict[str, list[Decision]]:
    decisions = defaultdict(list)
    query = "SELECT story_id, label, coalesce(evidence, '') FROM decisions ORDER BY ALL"
    for story, label, evidence in db.execute(query).fetchall():
        decisions[story].append(Decision(label, frozenset(evidence.split())))
    return decisions


def rulings_behind(
    links: Sequence[Link], claims: Mapping[str, Claim]
) -> Iterator[tuple[Link, Ruling]]:
    for link in links:
        claim = claims[link.claim_id]
        if link.relation != "unrelated":
            yield from ((link, r) for r in claim.rulings + claim.echoes if r.verdict)


def follow_decisions(
    story_id: str, decisions: list[Decision], links: list[Link], claims: Mapping[str, Claim]
) -> tuple[Label | None, list[Doubt]]:
    """A decision that new evidence contradicts keeps its force, and goes back to review."""
    behind = list(rulings_behind(links, claims))
    claim_id = behind[0][0].claim_id if behind else links[0].claim_id if links else ""
    if len({decision.label for decision in decisions}) > 1:
        return None, [Doubt(story_id, claim_id, DISPUTED, queued=True)]
    chosen = decisions[0].label
    if chosen == NO_LABEL:
        return None, [Doubt(story_id, claim_id, "a reviewer gave it no label")]

    marks = frozenset().union(*(decision.seen for decision in decisions))
    seen = {r.label for _, r in behind if mark(r.factcheck_id, r.verdict) in marks}
    contradicted = {
        link.claim_id
        for link, ruling in behind
        if mark(ruling.factcheck_id, ruling.verdict) not in marks
        and (ruling.label == chosen) == (link.relation == "denies")
        and seen != {ruling.label}  # one more ruling like those that they overruled is no news
    }
    label = Label(story_id, chosen, "reviewed", claim_id or None)
    if agreeing := next((pair for pair in behind if pair[1].label == chosen), None):
        link, ruling = agreeing
        label.claim_id, label.factcheck_id = link.claim_id, ruling.factcheck_id
        label.ruled_at = ruling.published_at
    return label, [
        Doubt(story_id, name, CONTRADICTED, queued=True) for name in sorted(contradicted)
    ]
