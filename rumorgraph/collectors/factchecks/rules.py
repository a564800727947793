"""Declarative rules that find rulings in pages without ClaimReview."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Annotated

from lxml.html import HtmlElement
from pydantic import AfterValidator, Field

from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.web.dates import read_date
from rumorgraph.collectors.web.markup import absolute, compile_selector, select, value, values
from rumorgraph.recipe import Section
from rumorgraph.recipe.values import WebAddress

MAX_BLOCKS = 500


def _selector(text: str) -> str:
    compile_selector(text)
    return text


Selector = Annotated[str, AfterValidator(_selector)]


class SiteRule(Section):
    """CSS selectors. One that ends in `::attr(name)` reads an attribute, and one that ends in
    `::text` reads an element's text without that of its children."""

    claim: Selector
    """The claim, within the block."""
    rating: Selector
    """The rating, within the block."""
    block: Selector = "body"
    """The element that holds one ruling. A block with several claims or ratings gives none."""
    link: Selector | None = None
    """For listings: the address of the ruling's own page, within the block."""
    date: Selector | None = None
    """The ruling's date: within the block or, except in listings, anywhere in the page."""
    claimant: Selector | None = None
    """Who made the claim, within the block."""
    claimed: Selector | None = None
    """The claim's date, within the block."""
    appearances: Selector | None = None
    """Addresses at which the claim ran. They take its verdict, so they must never be evidence."""
    topics: Selector | None = None
    """The page's topics."""
    body: Selector | None = None
    """The elements whose links are candidates for stories."""
    url: Selector | None = None
    """The page's own address, for saved pages that have no canonical link."""
    origin: WebAddress | None = None
    """What relative addresses in a saved page count from."""
    ratings: dict[str, str] = Field(default_factory=dict)
    """The publisher's words for ratings that the page gives as codes."""

    def rulings(self, root: HtmlElement, url: str | None) -> Iterator[Ruling]:
        if not url and (named := value(root, self.url)):
            url = absolute(self.origin, named)
        base = url or self.origin
        blocks = select(root, self.block, MAX_BLOCKS)
        alone = len(blocks) == 1 and not self.link
        dated = None if self.link else read_date(value(root, self.date))
        for block in blocks:
            claims, ratings = set(values(block, self.claim)), set(values(block, self.rating))
            link = value(block, self.link)
            if len(claims) != 1 or len(ratings) != 1 or (self.link and not link):
                continue
            rating = ratings.pop()
            yield Ruling(
                claim=claims.pop(),
                rating=self.ratings.get(rating, rating),
                url=absolute(base, link) if link else url,
                published_at=read_date(value(block, self.date)) or dated,
                claimant=value(block, self.claimant),
                claimed_at=read_date(value(block, self.claimed)),
                topics=(values(root, self.topics) or None) if alone else None,
                appearances=[
                    absolute(base, found)
                    for found in values(root if alone else block, self.appearances)
                ],
            )


@cache
def built_in() -> tuple[SiteRule, ...]:
    text = files(__package__).joinpath("sites.toml").read_text("utf-8")
    return tuple(SiteRule.parse(rule, "sites.toml") for rule in tomllib.loads(text)["rules"])
