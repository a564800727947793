"""One publisher's ruling on one claim, whichever source told of it."""

import unicodedata
from dataclasses import dataclass, field
from datetime import datetime

from rumorgraph.schema.ids import content_id

MAX_TEXT = 10_000  # characters of a claim, rating or title
MAX_LINKS = 500

_QUOTES = "\"'“”„‟‘’‚«»‹›"


@dataclass(slots=True)
class Ruling:
    claim: str | None
    rating: str | None
    url: str | None
    rating_value: float | None = None
    rating_best: float | None = None
    rating_worst: float | None = None
    published_at: datetime | None = None
    modified_at: datetime | None = None
    publisher_name: str | None = None
    title: str | None = None
    language: str | None = None
    licence: str | None = None
    claimant: str | None = None
    claimed_at: datetime | None = None
    topics: list[str] | None = None
    appearances: list[str] = field(default_factory=list)  # where the publisher says it ran
    cited: list[str] = field(default_factory=list)  # other links, which may be evidence
    page_read: bool | None = None  # true if it comes from its own page

    @property
    def rated(self) -> bool:
        return bool(self.rating) or self.rating_value is not None


def fold(text: str) -> str:
    """Drops only what sources add or lose in copying: case, quotes, spacing and the last stop."""
    text = unicodedata.normalize("NFKC", text).casefold()
    for quote in _QUOTES:
        if quote in text:
            text = text.replace(quote, "")
    return " ".join(text.split()).rstrip(".。। ")


def claim_id(text: str) -> str:
    return content_id("claim", fold(text))
