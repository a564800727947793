"""Stories that must not inherit a verdict, whatever the markup or a model says."""

import re
from collections.abc import Mapping
from datetime import timedelta

from rumorgraph.labelers.claims import Claim
from rumorgraph.labelers.stories import BY_RULE, Story
from rumorgraph.urls import LinkKind, link_kind, site, story_id

_READS_AS_FACTCHECK = "its title reads like a fact-check's"
_OWN_SITE = "it is on the site of the fact-checker that links to it"
DOUBTFUL = (_READS_AS_FACTCHECK, _OWN_SITE)  # the reasons that could be mistaken

_NO_STORY = {LinkKind.HOME, LinkKind.PROFILE, LinkKind.LISTING, LinkKind.TOOL, LinkKind.INVALID}
_CHECKING = re.compile(
    r"\bfact[- ]?check(?:ed|ing)?\s*[:|–—-]|^\W*fact[- ]?check\b|\bdebunk|^\W*no,\s"
    r"|^\W*(?:false|fake|hoax|misleading|falso|faux|falsch|verificamos|faktencheck)\s*[:|]"
    r"|\b(?:es|é) fals[oa] que\b",
    re.IGNORECASE,
)
# Where fact-checkers look things up: governments, universities, journals and reference works.
_REFERENCE = re.compile(
    r"\.(?:gov|mil|edu|int)$|(?:^|\.)(?:gov|gob|gouv|govt|go|gc|mil|edu|ac|nhs)\.\w\w$"
    r"|^(?:wikipedia|wikimedia|doi|un|worldbank|imf|oecd|jstor|science|nejm|plos|pnas|pewresearch)"
    r"\.org$|^(?:europa\.eu|canada\.ca|parliament\.uk|nhs\.uk)$"
    r"|^(?:britannica|nature|sciencedirect|springer|wiley|thelancet|bmj|jamanetwork)\.com$"
)


class Guards:
    def __init__(self, claims: Mapping[str, Claim]) -> None:
        self._claims = claims
        urls = {ruling.url for claim in claims.values() for ruling in claim.rulings if ruling.url}
        self._factchecks = {story_id(url) for url in urls}

    def barred(self, story: Story) -> str | None:
        """Why the story can take no label from any claim."""
        kind = link_kind(story.url) if story.url else None
        if story.kind == "link":
            return "it is a short link or an archived copy, whose target is the story"
        if kind in _NO_STORY or story.kind == "profile":
            return "it is a front page, profile or listing, not a story"
        # A note on a post is a ruling whose address can be that post's.
        noted = kind is LinkKind.POST and story.claims(BY_RULE)
        if LinkKind.FACTCHECK in (kind, story.kind) or (
            story.story_id in self._factchecks and not noted
        ):
            return "it is a fact-check"
        if story.url and kind is not LinkKind.POST and site(story.url) in self._checkers(story):
            return _OWN_SITE
        return _READS_AS_FACTCHECK if _CHECKING.search(story.title or story.text[:200]) else None

    def _checkers(self, story: Story) -> set[str]:
        claims = (self._claims[name] for name in story.claims() if name in self._claims)
        urls = {r.url or f"https://{r.publisher}" for claim in claims for r in claim.rulings}
        return set(filter(None, map(site, urls)))

    def evidence(self, story: Story, claim: Claim) -> str | None:
        """Why a story that no markup names is likelier a fact-checker's source than its target."""
        citing = [self._claims[name] for name in story.claims("cited") if name in self._claims]
        if not citing:
            return None
        if _REFERENCE.search(site(story.url or "") or ""):
            return "a fact-check cites it, and it is on a reference site"
        if {other.group_id for other in citing} != {claim.group_id}:
            return "the fact-check of another claim cites it"
        ruled = [ruling.published_at for ruling in claim.rulings if ruling.published_at]
        if story.time and ruled and story.time > max(ruled) + timedelta(days=1):
            return "a fact-check cites it, and it is later than the ruling"
        return None
