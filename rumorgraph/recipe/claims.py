"""The recipe's [claims] table."""

from datetime import date
from typing import Self

from pydantic import Field, model_validator

from rumorgraph.recipe.section import Section
from rumorgraph.recipe.values import Domain, Language, WebAddress

WAYBACK = "https://web.archive.org"


class StorySettings(Section):
    """How the pages behind the chosen claims are fetched."""

    fetch: bool = True
    """Fetch pages at all. Without it, stories have an address and no text."""
    delay: float = Field(default=1.0, ge=0, le=3600)
    """Seconds between requests to one host. A longer Crawl-delay in robots.txt wins."""
    max_cited: int = Field(default=10, ge=0)
    """The most links from the body of a claim's fact-checks to fetch, in their order there."""
    wayback: bool = True
    """Ask the Wayback Machine for pages that are gone. This tells it their addresses."""
    wayback_url: WebAddress = WAYBACK
    """Where the Wayback Machine is."""
    images: bool = False
    """Also store each labelled story's lead image, for image features."""


class ClaimSettings(Section):
    """Which fact-checked claims are collected. Imports are read whole."""

    max_age_days: int = Field(default=365, ge=1, le=36500)
    """Keep rulings from this many days before each collection."""
    since: date | None = None
    """Keep rulings from this day on, whatever `max_age_days` says."""
    until: date | None = None
    """Keep rulings up to and including this day."""
    languages: tuple[Language, ...] = ()
    """Codes such as `en`. Where a source names no language, it is told from the claim's text."""
    publishers: tuple[Domain, ...] = ()
    """Keep only these fact-checkers, by domain. Subdomains count."""
    exclude_publishers: tuple[Domain, ...] = ()
    """Leave out these fact-checkers."""
    stories: StorySettings = Field(default_factory=StorySettings)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("claims.since is after claims.until")
        return self
