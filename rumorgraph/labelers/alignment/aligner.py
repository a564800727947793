"""Both steps together: the links between stories and claims that the models find."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rumorgraph.labelers.alignment.english import is_english
from rumorgraph.labelers.alignment.excerpts import opening
from rumorgraph.labelers.alignment.matching import document, match
from rumorgraph.labelers.alignment.retrieval import Index
from rumorgraph.labelers.alignment.support import Case, Stand, stands
from rumorgraph.labelers.claims import Claim
from rumorgraph.labelers.stories import MATCHED, READ, UNREAD, Link, Story
from rumorgraph.labelers.verdicts.verdict import TRUTHFUL
from rumorgraph.recipe.labels import LabelSettings
from rumorgraph.text.pairs import NLI, RERANKER, require

_WORTH_A_LOOK = 0.2  # the chance from which a story that was found for a claim goes to review

_Found = list[tuple[Claim, float]]  # claims with their chances, best first


def align(
    stories: Sequence[Story],
    claims: Mapping[str, Claim],
    settings: LabelSettings,
    cache: Path | None,
) -> list[Link]:
    known = [c for c in claims.values() if c.text and is_english(c.text, c.language)]
    indexed = {claim.claim_id for claim in known}
    readable = [s for s in stories if known and is_english(opening(s.title, s.text), s.language)]
    read = {story.story_id for story in readable}
    links: dict[tuple[str, str], Link] = {}

    def add(
        name: str, story: Story, relation: str, how: str, score: float | None, why: str
    ) -> None:
        links[name, story.story_id] = Link(name, story.story_id, relation, how, score, why)

    for story in stories:
        for name in filter(claims.__contains__, story.claims()):
            if name in indexed and story.story_id in read:
                add(name, story, "unrelated", MATCHED, None, "it is about something else")
            else:
                add(name, story, "unsure", UNREAD, None, "the models read only English")

    about = []
    for story, found in zip(readable, _matches(readable, known, cache), strict=True):
        (best, chance), *others = found
        rivals = [c for c, odds in others if odds >= settings.min_match and c.label != best.label]
        if chance >= settings.min_match and not rivals:
            about.append((story, best))
        elif chance >= settings.min_match:
            for name in (claim.claim_id for claim in (best, *rivals)):
                add(
                    name, story, "unsure", MATCHED, chance, "it fits claims with different verdicts"
                )
        elif chance >= _WORTH_A_LOOK and best.claim_id in story.claims():
            add(best.claim_id, story, "unsure", MATCHED, chance, "it may be about something else")

    cases = [Case(claim.text, story.title, story.text) for story, claim in about]
    for (story, claim), stand in zip(about, stands(cases, cache), strict=True):
        relation, reason = _relation(stand, story, claim, settings.min_confidence)
        add(claim.claim_id, story, relation, READ, round(stand.confidence, 3), reason)
    return list(links.values())


def _matches(stories: list[Story], claims: list[Claim], cache: Path | None) -> list[_Found]:
    if not stories:
        return []
    for model in (RERANKER, NLI):
        require(model)  # before minutes go into embedding the claims
    titles = (next(filter(None, (r.title for r in claim.rulings)), None) for claim in claims)
    index = Index([document(c.text, title) for c, title in zip(claims, titles, strict=True)], cache)
    found = match(index, [opening(story.title, story.text) for story in stories])
    return [[(claims[row], round(chance, 3)) for row, chance in matches] for matches in found]


def _relation(stand: Stand, story: Story, claim: Claim, least: float) -> tuple[str, str]:
    if stand.objection:
        return "unsure", stand.objection
    if not stand.is_sure(least):
        return "unsure", f"it probably {stand.relation} its claim, but the model is not sure"
    # A false claim is often a real story with one detail changed, and its fact-check cites the
    # real one, which reads just as if it supported the claim.
    true = claim.ruling and claim.ruling.verdict in TRUTHFUL
    if stand.relation == "supports" and story.claims("cited") and not (true or stand.entails):
        return "unsure", "a fact-check cites it, and it states only a part of the claim"
    return stand.relation, f"it {stand.relation} its claim"
