"""Claims with their rulings, and the one verdict, if any, that those add up to."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from rumorgraph.labelers.groups import SAME, cosines, first_of_group, near_pairs, same_details
from rumorgraph.labelers.ratings import Ratings
from rumorgraph.labelers.verdicts.verdict import Verdict
from rumorgraph.labelers.words import tfidf
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

DISAGREEMENT = "the rulings on its claim disagree"
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(slots=True)
class Ruling:
    factcheck_id: str
    url: str | None
    publisher: str | None
    title: str | None
    rating: str | None
    published_at: datetime | None
    verdict: Verdict | None
    label: str | None  # the class that the verdict gives


@dataclass(slots=True)
class Claim:
    claim_id: str
    text: str
    topics: list[str] | None
    language: str | None
    claimed_at: datetime | None
    rulings: list[Ruling] = field(default_factory=list)  # oldest first
    echoes: list[Ruling] = field(default_factory=list)  # other publishers', in other words
    group_id: str = ""
    ruling: Ruling | None = None  # the one that gives its class
    doubt: str = ""  # why there is none

    @property
    def time(self) -> datetime | None:
        return self.claimed_at or next(filter(None, (r.published_at for r in self.rulings)), None)

    @property
    def label(self) -> str | None:
        return self.ruling.label if self.ruling else None


def read_claims(db: Database, settings: LabelSettings) -> dict[str, Claim]:
    query = """
        SELECT claim_id, coalesce(text, '') AS text, topics, language, claimed_at
        FROM claims FULL JOIN (SELECT DISTINCT claim_id FROM factchecks) USING (claim_id)
        WHERE claim_id IS NOT NULL ORDER BY claim_id
    """
    claims = {row["claim_id"]: Claim(**row) for row in arrow(db, query).to_pylist()}
    ratings = Ratings(settings)
    query = """
        SELECT claim_id, factcheck_id, url, publisher, title, rating, published_at FROM factchecks
        WHERE claim_id IS NOT NULL ORDER BY published_at, factcheck_id
    """
    classes = {str(verdict): label for verdict, label in settings.classes.items()}
    for row in arrow(db, query).to_pylist():
        claim = claims[row.pop("claim_id")]
        verdict = ratings.verdict(row["rating"], row["publisher"])
        claim.rulings.append(Ruling(**row, verdict=verdict, label=classes.get(verdict or "")))
    _group(list(claims.values()))
    for claim in claims.values():
        claim.ruling, claim.doubt = _settle(claim, settings.disagreement)
    return claims


def _group(claims: list[Claim]) -> None:
    if not claims:
        return
    vectors = tfidf([claim.text for claim in claims])
    pairs = near_pairs(vectors)
    for claim, first in zip(claims, first_of_group(pairs, len(claims)).tolist(), strict=True):
        claim.group_id = claims[first].claim_id
    for first, second in pairs[cosines(vectors, pairs) >= SAME].tolist():
        one, other = claims[first], claims[second]
        # A publisher that rules twice on like claims has told them apart.
        shared = {r.publisher for r in one.rulings} & {r.publisher for r in other.rulings}
        if not shared and same_details(one.text, other.text):
            one.echoes += other.rulings
            other.echoes += one.rulings


def _settle(claim: Claim, disagreement: str) -> tuple[Ruling | None, str]:
    own = [ruling for ruling in claim.rulings if ruling.verdict]
    if not own:
        return None, "its claim has no rating that is understood"
    heard = own + [ruling for ruling in claim.echoes if ruling.verdict]
    winners = _winners(heard, disagreement)
    ruling = next((ruling for ruling in own if {ruling.label} == winners), None)
    if ruling is None:
        return None, DISAGREEMENT
    return (ruling, "") if ruling.label else (None, f"the verdict {ruling.verdict} has no class")


def _winners(rulings: list[Ruling], disagreement: str) -> set[str | None]:
    """The classes that are left standing under the recipe's policy."""
    if disagreement == "majority":
        votes = Counter(label for _, label in {(r.publisher, r.label) for r in rulings})
        return {label for label, count in votes.items() if count == max(votes.values())}
    if disagreement == "latest" and all(ruling.published_at for ruling in rulings):
        last = max(ruling.published_at or _UNDATED for ruling in rulings)
        return {ruling.label for ruling in rulings if ruling.published_at == last}
    return {ruling.label for ruling in rulings}
